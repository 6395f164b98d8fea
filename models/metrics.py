"""Held-out figures."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn import metrics

from models.cards import Figures, OperatingPoint
from models.thresholds import decide

# Nearly all scores are lower, and right: counting them would make any head look calibrated.
_CALIBRATED_FROM = 0.05


def measure(
    scores: np.ndarray,
    chosen: np.ndarray,
    truth: np.ndarray,
    names: Sequence[str],
    withheld: np.ndarray | bool = False,
) -> Figures:
    """Records marked in `withheld` get only their best label, at any threshold."""
    with warnings.catch_warnings():
        # A label that is never true nor chosen has an MCC of 0, which scikit-learn warns about.
        warnings.filterwarnings("ignore", "A single label was found")
        mcc = {name: metrics.matthews_corrcoef(truth[:, i], chosen[:, i]) for i, name in enumerate(names)}
    micro, macro = f1_scores(chosen, truth)
    return Figures(
        count=len(truth),
        exact_match=metrics.accuracy_score(truth, chosen),
        jaccard=metrics.jaccard_score(truth, chosen, average="samples", zero_division=0),
        micro_f1=micro,
        macro_f1=macro,
        micro_f1_interval=_interval(_resampled_f1(chosen, truth)),
        calibration_error=calibration_error(scores, truth),
        mcc=mcc,
        precision_recall=[_operating_point(scores, truth, step / 100, withheld) for step in range(101)],
    )


def f1_scores(chosen: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Micro-F1, and macro-F1 over the labels that occur."""
    present = np.flatnonzero(truth.any(axis=0))
    micro = metrics.f1_score(truth, chosen, average="micro", zero_division=0)
    macro = metrics.f1_score(truth, chosen, average="macro", labels=present, zero_division=0)
    return float(micro), float(macro)


def calibration_error(scores: np.ndarray, truth: np.ndarray) -> float:
    """The expected gap between a score and the share of such scores that are right, in ten bins."""
    counted = scores >= _CALIBRATED_FROM
    bins = (scores[counted] * 10).astype(int).clip(max=9)
    return abs(np.bincount(bins, scores[counted] - truth[counted], 10)).sum() / max(counted.sum(), 1)


def micro_f1_gain(chosen: np.ndarray, baseline: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The 95% interval of the difference, with both judged on the same resamples."""
    return _interval(_resampled_f1(chosen, truth) - _resampled_f1(baseline, truth))


def _resampled_f1(chosen: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Micro-F1 on a fixed thousand bootstrap samples of the records."""
    counts = np.stack([2 * (chosen & truth).sum(axis=1), chosen.sum(axis=1) + truth.sum(axis=1)], axis=1)
    random = np.random.default_rng(0)
    sums = np.array([counts[random.integers(len(counts), size=len(counts))].sum(axis=0) for _ in range(1000)])
    return sums[:, 0] / sums[:, 1]


def _interval(resampled: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(resampled, [0.025, 0.975])
    return low, high


def _operating_point(
    scores: np.ndarray, truth: np.ndarray, threshold: float, withheld: np.ndarray | bool
) -> OperatingPoint:
    chosen, _ = decide(scores, threshold, withheld)
    hits = (chosen & truth).sum()
    return OperatingPoint(
        threshold=threshold,
        precision=hits / chosen.sum(),
        recall=hits / max(truth.sum(), 1),
        labels_per_record=chosen.sum() / len(chosen),
    )
