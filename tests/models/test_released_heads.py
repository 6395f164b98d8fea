"""Heads as a release wrote them, with the scores that the release gave."""

import io
import subprocess
import tarfile

import pytest

from components import physh_view
from components.examples import PROTEINS
from models.physh.papers import make_paper
from models.protein.records import Protein
from models.registry import Registry
from tests.helpers import ROOT

FORMAT_1 = "0ebd46d"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = subprocess.run(["git", "archive", FORMAT_1, "assets/heads"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return Registry(folder / "assets" / "heads")


def test_format_1_protein_heads(released):
    expected = {"covariance": 0.9758, "glot": 0.9432, "mean": 0.9748, "glot_residue": 0.9554, "cls": 0.9522}
    for name, mitochondrion in (expected | {"max": 0.9396}).items():
        localizer = released.localizer(name)
        assert localizer.card.format_version == 1
        result = localizer.localize(Protein("a", PROTEINS[0].sequence[:120]))
        tolerance = 0.03 if localizer.backbone.compiled.precision == "bf16" else 2e-4
        assert result.probabilities[4] == pytest.approx(mitochondrion, abs=tolerance)


def test_a_format_1_physh_head_scores_as_before_and_fills_the_page(released):
    tagger = released.tagger()
    scores = tagger.score(
        make_paper("Spin ice", "We study magnetic monopoles in a frustrated pyrochlore."), True
    )
    areas = scores.tags("research_areas", 0.35)
    assert [tag.score for tag in areas] == pytest.approx([0.9857, 0.9728, 0.6931], abs=2e-4)
    assert "Precision" in physh_view.explorer(scores, 0.35, tagger.card)
    assert "Magnetism" in physh_view.hierarchy(scores, 0.35)
    assert "<mark" in physh_view.support(scores, areas[0].id)
