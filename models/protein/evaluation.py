"""Scoring a protein head on labelled proteins."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from models.cards import Figures
from models.metrics import measure
from models.protein.dataset import ProteinTable
from models.protein.labels import COMPARTMENTS
from models.protein.network import LocalizationNetwork
from models.protein.sequences import cut_middle
from models.thresholds import decide

ContactSource = Callable[[int], np.ndarray | None]


@torch.no_grad()
def pool_rows(
    network: LocalizationNetwork, table: ProteinTable, rows: np.ndarray, contacts: ContactSource | None = None
) -> Tensor:
    table.encode(rows)
    return torch.stack(
        [
            network.aggregator.pool(table.tokens(row, contacts(row) if contacts else None)).vector
            for row in tqdm(rows, desc="Pooling", mininterval=1, leave=False)
        ]
    )


@torch.no_grad()
def score_rows(
    network: LocalizationNetwork, table: ProteinTable, rows: np.ndarray, contacts: ContactSource | None = None
) -> np.ndarray:
    """Probabilities [rows, compartments], from sequence alone unless `contacts` is given."""
    return network(pool_rows(network, table, rows, contacts)).sigmoid().cpu().numpy()


def evaluate(scores: np.ndarray, thresholds: np.ndarray, truth: np.ndarray) -> Figures:
    return measure(scores, decide(scores, thresholds)[0], truth, COMPARTMENTS)


def compare_graphs(
    network: LocalizationNetwork, thresholds: np.ndarray, table: ProteinTable, rows: np.ndarray
) -> dict[str, Figures]:
    """The proteins that have a structure, scored with it and without."""
    rows = rows[table.has_contacts[rows]]
    sources = {"real contacts": table.contacts, "sequence neighbours": None} if len(rows) else {}
    return {
        name: evaluate(score_rows(network, table, rows, source), thresholds, table.truth[rows])
        for name, source in sources.items()
    }


def check_plastids(
    network: LocalizationNetwork, thresholds: np.ndarray, table: ProteinTable, rows: np.ndarray
) -> dict[str, tuple[int, int, float]]:
    """Plastid proteins found, their number and their mean probability, with a contact graph and without.

    A head that took "has a structure" for "not Plastid" would find fewer with one.
    """
    plastid = COMPARTMENTS.index("Plastid")
    rows = rows[table.truth[rows, plastid]]

    def predicted(row: int) -> np.ndarray:
        return table.backbone.predict_contacts(cut_middle(table.sequences[row]))

    sources = {"predicted contacts": predicted, "sequence neighbours": None} if len(rows) else {}
    results = {}
    for name, source in sources.items():
        scores = score_rows(network, table, rows, source)
        found = decide(scores, thresholds)[0][:, plastid].sum()
        results[name] = int(found), len(rows), float(scores[:, plastid].mean())
    return results
