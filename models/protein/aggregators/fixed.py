"""The aggregators that have nothing to learn."""

import torch
from torch import Tensor

from models.protein.aggregators.base import Aggregator, Pooled, Tokens


class FixedPooling(Aggregator):
    def __init__(self, d_in: int = 480) -> None:
        super().__init__(out_dim=d_in)


class MeanPooling(FixedPooling):
    """The mean over residues."""

    def pool(self, tokens: Tokens) -> Pooled:
        return Pooled(tokens.residues.mean(dim=0))

    def shares(self, tokens: Tokens, baseline: Tensor) -> Tensor:
        return (tokens.residues - baseline) / len(tokens.residues)


class MaxPooling(FixedPooling):
    """Each feature's maximum over residues."""

    def pool(self, tokens: Tokens) -> Pooled:
        return Pooled(tokens.residues.amax(dim=0))

    def shares(self, tokens: Tokens, baseline: Tensor) -> Tensor:
        peaks, winners = tokens.residues.max(dim=0, keepdim=True)
        return torch.zeros_like(tokens.residues).scatter(0, winners, peaks - baseline)


class CLSPooling(FixedPooling):
    """The <cls> token, at position 0."""

    def pool(self, tokens: Tokens) -> Pooled:
        return Pooled(tokens.cls.clone())
