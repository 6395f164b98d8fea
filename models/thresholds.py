"""From scores to decisions. Nothing here scores."""

import numpy as np

from models.errors import InputError

# Bounded, since a rare label has too few examples to justify an extreme threshold.
GRID = np.round(np.arange(0.2, 0.701, 0.025), 3)


def check_threshold(threshold: object) -> float:
    if not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise InputError("The threshold must be a number from 0 to 1.")
    return float(threshold)


def decide(
    scores: np.ndarray, thresholds: float | np.ndarray, withheld: np.ndarray | bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The chosen labels for scores [..., labels], and whether each row fell back on its best label.

    In a `withheld` row no label passes.
    """
    passed = (scores >= thresholds) & ~np.asarray(withheld)[..., None]
    fallback = ~passed.any(axis=-1)
    best = np.arange(scores.shape[-1]) == scores.argmax(axis=-1)[..., None]
    return passed | (best & fallback[..., None]), fallback


def choose_thresholds(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A threshold for each label, by coordinate ascent on micro-F1 plus macro-F1 of validation data.

    Micro-F1 alone would give up on rare labels, and macro-F1 alone would call them too readily.
    """

    def quality(thresholds: np.ndarray) -> float:
        chosen, _ = decide(scores, thresholds)
        hits, sizes = (chosen & truth).sum(axis=0), chosen.sum(axis=0) + truth.sum(axis=0)
        return hits.sum() / sizes.sum() + (hits / sizes.clip(min=1)).mean()

    labels = np.arange(scores.shape[1])
    thresholds = np.full(len(labels), 0.5)
    for label in np.tile(labels[truth.any(axis=0)], 2):
        qualities = np.array([quality(np.where(labels == label, value, thresholds)) for value in GRID])
        # A narrow peak is noise in the validation set.
        smoothed = np.convolve(np.pad(qualities, 4, mode="edge"), np.hanning(9), mode="valid")
        thresholds[label] = GRID[smoothed.argmax()]
    return thresholds
