"""GLOT (arXiv:2603.03389): a graph over residues, graph attention, then an attention readout."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv

from models.layers import StandardisedLinear
from models.protein.aggregators.base import Aggregator, Pooled, Tokens


def dense_attention(layer: GATConv, features: Tensor, graph: Tensor) -> Tensor:
    """What `layer` gives on the edges of `graph` [target, source], which must have self-loops.

    PyG's DenseGATConv puts heads last, which makes its softmax and product strided and slow.
    """
    values = layer.lin(features).view(len(features), layer.heads, -1).transpose(0, 1)
    barred = torch.where(graph, 0.0, -torch.inf).to(features.dtype)
    heads = []
    # One head at a time keeps the [L, L] scores in the processor's cache.
    for value, source, target in zip(values, layer.att_src[0], layer.att_dst[0], strict=True):
        scores = functional.leaky_relu_((value @ target)[:, None] + value @ source, layer.negative_slope)
        heads.append((scores + barred).softmax(dim=1) @ value)
    return torch.cat(heads, dim=1) + layer.bias


def edge_list_attention(layer: GATConv, features: Tensor, graph: Tensor) -> Tensor:
    return layer(features, graph.nonzero().T.flip(0))


class GraphPooling(Aggregator):
    """H₀ = XW, Hₖ = ReLU(GAT(Hₖ₋₁)), U = [H₀ … H_K], and the result is softmax(score(U))ᵀ U."""

    attend = staticmethod(edge_list_attention)

    def __init__(self, d_in: int, p: int, K: int, n_heads: int) -> None:
        super().__init__(out_dim=p * (K + 1))
        if p % n_heads:
            raise ValueError(f"p ({p}) must be a multiple of n_heads ({n_heads}).")
        self.project = StandardisedLinear(d_in, p)
        self.layers = nn.ModuleList(GATConv(p, p // n_heads, n_heads, add_self_loops=False) for _ in range(K))
        self.score = nn.Sequential(nn.Linear(self.out_dim, p), nn.Tanh(), nn.Linear(p, 1, bias=False))

    def graph(self, tokens: Tokens) -> Tensor:
        raise NotImplementedError

    def pool(self, tokens: Tokens) -> Pooled:
        graph = self.graph(tokens).fill_diagonal_(True)
        states = [self.project(tokens.residues)]
        for layer in self.layers:
            states.append(self.attend(layer, states[-1], graph).relu())
        joined = torch.cat(states, dim=1)
        attention = self.score(joined)[:, 0].softmax(dim=0)
        return Pooled(attention @ joined, attention, graph)


class GLOTPooling(GraphPooling):
    """Links residues whose embeddings have a cosine above `tau`. On real proteins that is most pairs."""

    attend = staticmethod(dense_attention)

    def __init__(self, d_in: int = 480, p: int = 128, K: int = 2, tau: float = 0.6, n_heads: int = 4) -> None:
        super().__init__(d_in, p, K, n_heads)
        self.tau = tau

    def graph(self, tokens: Tokens) -> Tensor:
        directions = functional.normalize(tokens.residues.detach(), dim=1)
        return directions @ directions.T > self.tau


class GLOTResidueGraphPooling(GraphPooling):
    """Links residues in contact. One with no coordinates is linked to `seq_neighbor_k` on each side."""

    def __init__(
        self,
        d_in: int = 480,
        p: int = 128,
        K: int = 2,
        contact_threshold: float = 8.0,
        seq_neighbor_k: int = 5,
        n_heads: int = 4,
    ) -> None:
        super().__init__(d_in, p, K, n_heads)
        self.contact_threshold, self.seq_neighbor_k = contact_threshold, seq_neighbor_k

    def graph(self, tokens: Tokens) -> Tensor:
        positions = tokens.positions.int()
        neighbours = (positions[:, None] - positions).abs() <= self.seq_neighbor_k
        if tokens.contacts is None:
            return neighbours
        placed = tokens.contacts.diagonal()
        return torch.where(placed[:, None] & placed, tokens.contacts, neighbours)
