import json
from dataclasses import replace

import gemmi
import pytest

from models.errors import InputError
from models.protein.inputs import read_request
from tests.helpers import IL2, IL2_PDB, helix_pdb

FASTA = "/uniprotkb/P60568.fasta"


def mmcif(sequence):
    structure = gemmi.read_pdb_string(helix_pdb(sequence))
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


@pytest.fixture
def served(stand_in):
    databases, replies = stand_in
    models = [
        {
            "modelEntityId": f"AF-{key}-F1",
            "uniprotAccession": key,
            "cifUrl": f"{databases.alphafold}/files/{key}.cif",
        }
        for key in ("P60568-2", "P60568")
    ]
    replies[FASTA] = f">sp|P60568|IL2_HUMAN Interleukin-2 OS=Homo sapiens\n{IL2[:60]}\n{IL2[60:]}\n"
    replies["/api/prediction/P60568"] = json.dumps(models)
    replies["/files/P60568.cif"] = mmcif(IL2)
    replies["/download/3INK.cif"] = mmcif(IL2[20:])
    return databases, replies


@pytest.mark.parametrize(
    ("text", "upload", "identifier", "name", "sequence", "resolved"),
    [
        ("", None, " p60568 ", "P60568_A", IL2, 153),
        ("P60568", None, "", "P60568_A", IL2, 153),
        ("", None, "3ink", "3INK_A", IL2[20:], 133),
        (IL2, None, "3INK", "3INK_A", IL2, 133),
        ("", IL2_PDB, "P60568", "il2_A", IL2, 126),
    ],
    ids=["accession", "accession as text", "PDB id", "PDB id and sequence", "file and accession"],
)
def test_combinations_of_fields(served, text, upload, identifier, name, sequence, resolved):
    (protein,) = read_request(text, upload, identifier, served[0]).records
    assert (protein.id, protein.sequence, len(protein.chain.residues)) == (name, sequence, resolved)


def test_a_merged_accession_with_no_model_is_predicted_from_its_sequence(served):
    databases, replies = served
    replies["/uniprotkb/P01585.fasta"] = (303, {"Location": FASTA}, [])
    (protein,) = read_request("", None, "P01585", databases).records
    assert protein.sequence == IL2 and protein.chain is None
    assert "AlphaFold DB has no entry" in protein.notices[0]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, {}, []), "no entry P60568"),
        ((503, {}, []), "error 503"),
        ((200, {}, []), "withdrawn"),
        ((200, {}, [2.0, ">late"]), "within 0.5 seconds"),
        ((200, {}, [">", 0.1] * 20), "within 0.5 seconds"),
        ((200, {}, [">" * 20_000]), "over 0.01 MB"),
    ],
)
def test_a_failed_fetch_names_the_cause(stand_in, reply, cause):
    databases, replies = stand_in
    replies[FASTA] = reply
    with pytest.raises(InputError, match=cause):
        read_request("", None, "P60568", replace(databases, seconds=0.5, max_megabytes=0.01))


def test_replies_cannot_send_us_to_another_server(served):
    databases, replies = served
    elsewhere = databases.alphafold.replace("127.0.0.1", "localhost")
    replies["/api/prediction/P60568"] = replies["/api/prediction/P60568"].replace(
        databases.alphafold, elsewhere
    )
    replies["/download/1ABC.cif"] = (302, {"Location": f"{elsewhere}/download/3INK.cif"}, [])
    with pytest.raises(InputError, match="another server"):
        databases.alphafold_model("P60568")
    with pytest.raises(InputError, match="another server"):
        databases.pdb_entry("1ABC")


@pytest.mark.parametrize(
    ("text", "upload", "identifier", "cause"),
    [
        ("", None, "", "Paste a sequence"),
        ("", None, "../secret", "not a UniProt accession"),
        ("", IL2_PDB, "4HHB", "Clear one"),
        (helix_pdb(IL2), None, "", "Add it as a file"),
        (f">a\n{IL2}\n" * 501, None, "", "more than 500 sequences"),
        ("A" * 500_001, None, "", "limit"),
    ],
    ids=range(6),
)
def test_requests_without_one_meaning_are_refused(stand_in, text, upload, identifier, cause):
    with pytest.raises(InputError, match=cause):
        read_request(text, upload, identifier, stand_in[0])
