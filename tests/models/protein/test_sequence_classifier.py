import pytest
import torch
from torch.nn import functional

from models import ProteinSequenceClassifier
from models.errors import InputError
from models.protein.aggregators import AGGREGATORS
from tests.helpers import IL2, IL2_PDB, SMALL_ESM, helix_pdb

SEQUENCES = ["MKTAYIAKQRQISFVK", "ACDEFGHIKLMNPQR"]


def tokenize(model, sequences):
    return model.tokenizer(sequences, padding=True, truncation=True, return_tensors="pt")


def test_glot_on_the_default_backbone_with_both_kinds_of_labels():
    options = {"p": 128, "K": 2, "tau": 0.6}
    model = ProteinSequenceClassifier(
        aggregation="glot", num_classes=10, aggregator_kwargs=options, classifier_hidden=256, dropout=0.1
    ).train()
    assert model.encode(SEQUENCES).shape == (2, 384)
    indices, multi_hot = torch.tensor([0, 3]), torch.eye(10)[:2]
    single = model(**tokenize(model, SEQUENCES), labels=indices)
    multiple = model(**tokenize(model, SEQUENCES), labels=multi_hot.long())
    assert single["loss"] == functional.cross_entropy(single["logits"], indices)
    assert multiple["loss"] == functional.binary_cross_entropy_with_logits(multiple["logits"], multi_hot)
    single["loss"].backward()
    assert not model.backbone.training
    for name, parameter in model.named_parameters():
        assert (parameter.grad is None) == name.startswith("backbone")


@pytest.mark.parametrize("name", AGGREGATORS)
def test_batch_company_and_letter_case_change_nothing(name):
    model = ProteinSequenceClassifier(SMALL_ESM, name)
    together = model.encode([SEQUENCES[1].lower(), IL2])
    torch.testing.assert_close(together[:1], model.encode(SEQUENCES[1:]), atol=1e-4, rtol=1e-3)


def test_the_mean_is_over_residues_only():
    model = ProteinSequenceClassifier(SMALL_ESM, "mean")
    hidden = model.backbone(**tokenize(model, SEQUENCES[:1])).last_hidden_state
    torch.testing.assert_close(model.encode(SEQUENCES[:1]), hidden[:, 1:-1].mean(dim=1))
    with pytest.raises(InputError, match="upper-case"):
        model(**tokenize(model, ["mktayiak"]))


def test_structures_change_the_graph_of_their_own_protein_only(tmp_path):
    options = {"contact_threshold": 8.0, "seq_neighbor_k": 5}
    model = ProteinSequenceClassifier(SMALL_ESM, "glot_residue", 10, options).eval()
    (helix := tmp_path / "1abc.pdb").write_text(helix_pdb(SEQUENCES[0]))
    inputs = tokenize(model, [IL2, *SEQUENCES])
    without = model(**inputs)["logits"]
    with_files = model(**inputs, pdb_paths=[str(IL2_PDB), helix, None])["logits"]
    assert (with_files != without).any(dim=1).tolist() == [True, True, False]
    with pytest.raises(InputError, match="matches none"):
        model(**inputs, pdb_paths=[helix, None, None])
