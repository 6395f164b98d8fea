import numpy as np
import pytest
import torch

from models.errors import InputError
from models.protein import losses
from models.protein.dataset import ProteinTable
from models.protein.labels import COMPARTMENTS
from models.protein.network import LocalizationNetwork
from models.protein.sampling import sample_rows
from models.protein.training import Trainer
from tests.helpers import SMALL_ESM


@pytest.fixture
def table(protein_table, registry, tmp_path):
    """Only the nuclear proteins have a structure, with one contact, between residues 2 and 20."""
    names = [f"T{row}" for row in range(0, 90, 2)]
    edges = {"edge_ptr": np.arange(46), "edge_i": np.full(45, 2), "edge_offset": np.full(45, 18)}
    np.savez(tmp_path / "contacts.npz", accession=names, length=[24] * 45, **edges)
    return ProteinTable(protein_table, registry.backbone(SMALL_ESM), tmp_path / "contacts.npz")


def test_contacts_follow_their_residues_into_a_sample(table):
    table.encode([0])
    tokens = table.tokens(0, table.contacts(0), np.array([2, 7, 20]))
    assert tokens.contacts.int().tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]
    assert table.contacts(1) is None


@pytest.mark.parametrize(("aggregator", "committee"), [("glot_residue", False), ("ends", True)])
def test_training_is_seeded_and_blind_to_the_test_partition(table, aggregator, committee):
    first = Trainer(table, aggregator, seed=1, epochs=2, committee=committee).train(0)
    table.truth[table.rows([0])] ^= True
    again = Trainer(table, aggregator, seed=1, epochs=2, committee=committee).train(0)
    other = Trainer(table, aggregator, seed=2, epochs=2, committee=committee).train(0)
    torch.testing.assert_close(first.committee.stored.state_dict(), again.committee.stored.state_dict())
    assert np.array_equal(first.thresholds, again.thresholds)
    assert not torch.equal(*(next(run.committee.stored.parameters()) for run in (first, other)))


def test_having_a_structure_teaches_nothing_about_labels_that_no_structure_has(table, monkeypatch):
    monkeypatch.setattr(losses, "CONTACT_DROPOUT", 0)
    rows = table.rows([1, 2])
    table.encode(rows)
    network = LocalizationNetwork("glot_residue", table.backbone.size).to(table.backbone.device)
    loss = losses.sampled_loss(network, table, rows, np.random.default_rng(0))
    loss(rows[table.has_contacts[rows]]).backward()
    taught = network.classifier.net[-1].bias.grad.nonzero().flatten().tolist()
    assert taught == [COMPARTMENTS.index("Nucleus")]


def test_cross_validation_calls_every_protein(table):
    figures = Trainer(table, "mean", seed=0, epochs=30, committee=True).cross_validate()
    assert figures.count == 90 and figures.micro_f1 > 0.9


def test_a_bad_row_is_named(protein_table, registry, tmp_path):
    (tmp_path / "bad.csv").write_text(protein_table.read_text().replace("T1,1,0,0", "T1,1,0,7"))
    with pytest.raises(InputError, match="line 3: each compartment"):
        ProteinTable(tmp_path / "bad.csv", registry.backbone(SMALL_ESM))


def test_a_sample_is_rich_in_rare_classes_only_where_it_trains_and_grows_by_adding():
    partitions, truth = np.arange(5000) % 5, np.eye(2, dtype=bool)[(np.arange(5000) < 250).astype(int)]
    small, large = (sample_rows(partitions, truth, count, test=0) for count in (200, 800))
    training = np.isin(partitions[large], [1, 2, 3])
    assert set(small) < set(large) and np.bincount(partitions[large])[[0, 4]].tolist() == [200, 200]
    assert truth[large[training], 1].mean() > 0.12 > truth[large[~training], 1].mean()
