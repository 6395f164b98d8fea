"""What a head says about a protein."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from models.protein.labels import COMPARTMENTS
from models.protein.records import Protein
from models.thresholds import decide


class WeightKind(StrEnum):
    ATTENTION = "attention"
    CONTRIBUTION = "contribution"


class GraphKind(StrEnum):
    CONTACTS = "Cα contacts"
    PREDICTED = "contacts predicted by ESM-2"
    NEIGHBOURS = "sequence neighbours"
    SIMILARITY = "cosine similarity"


class ResidueGraph(NamedTuple):
    kind: GraphKind
    # [kept, kept] bool, over the residues that ESM-2 read.
    links: np.ndarray


class Region(NamedTuple):
    start: int
    stop: int
    # Of all the positive weight.
    share: float


@dataclass(frozen=True, eq=False)
class Localization:
    protein: Protein
    aggregator: str
    probabilities: np.ndarray
    thresholds: np.ndarray
    # One for each position of the full sequence; NaN where the middle was cut.
    weights: np.ndarray | None
    weight_kind: WeightKind | None
    graph: ResidueGraph | None
    notices: tuple[str, ...]

    @property
    def localizations(self) -> list[str]:
        """The called compartments, most probable first."""
        chosen, _ = decide(self.probabilities, self.thresholds)
        return [COMPARTMENTS[i] for i in np.argsort(-self.probabilities) if chosen[i]]

    @property
    def fallback(self) -> bool:
        return bool(decide(self.probabilities, self.thresholds)[1])

    def strongest_regions(self, count: int = 3, width: int = 10) -> list[Region]:
        """The heaviest windows that hold more than an even share, joined where they touch."""
        if self.weights is None or not (total := np.nansum(self.weights.clip(min=0))):
            return []
        positive = self.weights.clip(min=0) / total
        even_share = width / np.isfinite(positive).sum()
        free, taken = positive.copy(), np.zeros(len(positive), dtype=int)
        for _ in range(count):
            sums = np.nan_to_num(np.convolve(free, np.ones(width), mode="valid"))
            if sums.max() <= even_share:
                break
            window = slice(sums.argmax(), sums.argmax() + width)
            free[window], taken[window] = np.nan, 1
        bounds = np.flatnonzero(np.diff(taken, prepend=0, append=0)).reshape(-1, 2).tolist()
        regions = [Region(start, stop, float(positive[start:stop].sum())) for start, stop in bounds]
        return sorted(regions, key=lambda region: -region.share)
