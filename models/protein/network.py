"""The trained part of a protein model: an aggregator and the MLP, alone or as one of a committee."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from models.protein.aggregators import GLOTResidueGraphPooling, Tokens, build_aggregator
from models.protein.labels import COMPARTMENTS
from models.protein.mlp import ProteinLocalizationClassifier
from models.protein.results import WeightKind
from models.thresholds import decide

_INPUT_DROPOUT = 0.4
_INTEGRATION_STEPS = 32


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

    @torch.no_grad()
    def rescale(self, slope: np.ndarray, offset: np.ndarray) -> None:
        """Make each logit `slope` times what it was, plus `offset`."""
        last = self.classifier.get_submodule("net.12")
        weight, bias = last.get_parameter("weight"), last.get_parameter("bias")
        weight.mul_(torch.from_numpy(slope).to(weight)[:, None])
        bias.copy_(bias * torch.from_numpy(slope).to(bias) + torch.from_numpy(offset).to(bias))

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


class Verdict(NamedTuple):
    probabilities: np.ndarray
    # These two are over the residues that ESM-2 read.
    weights: np.ndarray | None
    graph: np.ndarray | None
    weight_kind: WeightKind | None
    explained: int


class Committee:
    """Networks of one design, whose logits are averaged."""

    def __init__(self, members: Sequence[LocalizationNetwork]) -> None:
        self.members = list(members)
        self.aggregator, self.reads_contacts = members[0].aggregator, members[0].reads_contacts
        # What a checkpoint holds.
        self.stored: nn.Module = members[0] if len(members) == 1 else nn.ModuleList(members)

    @torch.no_grad()
    def judge(
        self, tokens: Tokens, thresholds: np.ndarray, explain: bool = True, towards: int | None = None
    ) -> Verdict:
        """Contributions are `towards` one label: by default, the top call."""
        pools = [member.aggregator.pool(tokens) for member in self.members]
        pairs = list(zip(self.members, pools, strict=True))
        logits = torch.cat([member(pooled.vector[None]) for member, pooled in pairs]).mean(dim=0)
        probabilities = logits.sigmoid().cpu().numpy()
        if towards is None:
            towards = int((probabilities * decide(probabilities, thresholds)[0]).argmax())
        if not explain:
            return Verdict(probabilities, None, None, None, towards)
        kind, parts = WeightKind.ATTENTION, [pooled.attention for pooled in pools]
        if parts[0] is None:
            kind = WeightKind.CONTRIBUTION
            parts = [member.contributions(tokens, pooled.vector, towards) for member, pooled in pairs]
        arrays = [part.cpu().numpy() for part in parts if part is not None]
        graph = None if pools[0].graph is None else pools[0].graph.cpu().numpy()
        weights = np.mean(arrays, axis=0) if arrays else None
        return Verdict(probabilities, weights, graph, kind if arrays else None, towards)
