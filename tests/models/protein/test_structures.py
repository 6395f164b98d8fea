import csv
import gzip

import gemmi
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.protein.contacts import contact_map
from models.protein.inputs import read_file, read_structure
from models.protein.records import Protein
from models.protein.structures import read_chains
from tests.helpers import IL2, IL2_PDB, helix_pdb, helix_position, random_sequence, shared

UNUSABLE = {
    "1011031.cif": "no protein",
    "4p5j.pdb": "no protein",
    "HEM.pdb": "no protein",
    "5moo_header.pdb": "no atoms",
    "1A8O.mmtf": "doesn't read",
    "1gbt.bcif.gz": "doesn't read",
}
# The manifest has no count for the first, and leaves out an unnatural amino acid of the second.
CORRECTED = {"pdb1gdr.ent": "A:105", "2n0n_M1.pdb": "A:11"}


def test_every_real_file_gives_its_chains_or_the_cause():
    folder = shared("protein/structures")
    for row in csv.DictReader((folder / "MANIFEST.csv").read_text().splitlines()):
        name = row["file"]
        if name in UNUSABLE:
            with pytest.raises(InputError, match=UNUSABLE[name]):
                read_file(folder / name)
        elif name == "1pfe.cif.gz":
            assert "too short" in read_file(folder / name).refusals[0]
        else:
            chains = [protein.chain for protein in read_file(folder / name).records]
            found = " ".join(f"{chain.name}:{len(chain.residues)}" for chain in chains)
            assert found == CORRECTED.get(name, row["protein_chains"]), name
            predicted = name.startswith(("AF-", "colabfold", "O1", "P0", "P4", "Q1"))
            assert all((chain.plddt is not None) == predicted for chain in chains), name


@pytest.mark.parametrize("name", ["1A8O.cif", "1GBT.cif", "3JQH.cif", "7CFN.cif"])
def test_alignment_agrees_with_the_depositors(name):
    for protein in read_file(shared(f"protein/structures/{name}")).records:
        placed = [position + 1 for position, index in enumerate(protein.chain_index) if index >= 0]
        assert placed == [residue.label_seq for residue in protein.chain.residues]


def test_real_quirks():
    folder = shared("protein/structures")
    capsid = read_file(folder / "1A8O.pdb").records[0]
    assert capsid.sequence.startswith("MDIRQGPKEP") and "X" not in capsid.sequence  # Selenomethionine.
    assert "residue 283" in capsid.notices[-1]
    assert {"184", "184A"} <= set(read_file(folder / "1GBT.cif").records[0].file_numbers())
    assert len(read_file(folder / "P45973_CBX5.pdb").records[0].notices) == 1


def test_format_packing_and_line_endings_change_nothing(tmp_path):
    structure = gemmi.read_structure(str(IL2_PDB))
    structure[0][0].name = "A"
    structure.setup_entities()
    files = {
        "il2.PDB": IL2_PDB.read_bytes().replace(b"\n", b"\r\n"),
        "il2.txt": b"\xef\xbb\xbf" + IL2_PDB.read_bytes().replace(b"\n", b"\r"),
        "il2.cif.gz": gzip.compress(structure.make_mmcif_document().as_string().encode()),
    }
    clean = read_file(IL2_PDB).records[0]
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
        (protein,) = read_file(tmp_path / name).records
        assert (protein.id, protein.sequence) == ("il2_A", clean.sequence)
        np.testing.assert_allclose(protein.coordinates(), clean.coordinates())


def test_a_mature_chain_is_a_fragment_until_its_full_sequence_is_given():
    assert "fragment" in read_file(IL2_PDB).records[0].notices[-1]
    (protein,) = read_file(IL2_PDB, [Protein("full", IL2)]).records
    assert protein.sequence == IL2 and not any("fragment" in notice for notice in protein.notices)
    # The file counts from the end of the 20-residue signal peptide.
    numbered = [
        (position, int(number)) for position, number in enumerate(protein.file_numbers(), 1) if number
    ]
    assert len(numbered) == 126 and all(position == number + 20 for position, number in numbered)


@given(seed=st.integers(0, 999), start=st.integers(0, 20), gap=st.integers(30, 60), size=st.integers(1, 25))
def test_coordinates_land_on_their_own_residues_across_gaps(seed, start, gap, size):
    sequence = random_sequence(120, seed)
    resolved = [*range(start, gap), *range(gap + size, 110)]
    (protein,) = read_structure(helix_pdb(sequence, resolved, first_number=-5), "test").records
    assert protein.sequence == sequence
    assert np.flatnonzero(np.isfinite(protein.coordinates()[:, 0])).tolist() == resolved
    np.testing.assert_allclose(
        protein.coordinates()[resolved], [helix_position(i) for i in resolved], atol=1e-3
    )


def test_a_given_sequence_goes_to_its_own_chain_despite_a_tag_and_a_mutation():
    construct = "MHHHHHHSSG" + IL2[20:80] + "W" + IL2[81:]
    other = random_sequence(60)
    text = helix_pdb(other) + helix_pdb(construct, chain="B") + helix_pdb("MKTAY", chain="C")
    reading = read_structure(text, "complex", [Protein("full", IL2)])
    assert [protein.sequence for protein in reading.records] == [other, IL2]
    assert reading.records[1].chain_index == (*[-1] * 20, *range(10, len(construct)))
    assert "differs at 1" in reading.records[1].notices[0]
    assert reading.refusals[0].startswith("complex_C: too short")


@given(seed=st.integers(1, 999), length=st.integers(12, 100))
def test_an_unrelated_sequence_is_refused(seed, length):
    with pytest.raises(InputError, match="matches none"):
        read_structure(
            helix_pdb(random_sequence(length, seed)), "test", [Protein("other", random_sequence(900))]
        )


def test_contacts_equal_grapheins_own_graph(tmp_path):
    from functools import partial

    from graphein.protein.config import ProteinGraphConfig
    from graphein.protein.edges.distance import add_distance_threshold
    from graphein.protein.graphs import construct_graph

    structure = gemmi.read_structure(str(IL2_PDB))
    structure[0][0].name = "A"
    structure.write_minimal_pdb(str(path := tmp_path / "clean.pdb"))
    edges = partial(add_distance_threshold, long_interaction_threshold=0, threshold=8)
    graph = construct_graph(ProteinGraphConfig(edge_construction_functions=[edges]), path=path, verbose=False)
    expected = {frozenset(int(node.split(":")[2]) for node in edge) for edge in graph.edges}

    (chain,) = read_chains(path.read_text())
    numbers = np.array([residue.seqid.num for residue in chain.residues])
    assert set(map(frozenset, numbers[np.argwhere(contact_map(chain.alpha_carbons))].tolist())) == expected


@pytest.mark.parametrize("name", ["1A8O.pdb", "1A8O.cif"])
@pytest.mark.parametrize("into_line", [0, 2, 20, 60])
def test_a_file_that_is_cut_off_among_its_atoms_is_refused(name, into_line):
    text = shared(f"protein/structures/{name}").read_text()
    cut = text.index("\nATOM", text.index("\nATOM") + 20_000) + 1 + into_line
    with pytest.raises(InputError, match="cut off among its atoms, at line"):
        read_chains(text[:cut])
