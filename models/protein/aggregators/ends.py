"""Pooling that knows how far each residue is from either end, where sorting signals lie."""

import torch
from torch import Tensor, nn

from models.layers import EndDistances, StandardisedLinear
from models.protein.aggregators.base import Aggregator, Pooled, Tokens

_N_TERMINUS = 40  # Signal and transit peptides
_C_TERMINUS = 10
_LAST_RESIDUES = 3  # SKL, (K)DEL


class EndsPooling(Aggregator):
    """H = ReLU(XW + distances from the ends). The result joins the mean of X and these readouts of H:
    `n_heads` attentions, the mean of each terminus, and each of the last three residues.
    """

    def __init__(self, d_in: int = 480, p: int = 96, n_heads: int = 4) -> None:
        super().__init__(out_dim=p * (n_heads + 2 + _LAST_RESIDUES) + d_in)
        self.project = StandardisedLinear(d_in, p)
        self.distances = EndDistances(p)
        self.score = nn.Linear(p, n_heads)

    def pool(self, tokens: Tokens) -> Pooled:
        residues = tokens.residues[None]
        return Pooled(self.pool_padded(residues, torch.ones_like(residues[..., 0]))[0])

    def pool_padded(self, residues: Tensor, counts: Tensor) -> Tensor:
        """[B, T, d] to [B, out_dim]. `counts` [B, T] says how many residues each stands for: 0 in padding."""
        hidden, readouts = self._read(residues, counts)
        mean = (counts / counts.sum(dim=1, keepdim=True))[:, None] @ residues
        return torch.cat([(readouts @ hidden).flatten(1), mean[:, 0]], dim=1)

    def shares(self, tokens: Tokens, baseline: Tensor) -> Tensor:
        residues = tokens.residues
        (hidden,), (readouts,) = self._read(residues[None], torch.ones_like(residues[None, :, 0]))
        usual, usual_mean = baseline[: -residues.shape[1]], baseline[-residues.shape[1] :]
        read = readouts.T[..., None] * (hidden[:, None] - usual.view(len(readouts), -1))
        return torch.cat([read.flatten(1), (residues - usual_mean) / len(residues)], dim=1)

    def _read(self, residues: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
        """H [B, T, p], and each readout's weights [B, readouts, T], which sum to 1."""
        present = counts > 0
        from_n = torch.arange(residues.shape[1], device=residues.device).expand_as(counts)
        last = present.sum(dim=1, keepdim=True) - 1
        from_c = last - from_n
        hidden = (self.project(residues) + self.distances(from_n, from_c)).relu()
        attention = (self.score(hidden).transpose(1, 2) + counts.log()[:, None]).softmax(dim=-1)
        tail = [from_c == last.clamp_max(distance) for distance in range(_LAST_RESIDUES)]
        windows = torch.stack([from_n < _N_TERMINUS, from_c < _C_TERMINUS, *tail], dim=1) & present[:, None]
        return hidden, torch.cat([attention, windows / windows.sum(dim=-1, keepdim=True)], dim=1)
