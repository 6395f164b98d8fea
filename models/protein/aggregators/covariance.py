"""Second-order pooling."""

import torch
from torch import Tensor

from models.layers import StandardisedLinear
from models.protein.aggregators.base import Aggregator, Pooled, Tokens

_SOFTENING = 1e-2  # The plain signed square root has an infinite gradient at zero.


class CovariancePooling(Aggregator):
    """The upper triangle of C = ZᵀZ / L under a signed square root; Z [L, d_proj] projects the residues."""

    def __init__(self, d_in: int = 480, d_proj: int = 64) -> None:
        super().__init__(out_dim=d_proj * (d_proj + 1) // 2)
        self.project = StandardisedLinear(d_in, d_proj)
        self.triangle: Tensor
        self.register_buffer("triangle", torch.triu_indices(d_proj, d_proj), persistent=False)

    def pool(self, tokens: Tokens) -> Pooled:
        projected = self.project(tokens.residues)
        moments = (projected.T @ projected)[tuple(self.triangle)] / len(projected)
        return Pooled(moments * _power_scale(moments))

    def shares(self, tokens: Tokens, baseline: Tensor) -> Tensor:
        projected = self.project(tokens.residues)
        products = projected[:, self.triangle[0]] * projected[:, self.triangle[1]]
        return (products * _power_scale(products.mean(dim=0)) - baseline) / len(projected)


def _power_scale(moments: Tensor) -> Tensor:
    return (moments.abs() + _SOFTENING).rsqrt()
