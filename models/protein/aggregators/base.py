"""The contract that all aggregators share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn


class Tokens(NamedTuple):
    """One protein, with no padding."""

    cls: Tensor  # [d]
    residues: Tensor  # [L, d]
    positions: Tensor  # [L]: each residue's index in the full sequence
    contacts: Tensor | None = None  # [L, L] bool; the diagonal is False for a residue with no coordinates

    @staticmethod
    def from_arrays(
        cls: np.ndarray,
        residues: np.ndarray,
        positions: np.ndarray,
        contacts: np.ndarray | None,
        device: torch.device,
    ) -> "Tokens":
        return Tokens(
            torch.from_numpy(cls).to(device, torch.float32),
            torch.from_numpy(residues).to(device, torch.float32),
            torch.from_numpy(positions).to(device),
            None if contacts is None else torch.from_numpy(contacts).to(device),
        )


class Pooled(NamedTuple):
    vector: Tensor  # [out_dim]
    attention: Tensor | None = None  # [L], summing to 1
    graph: Tensor | None = None  # [L, L] bool, with self-loops


class Aggregator(nn.Module):
    """Subclasses pool one protein at a time, so neither padding nor batch company can reach a result."""

    def __init__(self, out_dim: int) -> None:
        super().__init__()
        self.out_dim = out_dim

    def forward(
        self,
        token_embeddings: Tensor,
        attention_mask: Tensor | None = None,
        contacts: Sequence[Tensor | None] | None = None,
    ) -> Tensor:
        """[B, T, d] to [B, out_dim], over the tokens where the mask [B, T] is non-zero.

        `contacts` gives each protein's map over those tokens, or None.
        """
        if attention_mask is None:
            attention_mask = token_embeddings.new_ones(token_embeddings.shape[:2])
        vectors = []
        for index, (tokens, mask) in enumerate(zip(token_embeddings, attention_mask.bool(), strict=True)):
            if not mask.any():
                raise ValueError(f"Protein {index} of the batch has no residues.")
            protein = Tokens(
                tokens[0], tokens[mask], mask.nonzero()[:, 0], contacts[index] if contacts else None
            )
            vectors.append(self.pool(protein).vector)
        return torch.stack(vectors)

    def pool(self, tokens: Tokens) -> Pooled:
        raise NotImplementedError

    def shares(self, tokens: Tokens, baseline: Tensor) -> Tensor | None:
        """Each residue's part [L, out_dim] of the pooled vector minus `baseline`, where it splits so."""
        return None
