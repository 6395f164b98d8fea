"""Data that several test modules build on."""

import json
import random
from pathlib import Path

import gemmi
import numpy as np
import pytest
from typer.testing import CliRunner

import cli
from components.examples import EXAMPLES, PROTEINS
from models.protein.labels import COMPARTMENTS

ROOT = Path(__file__).parent.parent
SMALL_ESM = "facebook/esm2_t6_8M_UR50D"
SMALL_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
IL2_PDB = EXAMPLES / "il2.pdb"
IL2 = next(example.sequence for example in PROTEINS if example.structure)


def shared(relative):
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        pytest.skip(f"needs {relative}, which is not part of the repository")
    return path


def run(*arguments):
    return CliRunner().invoke(cli.app, list(map(str, arguments)), catch_exceptions=False)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def random_sequence(length, seed=0):
    return "M" + "".join(random.Random(seed).choices(AMINO_ACIDS, k=length - 1))


def helix_position(index):
    return np.array([2.3 * np.cos(1.745 * index), 2.3 * np.sin(1.745 * index), 1.5 * index])


def helix_pdb(sequence, resolved=None, chain="A", first_number=1, seqres=True):
    """A Cα trace in which a residue's height gives away its position in the sequence."""
    names = gemmi.expand_one_letter_sequence(sequence, gemmi.ResidueKind.AA)
    lines = [
        f"SEQRES{start // 13 + 1:4} {chain}{len(names):5}  {' '.join(names[start : start + 13])}"
        for start in range(0, len(names) if seqres else 0, 13)
    ]
    for i in range(len(names)) if resolved is None else resolved:
        x, y, z = helix_position(i)
        place = f"{names[i]} {chain}{i + first_number:4}"
        lines.append(f"ATOM  {i + 1:5}  CA  {place}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00 20.00           C")
    return "\n".join([*lines, "TER", ""])


def write_protein_table(path):
    """Lysine-rich proteins are nuclear and leucine-rich ones secreted, which any encoder can tell."""
    generator = random.Random(0)
    lines = [",".join(["ACC", "Partition", "Membrane", *COMPARTMENTS, "Sequence"])]
    for row in range(90):
        label, letters = [("Nucleus", "KKKRRPSE"), ("Extracellular", "LLLVVAIF")][row % 2]
        sequence = "M" + "".join(generator.choices(letters, k=23))
        marks = [str(int(name == label)) for name in COMPARTMENTS]
        lines.append(",".join([f"T{row}", str(row % 3), "0", *marks, sequence]))
    path.write_text("\n".join(lines))
    return path


def write_vocabulary(path):
    core, skos = "https://physh.org/rdf/2018/01/01/core#", "http://www.w3.org/2004/02/skos/core#"

    def link(key):
        return [{"@id": f"https://doi.org/10.29172/{key}"}]

    def node(key, name, kind, fields=None):
        return (
            link(key)[0] | {"@type": [core + kind], core + "prefLabel": [{"@value": name}]} | (fields or {})
        )

    discipline, area = {core + "usesFacet": link("facet")}, {core + "inFacet": link("facet")}
    nodes = [
        node("facet", "Research Areas", "Facet"),
        node("astro", "Astrophysics", "Discipline", discipline),
        node("fluid", "Fluids", "Discipline", discipline),
        node("old", "General", "Discipline", discipline | {core + "deprecated": [{"@value": True}]}),
        node("stars", "Stars", "Concept", area | {skos + "narrower": link("pulsars")}),
        node("flow", "Flow", "Concept", area),
        node("pulsars", "Pulsars", "Concept"),
        node("eddies", "Eddies", "Concept", {skos + "broader": link("flow")}),
    ]
    path.write_text(json.dumps(nodes))
    return path


PAPER_TOPICS = [
    ("astro", "pulsars", "star pulsar galaxy telescope orbit supernova"),
    ("fluid", "eddies", "water vortex turbulence pipe viscosity flow"),
]


def write_papers(path, count, seed):
    generator = random.Random(seed)
    lines = []
    for row in range(count):
        discipline, concept, words = PAPER_TOPICS[row % 2]
        title, abstract = (" ".join(generator.choices(words.split(), k=k)) for k in (3, 8))
        lines.append(
            {"title": title, "abstract": abstract, "disciplines": [discipline], "concepts": [concept]}
        )
    path.write_text("\n".join(map(json.dumps, lines)))
    return path
