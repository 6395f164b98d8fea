"""Held-out figures, computed by scikit-learn."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn import metrics

from models.cards import Figures, OperatingPoint
from models.thresholds import decide


def measure(scores: np.ndarray, chosen: np.ndarray, truth: np.ndarray, names: Sequence[str]) -> Figures:
    with warnings.catch_warnings():
        # A label that is never true nor chosen has an MCC of 0, which scikit-learn warns about.
        warnings.filterwarnings("ignore", "A single label was found")
        mcc = {name: metrics.matthews_corrcoef(truth[:, i], chosen[:, i]) for i, name in enumerate(names)}
    present = np.flatnonzero(truth.any(axis=0))
    return Figures(
        count=len(truth),
        exact_match=metrics.accuracy_score(truth, chosen),
        jaccard=metrics.jaccard_score(truth, chosen, average="samples", zero_division=0),
        micro_f1=metrics.f1_score(truth, chosen, average="micro", zero_division=0),
        macro_f1=metrics.f1_score(truth, chosen, average="macro", labels=present, zero_division=0),
        mcc=mcc,
        precision_recall=[_operating_point(scores, truth, step / 20) for step in range(21)],
    )


def _operating_point(scores: np.ndarray, truth: np.ndarray, threshold: float) -> OperatingPoint:
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        truth, decide(scores, threshold)[0], average="micro", zero_division=0
    )
    return OperatingPoint(threshold=threshold, precision=precision, recall=recall)
