"""The names that the page, the command line and the heads share."""

LEVEL = "compartments"

# DeepLoc 2's names, in the order of its output.
COMPARTMENTS = (
    "Cytoplasm",
    "Nucleus",
    "Extracellular",
    "Cell membrane",
    "Mitochondrion",
    "Plastid",
    "Endoplasmic reticulum",
    "Lysosome/Vacuole",
    "Golgi apparatus",
    "Peroxisome",
)

DEFAULT_BACKBONE = "facebook/esm2_t12_35M_UR50D"
ACCURATE_BACKBONE = "facebook/esm2_t33_650M_UR50D"

AGGREGATOR_SUMMARIES = {
    "ends": "attends, and reads both ends closely",
    "mean": "averages all residues",
    "max": "keeps each feature's peak along the sequence",
    "cls": "reads ESM-2's own summary token",
    "glot": "links residues that look alike, then attends",
    "glot_residue": "links residues that touch in 3D, then attends",
    "covariance": "measures which features occur together",
}
