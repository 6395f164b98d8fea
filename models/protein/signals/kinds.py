"""The kinds of sorting signal, and from residue scores to spans."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

SIGNALS = "signals"
# DeepLoc 2's codes and names.
KINDS = {
    "SP": "Signal peptide",
    "MT": "Mitochondrial transit peptide",
    "CH": "Chloroplast transit peptide",
    "TH": "Thylakoid luminal transit peptide",
    "TM": "Transmembrane domain",
    "NLS": "Nuclear localization signal",
    "NES": "Nuclear export signal",
    "PTS": "Peroxisomal targeting signal",
    "GPI": "GPI-anchor",
}
DESTINATIONS = {
    "SP": ("Extracellular", "Cell membrane", "Endoplasmic reticulum", "Lysosome/Vacuole", "Golgi apparatus"),
    "MT": ("Mitochondrion",),
    "CH": ("Plastid",),
    "TH": ("Plastid",),
    "TM": ("Cell membrane",),
    "NLS": ("Nucleus",),
    "NES": ("Nucleus",),
    "PTS": ("Peroxisome",),
    "GPI": ("Cell membrane", "Extracellular"),
}
# These start at the first residue, so a protein has one of them at most.
PEPTIDES = ("SP", "MT", "CH", "TH")
FOUND_FROM = 0.5

_PEPTIDE_CORE = 12
LONGEST_PEPTIDE = 150
# A signal is judged on its best stretch of this many residues.
_CORES = {"TM": 13, "NLS": 5, "NES": 7, "PTS": 3, "GPI": 13}


class Signal(NamedTuple):
    kind: str
    # As a slice of the full sequence.
    start: int
    stop: int
    score: float

    @property
    def name(self) -> str:
        return KINDS[self.kind]


def find_signals(logits: np.ndarray, positions: np.ndarray) -> list[Signal]:
    """At most one of each kind, from logits [residues, kinds] of the residues at `positions`."""
    by_kind = dict(zip(KINDS, logits.T, strict=True))
    peptide = max((_peptide(kind, by_kind[kind]) for kind in PEPTIDES), key=lambda signal: signal.score)
    others = [_stretch(kind, expit(by_kind[kind]), positions) for kind in _CORES]
    return sorted((s for s in (peptide, *others) if s.score > FOUND_FROM), key=lambda signal: signal.start)


def _peptide(kind: str, logits: np.ndarray) -> Signal:
    # The likeliest end, if residues were independent.
    stop = int(logits[:LONGEST_PEPTIDE].cumsum().argmax()) + 1
    return Signal(kind, 0, stop, float(expit(logits[:_PEPTIDE_CORE]).mean()))


def _stretch(kind: str, scores: np.ndarray, positions: np.ndarray) -> Signal:
    width = min(_CORES[kind], len(scores))
    cores = np.convolve(scores, np.ones(width) / width, mode="valid")
    # Only the first transmembrane segment is annotated.
    start = int((cores > FOUND_FROM).argmax() if kind == "TM" else cores.argmax())
    peak = start + int(scores[start : start + width].argmax())
    beside = positions - positions[peak] == np.arange(len(scores)) - peak  # Not across the cut.
    outside = np.flatnonzero(np.r_[True, (scores <= FOUND_FROM) | ~beside, True]) - 1
    first, last = outside[outside < peak].max() + 1, outside[outside > peak].min() - 1
    score = cores[start : max(start, last - width + 1) + 1].max()
    return Signal(kind, int(positions[first]), int(positions[last]) + 1, float(score))
