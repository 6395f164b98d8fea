"""Layers that both kinds of head use."""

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
        return super().forward((input - self.centre) / self.spread)


def calibrate(network: nn.Module, sample: Tensor) -> None:
    for module in network.modules():
        if isinstance(module, StandardisedLinear):
            module.calibrate(sample)
