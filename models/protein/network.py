"""The trained part of a protein model: an aggregator and the MLP."""

from typing import Any

import torch
from torch import Tensor, nn

from models.protein.aggregators import GLOTResidueGraphPooling, Tokens, build_aggregator
from models.protein.labels import COMPARTMENTS
from models.protein.mlp import ProteinLocalizationClassifier

_INPUT_DROPOUT = 0.4
_INTEGRATION_STEPS = 64


class LocalizationNetwork(nn.Module):
    def __init__(self, aggregator: str, embedding_size: int, **options: Any) -> None:
        super().__init__()
        self.aggregator = build_aggregator(aggregator, embedding_size, **options)
        self.standardise = nn.BatchNorm1d(self.aggregator.out_dim, affine=False)
        self.dropout = nn.Dropout(_INPUT_DROPOUT)
        self.classifier = ProteinLocalizationClassifier(self.aggregator.out_dim, label_names=COMPARTMENTS)

    @property
    def reads_contacts(self) -> bool:
        return isinstance(self.aggregator, GLOTResidueGraphPooling)

    def forward(self, pooled: Tensor) -> Tensor:
        return self.classifier(self.dropout(self.standardise(pooled)))

    def contributions(self, tokens: Tokens, pooled: Tensor, label: int) -> Tensor | None:
        """How far each residue moves a label's logit from that of the average training protein.

        Integrated gradients through the MLP, split among residues by the aggregator.
        """
        baseline = self.standardise.get_buffer("running_mean")
        shares = self.aggregator.shares(tokens, baseline)
        if shares is None:
            return None
        steps = (torch.arange(_INTEGRATION_STEPS, device=pooled.device) + 0.5) / _INTEGRATION_STEPS
        with torch.enable_grad():
            path = torch.lerp(baseline, pooled, steps[:, None]).requires_grad_()
            (gradients,) = torch.autograd.grad(self(path)[:, label].sum(), path)
        return shares @ gradients.mean(dim=0)
