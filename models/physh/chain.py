"""The two-stage classifier: disciplines first, then research areas given those."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.layers import StandardisedLinear


class ClassifierChain(nn.Module):
    def __init__(self, embedding_size: int, disciplines: int, areas: int) -> None:
        super().__init__()
        self.disciplines = _stage(embedding_size, disciplines)
        self.areas = _stage(embedding_size + disciplines, areas)

    def forward(self, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        """Logits for both levels. The second stage's loss does not train the first."""
        disciplines = self.disciplines(embeddings)
        return disciplines, self.areas(torch.cat([embeddings, disciplines.sigmoid().detach()], dim=-1))


def focal_loss(logits: Tensor, truth: Tensor, gamma: float) -> Tensor:
    """Cross-entropy that discounts labels already well predicted. A gamma of 0 is plain BCE."""
    losses = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")
    error = (logits.sigmoid() - truth).abs().clamp_min(1e-6)  # A root of 0 has no gradient.
    return (error**gamma * losses).mean()


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        StandardisedLinear(inputs, 1024),
        nn.ReLU(),
        nn.Dropout(0.3),
        nn.Linear(1024, 512),
        nn.ReLU(),
        nn.Dropout(0.3),
        nn.Linear(512, outputs),
    )
