"""Cα contact maps."""

import numpy as np
import pandas as pd

CONTACT_DISTANCE = 8.0  # Å


def contact_map(coordinates: np.ndarray, threshold: float = CONTACT_DISTANCE) -> np.ndarray:
    """[L, L] bool from Cα positions [L, 3]. A residue at NaN touches nothing, not even itself."""
    # graphein takes seconds to import, and only structures need it.
    from graphein.protein.edges.distance import compute_distmat

    placed = np.isfinite(coordinates).all(axis=1)
    distances = compute_distmat(pd.DataFrame(coordinates, columns=["x_coord", "y_coord", "z_coord"]))
    return (distances.to_numpy() <= threshold) & placed[:, None] & placed
