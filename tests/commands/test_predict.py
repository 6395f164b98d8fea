import csv
import json

import pytest

from components.examples import PAPERS
from tests.helpers import IL2, IL2_PDB, helix_pdb, json_lines, random_sequence, run

DEEPLOC_HEADER = (
    "Protein_ID,Localizations,Signals,Cytoplasm,Nucleus,Extracellular,Cell membrane,Mitochondrion,Plastid,"
    "Endoplasmic reticulum,Lysosome/Vacuole,Golgi apparatus,Peroxisome,"
)


@pytest.fixture
def fasta(tmp_path):
    (tmp_path / "in.fasta").write_text(f">=IL2\n{IL2}\n")
    return tmp_path / "in.fasta"


def test_localize_writes_deeplocs_columns(fasta):
    result = run("localize", fasta)
    assert result.exit_code == 0 and result.stdout.startswith(DEEPLOC_HEADER)
    (row,) = csv.DictReader(result.stdout.splitlines())
    assert (row["Protein_ID"], row["Localizations"]) == ("'=IL2", "Extracellular")


def test_refused_records_are_named_and_the_rest_written(tmp_path):
    (tmp_path / "two.pdb").write_text(helix_pdb(random_sequence(30)) + helix_pdb("MKTAY", chain="B"))
    output = tmp_path / "out.jsonl"
    result = run("localize", tmp_path / "two.pdb", tmp_path / "gone.fa", "--format", "jsonl", "-o", output)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "two_B: too short" in result.stderr and "gone.fa" in result.stderr
    (record,) = json_lines(output.read_text())
    assert record["id"] == "two_A" and len(record["residue_weights"]) == 30


def test_a_structure_with_its_full_sequence(fasta):
    options = ["--sequence", fasta, "--chain", "a", "--aggregator", "glot_residue", "--format", "jsonl"]
    (record,) = json_lines(run("localize", IL2_PDB, *options).stdout)
    assert (record["id"], record["sequence"], record["localizations"]) == ("il2_A", IL2, ["Extracellular"])
    assert sum(record["residue_weights"]) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--chain", "Z"], "Choose from A"),
        (["--model", "accurate"], "No accurate"),
        (["--aggregator", "x"], "Choose"),
    ],
)
def test_when_nothing_can_be_done_the_output_file_is_kept(tmp_path, options, cause):
    (output := tmp_path / "out.csv").write_text("earlier results")
    result = run("localize", IL2_PDB, *options, "-o", output)
    assert result.exit_code == 2 and cause in result.stderr
    assert output.read_text() == "earlier results"


def test_the_input_is_never_overwritten(fasta):
    assert run("localize", fasta, "-o", fasta).exit_code == 2
    assert IL2 in fasta.read_text()


def test_tag_defaults_to_the_batch_threshold(tmp_path):
    paper = {"id": "gw", "title": PAPERS[0].title, "abstract": PAPERS[0].abstract}
    (path := tmp_path / "papers.jsonl").write_text(json.dumps(paper) + "\n{broken\n")
    result = run("tag", path)
    assert result.exit_code == 1 and "Line 2" in result.stderr
    (record,) = json_lines(result.stdout)
    assert record["disciplines"][0]["label"] == "Gravitation, Cosmology & Astrophysics"
    assert all(tag["score"] >= 0.85 or tag["fallback"] for tag in record["research_areas"])
    rows = list(csv.DictReader(run("tag", path, "--threshold", 0, "--format", "csv").stdout.splitlines()))
    assert len(rows) == 17 + 193 and rows[0]["physh_id"] == record["disciplines"][0]["id"]
    assert run("tag", path, "--threshold", 35).exit_code == 2
