"""Ridge regression from TF-IDF to many labels at once."""

import warnings

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

_PENALTY = 1.0
_ITERATIONS = 20
_LABELS_AT_ONCE = 256


def fit_ridge(
    features: sparse.csr_matrix, targets: np.ndarray, weights: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients [terms, labels] and offsets, by conjugate gradients on the dual problem.

    scikit-learn's sparse solvers take one label at a time, which is slow for two thousand.
    """
    offsets = np.average(targets, axis=0, weights=weights).astype(np.float32)
    roots = np.ones(len(targets), np.float32) if weights is None else np.sqrt(weights, dtype=np.float32)
    scaled = sparse.diags(roots) @ features
    forward, backward = _to_torch(scaled), _to_torch(scaled.T)
    residual = torch.from_numpy((targets.astype(np.float32) - offsets) * roots[:, None])
    dual, direction, size = torch.zeros_like(residual), residual.clone(), residual.square().sum(dim=0)
    for _ in range(_ITERATIONS):
        image = forward @ (backward @ direction) + _PENALTY * direction
        step = size / ((direction * image).sum(dim=0) + 1e-20)
        dual += step * direction
        residual -= step * image
        previous, size = size, residual.square().sum(dim=0)
        direction = residual + size / (previous + 1e-20) * direction
    return (backward @ dual).numpy(), offsets


def fit_pruned(
    features: sparse.csr_matrix, targets: np.ndarray, budget: int, weights: np.ndarray | None = None
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Only about `budget` coefficients are kept: those that move scores most, rare labels favoured."""
    usual = np.asarray(features.mean(axis=0))[0]
    spread = np.sqrt(np.asarray(features.power(2).sum(axis=0))).T
    blocks, offsets = [sparse.csr_matrix((features.shape[1], 0))], [np.zeros(0, np.float32)]
    for start in range(0, targets.shape[1], _LABELS_AT_ONCE):
        dense, offset = fit_ridge(features, targets[:, start : start + _LABELS_AT_ONCE], weights)
        importance = abs(dense) * spread / (offset + 0.002) ** 0.25
        dropped = 1 - min(1, budget / targets.shape[1] / len(dense))
        kept = dense * (importance >= np.quantile(importance, dropped))
        blocks.append(sparse.csr_matrix(kept))
        offsets.append(offset + usual @ (dense - kept))
    return sparse.hstack(blocks).tocsr(), np.concatenate(offsets)


def _to_torch(matrix: sparse.spmatrix) -> Tensor:
    rows = matrix.tocsr().astype(np.float32)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(
            rows.indptr, rows.indices, rows.data, rows.shape, check_invariants=False
        )
