"""Scoring a protein head on labelled proteins."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.special import expit
from tqdm import tqdm

from models.cards import Figures
from models.metrics import measure
from models.protein.dataset import ProteinTable
from models.protein.labels import COMPARTMENTS
from models.protein.network import Committee
from models.thresholds import decide

ContactSource = Callable[[int], np.ndarray | None]


@torch.no_grad()
def logits_of_rows(
    committee: Committee, table: ProteinTable, rows: np.ndarray, contacts: ContactSource | None = None
) -> np.ndarray:
    table.encode(rows)
    pooled = []
    for row in tqdm(rows, desc="Pooling", mininterval=1, leave=False):
        tokens = table.tokens(row, contacts(row) if contacts else None)
        pooled.append(torch.stack([member.aggregator.pool(tokens).vector for member in committee.members]))
    by_member = zip(committee.members, torch.stack(pooled, dim=1), strict=True)
    return torch.stack([member(vectors) for member, vectors in by_member]).mean(dim=0).cpu().numpy()


def score_rows(
    committee: Committee, table: ProteinTable, rows: np.ndarray, contacts: ContactSource | None = None
) -> np.ndarray:
    """Probabilities [rows, compartments], from sequence alone unless `contacts` is given."""
    return expit(logits_of_rows(committee, table, rows, contacts))


def evaluate(scores: np.ndarray, thresholds: np.ndarray, truth: np.ndarray) -> Figures:
    return measure(scores, decide(scores, thresholds)[0], truth, COMPARTMENTS)


def compare_graphs(
    committee: Committee, thresholds: np.ndarray, table: ProteinTable, rows: np.ndarray
) -> dict[str, Figures]:
    """The proteins that have a structure, scored with it and without."""
    rows = rows[table.has_contacts[rows]]
    sources = {"real contacts": table.contacts, "sequence neighbours": None} if len(rows) else {}
    return {
        name: evaluate(score_rows(committee, table, rows, source), thresholds, table.truth[rows])
        for name, source in sources.items()
    }


def check_plastids(
    committee: Committee, thresholds: np.ndarray, table: ProteinTable, rows: np.ndarray
) -> dict[str, tuple[int, int, float]]:
    """Plastid proteins found, their number and their mean probability, with a contact graph and without.

    A head that took "has a structure" for "not Plastid" would find fewer with one.
    """
    plastid = COMPARTMENTS.index("Plastid")
    rows = rows[table.truth[rows, plastid]]

    def predicted(row: int) -> np.ndarray:
        return table.backbone.predict_contacts(table.read_part(row))

    sources = {"predicted contacts": predicted, "sequence neighbours": None} if len(rows) else {}
    results = {}
    for name, source in sources.items():
        scores = score_rows(committee, table, rows, source)
        found = decide(scores, thresholds)[0][:, plastid].sum()
        results[name] = int(found), len(rows), float(scores[:, plastid].mean())
    return results


def weight_density(
    committee: Committee, thresholds: np.ndarray, table: ProteinTable, peptides: dict[int, int]
) -> float | None:
    """How many times denser the residue weights are inside a peptide than over its protein: the median.

    `peptides` gives the length of each row's N-terminal peptide. A weight counts by its size, of either sign.
    """
    table.encode(np.array(list(peptides)))
    ratios = []
    for row, length in peptides.items():
        if (weights := committee.judge(table.tokens(row), thresholds).weights) is None:
            return None
        ratios.append(abs(weights[table.kept(row) < length]).mean() / abs(weights).mean())
    return float(np.median(ratios))
