"""Choosing part of a table, for encoders too slow to read all of it."""

import numpy as np


def sample_rows(partitions: np.ndarray, truth: np.ndarray, count: int, test: int) -> np.ndarray:
    """`count` training proteins, rich in rare classes, and a natural quarter as many to validate and test."""
    held_out = np.stack([partitions == partitions.max(), partitions == test])
    training = np.flatnonzero(~held_out.any(axis=0))
    chosen = [training[sample_order(truth[training], favour_rare=True)[:count]]]
    for rows in map(np.flatnonzero, held_out):
        chosen.append(rows[sample_order(truth[rows], favour_rare=False)[: max(2, count // 4)]])
    return np.unique(np.concatenate(chosen))


def sample_order(truth: np.ndarray, favour_rare: bool) -> np.ndarray:
    """Row indices in a fixed random order, so that a larger sample reuses a smaller one's embeddings."""
    weights = np.ones(len(truth))
    if favour_rare:
        weights = (truth * truth.sum(axis=0).clip(min=1) ** -0.75).max(axis=1).clip(min=1e-9)
    return np.argsort(np.random.default_rng(0).exponential(size=len(truth)) / weights)
