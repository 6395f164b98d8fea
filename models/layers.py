"""Layers that several heads use."""

import torch
from torch import Tensor, nn


class StandardisedLinear(nn.Linear):
    """A linear layer on standardised input: features of very different scale train slowly."""

    centre: Tensor
    spread: Tensor

    def __init__(self, in_features: int, out_features: int) -> None:
        super().__init__(in_features, out_features)
        self.register_buffer("centre", torch.zeros(in_features))
        self.register_buffer("spread", torch.ones(in_features))

    def calibrate(self, sample: Tensor) -> None:
        """Standardise as many leading features as `sample` has; any others pass unchanged."""
        self.centre[: sample.shape[1]] = sample.mean(dim=0)
        # Some encoders have features with no variance.
        self.spread[: sample.shape[1]] = sample.std(dim=0).clamp_min(1e-3)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward((input - self.centre).div_(self.spread))


class EndDistances(nn.Module):
    """A learned vector for each distance from the N-terminus and from the C-terminus, up to a horizon."""

    FROM_N, FROM_C = 64, 16

    def __init__(self, size: int) -> None:
        super().__init__()
        self.from_n, self.from_c = nn.Embedding(self.FROM_N + 1, size), nn.Embedding(self.FROM_C + 1, size)
        for table in self.parameters():
            nn.init.normal_(table, std=0.02)

    def forward(self, from_n: Tensor, from_c: Tensor) -> Tensor:
        return self.from_n(from_n.clamp(0, self.FROM_N)) + self.from_c(from_c.clamp(0, self.FROM_C))


@torch.no_grad()
def round_to_half(network: nn.Module) -> None:
    """Before a head is measured, so that the figures are those of its file, which is then half the size."""
    for parameter in network.parameters():
        parameter.copy_(parameter.half())


def calibrate(network: nn.Module, sample: Tensor) -> None:
    for module in network.modules():
        if isinstance(module, StandardisedLinear):
            module.calibrate(sample)
