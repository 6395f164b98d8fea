"""The per-residue head."""

import torch
from torch import Tensor, nn

from models.layers import EndDistances, StandardisedLinear
from models.protein.signals.kinds import KINDS

_WIDTH = 64
_WINDOW = 15


class SignalNetwork(nn.Module):
    def __init__(self, embedding_size: int) -> None:
        super().__init__()
        self.project = StandardisedLinear(embedding_size, _WIDTH)
        self.distances = EndDistances(_WIDTH)
        self.smooth = nn.Conv1d(_WIDTH, _WIDTH, _WINDOW, padding="same", groups=_WIDTH)
        self.mix = nn.Linear(_WIDTH, _WIDTH)
        self.dropout = nn.Dropout(0.2)
        self.signals = nn.Linear(_WIDTH, len(KINDS))
        nn.init.constant_(self.signals.bias, -4)  # Few residues are in any signal.
        self.summarise = StandardisedLinear(embedding_size, _WIDTH)
        self.membrane = nn.Linear(3 * _WIDTH, 1)

    def forward(self, residues: Tensor) -> tuple[Tensor, Tensor]:
        """From [L, d], the logits of each residue being in each signal [L, kinds], and that of membrane."""
        from_n = torch.arange(len(residues), device=residues.device)
        hidden = (self.project(residues) + self.distances(from_n, from_n.flip(0))).relu()
        hidden = hidden + self.mix(self.smooth(hidden.T).T).relu()
        whole = torch.cat(
            [hidden.mean(dim=0), hidden.amax(dim=0), self.summarise(residues.mean(dim=0)).relu()]
        )
        return self.signals(hidden), self.membrane(self.dropout(whole))[0]
