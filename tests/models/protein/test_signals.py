import shutil

import numpy as np
import pytest

from components.examples import PROTEINS
from models.protein.dataset import ProteinTable
from models.protein.records import Protein
from models.protein.signals.annotations import Annotations
from models.protein.signals.kinds import KINDS, find_signals
from models.registry import Registry
from tests.helpers import IL2, SMALL_ESM, run


def column(kind):
    return list(KINDS).index(kind)


def test_one_peptide_the_first_helix_and_no_span_across_the_cut():
    logits, positions = np.full((200, len(KINDS)), -5.0), np.r_[:100, 900:1000]
    logits[:30, column("MT")], logits[:22, column("SP")] = 1, 4
    logits[10, column("SP")] = -1
    logits[85:110, column("TM")], logits[150:170, column("TM")] = 3, 6
    logits[-3:, column("PTS")] = 2
    assert [signal[:3] for signal in find_signals(logits, positions)] == [
        ("SP", 0, 22),
        ("TM", 85, 100),
        ("PTS", 997, 1000),
    ]


def test_interleukin_2_has_its_known_signal_peptide_and_a_receptor_is_in_a_membrane(registry):
    result = registry.localizer().localize(Protein("il2", IL2))
    assert [signal[:3] for signal in result.signals] == [("SP", 0, 20)] and result.membrane_call == "Soluble"
    receptor = next(example for example in PROTEINS if "receptor" in example.name)
    assert registry.localizer().localize(Protein("r", receptor.sequence)).membrane_call == "Membrane"


def test_the_shipped_head_reaches_its_figures_and_hides_the_kinds_that_fail(registry):
    card = registry.checkpoints("signals")[0].card
    test = card.tables["test: signals"]
    assert test["Signal peptide"]["F1"] >= 0.9
    assert sum(figures["False alarms"] for name, figures in test.items() if name.endswith("peptide")) < 0.05
    for label, threshold in zip(card.labels["signals"], card.thresholds["signals"], strict=True):
        assert (threshold < 1) == (card.tables["validation: signals"][label.name]["F1"] >= 0.7)


@pytest.fixture
def spans(tmp_path):
    """Most of the secreted proteins are listed."""
    rows = "".join(f"T{row};sp;1;15\n" for row in range(3, 90, 2))
    (tmp_path / "spans.csv").write_text(f"Signals\n\nAccession;Signal;Start;End\n{rows}")
    return tmp_path / "spans.csv"


def test_only_proteins_that_should_have_no_signal_count_as_negatives(protein_table, spans, registry):
    known = Annotations(spans, ProteinTable(protein_table, registry.backbone(SMALL_ESM)))
    nuclear, unlisted, listed = (known.targets(row) for row in (0, 1, 3))
    assert not nuclear[:, column("SP")].any() and np.isnan(nuclear[:, column("NLS")]).all()
    assert np.isnan(unlisted[:, column("SP")]).all()
    assert listed[:, column("SP")].tolist() == [1] * 15 + [0] * 9


def test_train_evaluate_and_use_a_signal_head(protein_table, spans, small_heads, tmp_path):
    heads = shutil.copytree(small_heads, tmp_path / "heads")
    options = [protein_table, "--spans", spans, "--heads", heads]
    assert run("train", "signals", *options, "--encoder", SMALL_ESM, "--epochs", 40).exit_code == 0
    assert "| Signal peptide | 15 | 1.000 |" in run("evaluate", "signals", *options).stdout
    result = Registry(heads).localizer().localize(Protein("a", "MLLVAILFVLLAVILLVFAILVLL"))
    assert [signal[:3] for signal in result.signals] == [("SP", 0, 15)]
