import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.nn import GATConv

import models
from models.protein.aggregators import AGGREGATORS, Tokens, build_aggregator
from models.protein.aggregators.glot import dense_attention


def tokens(residues, contacts=None, positions=None):
    return Tokens(
        residues[0], residues, torch.arange(len(residues)) if positions is None else positions, contacts
    )


@pytest.mark.parametrize("name", AGGREGATORS)
@given(
    lengths=st.lists(st.integers(1, 14), min_size=1, max_size=4), seed=st.integers(0, 999), flat=st.booleans()
)
def test_padding_and_batch_company_change_nothing_and_gradients_are_finite(name, lengths, seed, flat):
    torch.manual_seed(seed)
    aggregator = build_aggregator(name, 8)
    mask = torch.arange(16) < torch.tensor(lengths)[:, None]
    embeddings = torch.zeros(len(lengths), 16, 8) if flat else torch.randn(len(lengths), 16, 8) + 1
    embeddings = embeddings.masked_fill(~mask[..., None], torch.nan).requires_grad_()

    together = aggregator(embeddings, mask.long())
    alone = torch.cat([aggregator(embeddings[i, None, :length]) for i, length in enumerate(lengths)])
    assert together.shape == (len(lengths), aggregator.out_dim)
    torch.testing.assert_close(together, alone)
    together.sum().backward()
    assert all(tensor.grad.isfinite().all() for tensor in [embeddings, *aggregator.parameters()])


@pytest.mark.parametrize(
    ("name", "options", "size"),
    [
        ("MeanPooling", {}, 480),
        ("MaxPooling", {}, 480),
        ("CLSPooling", {}, 480),
        ("GLOTPooling", {}, 384),
        ("GLOTPooling", {"p": 64, "K": 3, "tau": 0.5, "n_heads": 2}, 256),
        ("GLOTResidueGraphPooling", {"contact_threshold": 8.0, "seq_neighbor_k": 5}, 384),
        ("CovariancePooling", {}, 2080),
        ("CovariancePooling", {"d_proj": 32}, 528),
        ("CovariancePooling", {"d_proj": 128}, 8256),
    ],
)
def test_output_sizes(name, options, size):
    assert getattr(models, name)(480, **options)(torch.randn(2, 5, 480), torch.ones(2, 5)).shape == (2, size)


def test_fixed_aggregators_by_hand():
    embeddings, mask = torch.tensor([[[9.0, 9], [1, -4], [3, -2], [7, 7]]]), torch.tensor([[0, 1, 1, 0]])
    pooled = {name: build_aggregator(name, 2)(embeddings, mask).tolist() for name in ("mean", "max", "cls")}
    assert pooled == {"mean": [[2, -3]], "max": [[3, -2]], "cls": [[9, 9]]}


def test_covariance_is_the_signed_root_of_the_second_moments():
    torch.manual_seed(0)
    aggregator, residues = models.CovariancePooling(6, d_proj=3), torch.randn(50, 6) * 30 + 10
    projected = aggregator.project(residues).detach().numpy()
    moments = (np.cov(projected.T, bias=True) + np.outer(projected.mean(0), projected.mean(0)))[
        np.triu_indices(3)
    ]
    expected = np.sign(moments) * np.sqrt(abs(moments))
    np.testing.assert_allclose(aggregator(residues[None])[0].detach(), expected, rtol=0.01)


@pytest.mark.parametrize("name", ["mean", "max", "covariance", "ends"])
def test_residues_shares_add_up(name):
    torch.manual_seed(0)
    aggregator, protein = build_aggregator(name, 8), tokens(torch.randn(20, 8))
    baseline = torch.randn(aggregator.out_dim)
    torch.testing.assert_close(
        aggregator.shares(protein, baseline).sum(0), aggregator.pool(protein).vector - baseline
    )


@given(length=st.integers(1, 30), density=st.floats(0, 1), seed=st.integers(0, 999))
def test_dense_attention_equals_gatconv_with_its_gradients(length, density, seed):
    torch.manual_seed(seed)
    layer = GATConv(12, 3, heads=4).double()
    torch.nn.init.normal_(layer.bias)
    features = torch.randn(length, 12, dtype=torch.double, requires_grad=True)
    graph = torch.rand(length, length) < density
    target, source = graph.nonzero().T
    expected = layer(features, torch.stack([source, target]))
    actual = dense_attention(layer, features, graph.fill_diagonal_(True))
    torch.testing.assert_close(actual, expected)
    inputs = [features, *layer.parameters()]
    torch.testing.assert_close(
        *(torch.autograd.grad(out.square().sum(), inputs) for out in (actual, expected))
    )


def test_ends_pools_a_padded_batch_as_it_pools_each_and_tells_the_ends_apart():
    torch.manual_seed(0)
    aggregator, residues = models.EndsPooling(8), torch.randn(2, 90, 8)
    mask = torch.arange(90) < torch.tensor([[90], [30]])
    torch.testing.assert_close(aggregator.pool_padded(residues, mask.float()), aggregator(residues, mask))
    assert not torch.allclose(aggregator(residues), aggregator(residues.flip(1)), atol=0.1)
    # Beyond both horizons, two copies of a residue are as one that counts twice.
    doubled, counts = (
        residues[:, [*range(71), *range(70, 90)]],
        torch.ones(2, 90).index_fill(1, torch.tensor(70), 2),
    )
    torch.testing.assert_close(aggregator.pool_padded(residues, counts), aggregator(doubled))


def test_glot_links_residues_above_tau():
    pooled = models.GLOTPooling(2).pool(tokens(torch.tensor([[5.0, 0], [1, 1], [0, 2]])))
    assert pooled.graph.int().tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    assert pooled.attention.sum().item() == pytest.approx(1)


def test_residue_graph_uses_neighbours_only_where_coordinates_are_missing_and_never_across_a_cut():
    contacts = torch.diag(torch.tensor([True, True, False, True]))
    contacts[0, 3] = contacts[3, 0] = True
    protein = tokens(torch.randn(4, 2), contacts, torch.tensor([0, 1, 2, 900]))
    graph = models.GLOTResidueGraphPooling(2, seq_neighbor_k=1).pool(protein).graph
    assert graph.int().tolist() == [[1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1]]
