"""Protein chains from PDB and mmCIF text."""

import re
from dataclasses import dataclass

import gemmi
import numpy as np

from models.errors import InputError

WEIGHTS_TITLE = "LOCUS RESIDUE WEIGHTS IN THE B-FACTOR COLUMN"

# Protonation states, as simulation packages name them.
_FORCE_FIELD_NAMES = {
    **dict.fromkeys(("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "HIS"),
    **{"CYX": "CYS", "CYM": "CYS", "ASH": "ASP", "GLH": "GLU", "LYN": "LYS"},
}
_MMCIF = re.compile(r"^[ \t]*data_\S*[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_PDB = re.compile(r"^(ATOM +|HETATM *|SEQRES +|CRYST1 +)\d", re.MULTILINE | re.IGNORECASE)
_ATOM_OR_ITS_START = re.compile(r"ATOM|HETATM|ANISOU|[AH]\w{0,4}$")
_THROUGH_B_FACTOR = 66
_PREDICTOR = re.compile(r"ALPHAFOLD|COLABFOLD|ESMFOLD|pLDDT", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Chain:
    name: str
    # The amino acids that have a Cα, in the file's order, with one conformer.
    residues: tuple[gemmi.Residue, ...]
    resolved_sequence: str
    alpha_carbons: np.ndarray
    # SEQRES or the entity's sequence; empty where the file has none.
    declared_sequence: str
    # Where the chain starts in its UniProt entry, if the file says.
    uniprot_start: int | None
    plddt: np.ndarray | None
    from_mmcif: bool


def is_structure(text: str) -> bool:
    return bool(_MMCIF.search(text) or _PDB.search(text))


def read_chains(text: str) -> list[Chain]:
    """The first model's protein chains, without ligands, water or nucleic acids."""
    _check_whole(text)
    structure = _parse(text)
    if not len(structure) or not structure[0].count_atom_sites():
        if "_atom_site_fract_x" in text:
            raise InputError("This is a small-molecule CIF, with no protein. Locus reads PDB and mmCIF.")
        raise InputError("The file has no atoms. It may be cut off.")
    del structure[1:]
    structure.merge_chain_parts()
    structure.setup_entities()
    structure.remove_alternative_conformations()
    parents = _FORCE_FIELD_NAMES | {mod.res_id.name: mod.parent_comp_id for mod in structure.mod_residues}
    predicted, starts = _is_prediction(structure, text), _uniprot_starts(structure)
    chains = [
        found
        for chain in structure[0]
        if (found := _read_chain(structure, chain, parents, predicted, starts.get(chain.name)))
    ]
    if not chains:
        raise InputError("The file has no protein chain, only nucleic acids, ligands or water.")
    return chains


def _check_whole(text: str) -> None:
    """Both formats still parse when cut between two atoms, and the chain would pass for a shorter protein."""
    *_, before, last = ("\n" + text.rstrip()).rsplit("\n", 2)
    if not _ATOM_OR_ITS_START.match(last):
        return
    if _MMCIF.search(text):
        # A writer that closes one category with # closes the last one too.
        cut = "\n#" in text or len(last.split()) < len(before.split())
    else:
        # Files with a header end in TER or END. Bare lists of atoms often don't.
        cut = (
            len(last) < min(len(before.rstrip()), _THROUGH_B_FACTOR)
            or re.search("^(HEADER|SEQRES)", text, re.M) is not None
        )
    if cut:
        raise InputError(
            f"The file is cut off among its atoms, at line {text.rstrip().count(chr(10)) + 1}. Get it again."
        )


def _parse(text: str) -> gemmi.Structure:
    try:
        if _MMCIF.search(text):
            return gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        # Old entries have a line number after column 72, where the element and charge now go.
        legacy = re.search(r"^ATOM.{68}\w{4} *\d+ *$", text, re.MULTILINE)
        return gemmi.read_pdb_string(text, max_line_length=72 if legacy else 0)
    except (ValueError, RuntimeError, IndexError) as error:
        raise InputError(f"The file is not valid PDB or mmCIF: {error}") from error


def _read_chain(
    structure: gemmi.Structure,
    chain: gemmi.Chain,
    parents: dict[str, str],
    predicted: bool,
    uniprot_start: int | None,
) -> Chain | None:
    polymer = chain.get_polymer()
    residues = tuple(residue.clone() for residue in polymer if _is_amino_acid(residue))
    if not residues:
        return None
    name = chain.name.strip() or next(
        free for free in "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" if not structure[0].find_chain(free)
    )
    alpha_carbons = np.array([residue["CA"][0].pos.tolist() for residue in residues])
    if not np.isfinite(alpha_carbons).all():
        raise InputError(f"Chain {name} has coordinates that are not numbers.")
    entity = structure.get_entity_of(polymer)
    declared = [gemmi.Entity.first_mon(item) for item in entity.full_sequence] if entity else []
    return Chain(
        name=name,
        residues=residues,
        resolved_sequence="".join(_letter(residue.name, parents) for residue in residues),
        alpha_carbons=alpha_carbons,
        declared_sequence="".join(
            _letter(item, parents) for item in declared if item not in ("ACE", "NH2", "NME")
        ),
        uniprot_start=uniprot_start,
        plddt=_plddt(residues) if predicted else None,
        from_mmcif=structure.input_format != gemmi.CoorFormat.Pdb,
    )


def _uniprot_starts(structure: gemmi.Structure) -> dict[str, int]:
    """By chain name. gemmi exposes DBREF records only as mmCIF categories."""
    block = structure.make_mmcif_block(gemmi.MmcifOutputGroups(False, struct_ref=True))
    uniprot = {row[0] for row in block.find("_struct_ref.", ["id", "db_name"]) if row[1] == "UNP"}
    spans = list(block.find("_struct_ref_seq.", ["ref_id", "pdbx_strand_id", "db_align_beg"]))
    return {row[1]: int(row[2]) for row in reversed(spans) if row[0] in uniprot and row[2].isdigit()}


def _is_amino_acid(residue: gemmi.Residue) -> bool:
    if not residue.find_atom("CA", "*"):
        return False
    known = gemmi.find_tabulated_residue(residue.name)
    has_backbone = residue.find_atom("N", "*") and residue.find_atom("C", "*")
    return bool(known.is_amino_acid() or has_backbone or residue.name in _FORCE_FIELD_NAMES)


def _letter(name: str, parents: dict[str, str]) -> str:
    """A modified residue reads as its parent, which is what the ribosome made."""
    for candidate in (name, parents.get(name, "")):
        known = gemmi.find_tabulated_residue(candidate)
        if known.is_amino_acid() and known.one_letter_code.isalpha():
            return known.one_letter_code.upper()
    return "X"


def _is_prediction(structure: gemmi.Structure, text: str) -> bool:
    info = dict(structure.info.items())
    experimental = info.get("_exptl.method", "THEORETICAL MODEL").upper() != "THEORETICAL MODEL"
    if experimental or info.get("_struct.title") == WEIGHTS_TITLE:
        return False
    if _PREDICTOR.search(text):
        return True
    # ColabFold writes no header, but repeats each residue's pLDDT on all its atoms.
    values = [
        {atom.b_iso for atom in residue} for chain in structure[0] for residue in chain if len(residue) > 1
    ]
    return not structure.cell.is_crystal() and len(values) > 0 and all(len(value) == 1 for value in values)


def _plddt(residues: tuple[gemmi.Residue, ...]) -> np.ndarray | None:
    values = np.array([residue["CA"][0].b_iso for residue in residues])
    if not 0 < values.min() < values.max() <= 100:
        return None
    return values * 100 if values.max() <= 1 else values  # ESMFold writes fractions.
