"""What a head says about a protein."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from models.protein.labels import COMPARTMENTS
from models.protein.records import Protein
from models.protein.sequences import kept_positions
from models.protein.signals.kinds import Signal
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
    signals: tuple[Signal, ...]
    # The probability; None without a signal head.
    membrane: float | None
    max_residues: int
    # One for each position of the full sequence; NaN where the middle was cut.
    weights: np.ndarray | None
    weight_kind: WeightKind | None
    # The compartment that contributions are towards.
    explained: str
    graph: ResidueGraph | None
    notices: tuple[str, ...]

    def at(self, threshold: float | None) -> "Localization":
        """Decided again, with one threshold for all compartments."""
        return self if threshold is None else replace(self, thresholds=np.full(len(COMPARTMENTS), threshold))

    @property
    def kept(self) -> np.ndarray:
        return kept_positions(len(self.protein.sequence), self.max_residues)

    @property
    def membrane_call(self) -> str:
        return "" if self.membrane is None else "Membrane" if self.membrane >= 0.5 else "Soluble"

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
