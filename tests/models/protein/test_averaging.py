import shutil

import numpy as np
import pytest
from scipy.special import logit

from components.examples import PROTEINS
from models.cards import Tier
from models.protein.labels import COMPARTMENTS
from models.protein.localizer import Localizer
from models.protein.records import Protein
from models.registry import Registry
from tests.helpers import IL2, SMALL_ESM, run

ACCURATE = ["--model", "accurate", "--encoder", SMALL_ESM, "--max-residues", 16]
LONG = IL2[:30] + "".join(example.sequence[60:] for example in PROTEINS)


@pytest.fixture(scope="module")
def heads(protein_table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("averaged")
    result = run("train", "protein", protein_table, *ACCURATE, "--average-with", "mean", "--heads", folder)
    assert result.exit_code == 0, result.output
    return folder


def test_logits_and_contributions_are_the_means_of_the_two_heads(heads):
    registry, protein = Registry(heads), Protein("a", LONG)
    both = registry.localizer(tier=Tier.ACCURATE)
    parts = Localizer(registry.checkpoints("protein", Tier.ACCURATE)[0], both.backbone, None), both.partner
    result = both.localize(protein)
    verdicts = [part.judge(protein, towards=COMPARTMENTS.index(result.localizations[0])) for part in parts]
    np.testing.assert_allclose(
        2 * logit(result.probabilities), sum(logit(v.probabilities) for v in verdicts), atol=1e-3
    )
    assert 2 * np.nansum(result.weights) == pytest.approx(sum(np.nansum(v.weights) for v in verdicts))
    assert np.isfinite(result.weights).sum() == 1022 and "1,022 residues" in result.notices[0]
    assert result.signals == both.partner.localize(protein).signals != ()


def test_the_stored_test_figures_are_those_of_the_average(heads, protein_table):
    test = Registry(heads).checkpoints("protein", Tier.ACCURATE)[0].card.figures["test"]["compartments"]
    options = ["--model", "accurate", "--aggregator", "mean", "--heads", heads]
    lines = run("evaluate", "protein", protein_table, *options).stdout.splitlines()
    row = next(line for line in lines if line.startswith("| mean and fast, averaged | 30 |"))
    expected = [test.micro_f1, test.calibration_error]
    assert [float(row.split("|")[i]) for i in (5, 8)] == pytest.approx(expected, abs=1e-3)


def test_only_a_fast_head_beside_it_replaces_the_shipped_partner(heads, small_heads, tmp_path):
    shipped = shutil.copytree(heads, tmp_path / "shipped")
    for path in Registry().checkpoints("protein")[0].path.parent.glob("protein-fast-mean*"):
        shutil.copy(path, shipped)
    assert Registry(small_heads, shipped).localizer(tier=Tier.ACCURATE).partner.card.encoder != SMALL_ESM
    own = shutil.copytree(heads, shutil.copytree(small_heads, tmp_path / "own"), dirs_exist_ok=True)
    assert Registry(own).localizer(tier=Tier.ACCURATE).partner.card.encoder == SMALL_ESM


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--average-with", "mean"], "needs --model accurate"),
        ([*ACCURATE, "--average-with", "median"], "no fast head"),
        ([*ACCURATE, "--average-with", "glot"], "glot gives none"),
    ],
)
def test_a_pair_that_cannot_work_is_refused_before_training(protein_table, tmp_path, options, cause):
    result = run("train", "protein", protein_table, *options, "--heads", tmp_path)
    assert result.exit_code == 2 and cause in result.stderr and not list(tmp_path.iterdir())
