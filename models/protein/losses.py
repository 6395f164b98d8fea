"""How each kind of aggregator is fed a training batch."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.layers import EndDistances
from models.protein.aggregators import EndsPooling
from models.protein.dataset import ProteinTable
from models.protein.network import LocalizationNetwork

BatchLoss = Callable[[np.ndarray], Tensor]

# A learned aggregator sees a fresh random sample of each protein: faster, and it overfits less.
SAMPLED_RESIDUES = 192
SAMPLED_MIDDLE = 64
CONTACT_DROPOUT = 0.3


def fixed_loss(network: LocalizationNetwork, table: ProteinTable, rows: np.ndarray) -> BatchLoss:
    pooled = torch.stack([network.aggregator.pool(table.tokens(row)).vector for row in rows])
    truth = torch.from_numpy(table.truth).to(pooled)

    def loss(batch: np.ndarray) -> Tensor:
        logits = network(pooled[np.searchsorted(rows, batch)])
        return functional.binary_cross_entropy_with_logits(logits, truth[batch])

    return loss


def sampled_loss(
    network: LocalizationNetwork, table: ProteinTable, rows: np.ndarray, random: np.random.Generator
) -> BatchLoss:
    # Where no protein with a structure has a label (Plastid, with human structures), "has a structure"
    # would come to mean "not that label". So that label is learned only from the sequence graph.
    seen_with_contacts = table.truth[rows[table.has_contacts[rows]]].any(axis=0)

    def pool(row: int, with_contacts: bool) -> Tensor:
        sample = np.sort(random.permutation(len(table.kept(row)))[:SAMPLED_RESIDUES])
        tokens = table.tokens(row, table.contacts(row) if with_contacts else None, sample)
        return network.aggregator.pool(tokens).vector

    def loss(batch: np.ndarray) -> Tensor:
        kept = random.random(len(batch)) > CONTACT_DROPOUT
        with_contacts = table.has_contacts[batch] & kept & network.reads_contacts
        logits = network(torch.stack(list(map(pool, batch, with_contacts))))
        counted = torch.from_numpy(~with_contacts[:, None] | seen_with_contacts).to(logits)
        truth = torch.from_numpy(table.truth[batch]).to(logits)
        return functional.binary_cross_entropy_with_logits(logits, truth, weight=counted)

    return loss


def ends_loss(
    network: LocalizationNetwork,
    aggregator: EndsPooling,
    table: ProteinTable,
    rows: np.ndarray,
    random: np.random.Generator,
) -> BatchLoss:
    """Both ends are always read, and a sample stands for the middle. Rare compartments weigh more."""
    start, end = EndDistances.FROM_N, EndDistances.FROM_C
    width, device = start + SAMPLED_MIDDLE + end, table.backbone.device
    truth = torch.from_numpy(table.truth).to(device, torch.float32)
    frequency = truth[rows].sum(dim=0).clamp_min(1)
    positive_weight = (frequency.max() / frequency).sqrt()

    def loss(batch: np.ndarray) -> Tensor:
        residues = np.zeros((len(batch), width, table.backbone.size), np.float16)
        counts = np.zeros((len(batch), width), np.float32)
        for index, row in enumerate(batch):
            own = table.embedding(row)[1:-1]
            counts[index, : len(own)] = 1
            if len(own) > width:
                middle = len(own) - start - end
                counts[index, start:-end] = middle / SAMPLED_MIDDLE
                own = own[np.r_[:start, start + random.permutation(middle)[:SAMPLED_MIDDLE], -end:0]]
            residues[index, : len(own)] = own
        pooled = aggregator.pool_padded(*(torch.from_numpy(x).to(truth) for x in (residues, counts)))
        return functional.binary_cross_entropy_with_logits(
            network(pooled), truth[batch], pos_weight=positive_weight
        )

    return loss
