"""Training a protein head on cached embeddings."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.cards import Figures
from models.errors import InputError
from models.fitting import Schedule, fit
from models.layers import calibrate
from models.metrics import measure
from models.protein.aggregators.fixed import FixedPooling
from models.protein.aggregators.glot import GraphPooling
from models.protein.dataset import ProteinTable
from models.protein.evaluation import evaluate, pool_rows, score_rows
from models.protein.labels import COMPARTMENTS
from models.protein.network import LocalizationNetwork
from models.protein.sequences import MAX_RESIDUES
from models.thresholds import choose_thresholds, decide

FIXED_SCHEDULE = Schedule(epochs=12, batch_size=128, learning_rate=2e-3, weight_decay=0.1)
COVARIANCE_SCHEDULE = replace(FIXED_SCHEDULE, epochs=8, batch_size=64)
GRAPH_SCHEDULE = replace(FIXED_SCHEDULE, epochs=4, batch_size=48)
# A learned aggregator sees a fresh random sample of each protein: faster, and it overfits less.
SAMPLED_RESIDUES = 192
CONTACT_DROPOUT = 0.3


@dataclass
class Trained:
    network: LocalizationNetwork
    thresholds: np.ndarray
    validation: Figures


def train(
    table: ProteinTable, aggregator: str, held_out: int, seed: int, epochs: int | None = None
) -> Trained:
    """Train without the partition `held_out`.

    The last other partition validates and sets the thresholds; only then does it join a shorter final run.
    """
    partitions = sorted(set(table.partitions) - {held_out})
    if len(partitions) < 2 or len(table.rows(partitions[:-1])) < 2:
        raise InputError(f"Training needs proteins in at least two partitions besides partition {held_out}.")
    training, validation = table.rows(partitions[:-1]), table.rows(partitions[-1:])
    everything = table.rows(partitions)

    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = LocalizationNetwork(aggregator, table.backbone.size).to(table.backbone.device)
    table.encode(everything)
    if isinstance(network.aggregator, FixedPooling):
        schedule, batch_loss = FIXED_SCHEDULE, _fixed_loss(network, table, everything)
    else:
        sample = [table.tokens(row).residues for row in random.permutation(training)[:300]]
        calibrate(network, torch.cat(sample))
        schedule = GRAPH_SCHEDULE if isinstance(network.aggregator, GraphPooling) else COVARIANCE_SCHEDULE
        batch_loss = _learned_loss(network, table, everything, random)
    schedule = replace(schedule, epochs=epochs or schedule.epochs)

    fit(network, batch_loss, training, schedule, random)
    scores, truth = score_rows(network, table, validation), table.truth[validation]
    thresholds = choose_thresholds(scores, truth)
    figures = evaluate(scores, thresholds, truth)
    final = replace(schedule, epochs=max(1, schedule.epochs // 3), learning_rate=schedule.learning_rate / 2)
    fit(network, batch_loss, everything, final, random)
    return Trained(network, thresholds, figures)


def cross_validate(table: ProteinTable, aggregator: str, seed: int, epochs: int | None = None) -> Figures:
    """Figures over all proteins, each called by a head and thresholds that never saw its partition."""
    scores, chosen = np.zeros(table.truth.shape), np.zeros_like(table.truth)
    for partition in np.unique(table.partitions):
        trained, rows = train(table, aggregator, partition, seed, epochs), table.rows([partition])
        scores[rows] = score_rows(trained.network, table, rows)
        chosen[rows], _ = decide(scores[rows], trained.thresholds)
    return measure(scores, chosen, table.truth, COMPARTMENTS)


def _fixed_loss(
    network: LocalizationNetwork, table: ProteinTable, rows: np.ndarray
) -> Callable[[np.ndarray], Tensor]:
    pooled = pool_rows(network, table, rows)
    truth = torch.from_numpy(table.truth).to(pooled)

    def loss(batch: np.ndarray) -> Tensor:
        logits = network(pooled[np.searchsorted(rows, batch)])
        return functional.binary_cross_entropy_with_logits(logits, truth[batch])

    return loss


def _learned_loss(
    network: LocalizationNetwork, table: ProteinTable, rows: np.ndarray, random: np.random.Generator
) -> Callable[[np.ndarray], Tensor]:
    # Where no protein with a structure has a label (Plastid, with human structures), "has a structure"
    # would come to mean "not that label". So that label is learned only from the sequence graph.
    seen_with_contacts = table.truth[rows[table.has_contacts[rows]]].any(axis=0)

    def pool(row: int, with_contacts: bool) -> Tensor:
        length = min(len(table.sequences[row]), MAX_RESIDUES)
        sample = np.sort(random.permutation(length)[:SAMPLED_RESIDUES])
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
