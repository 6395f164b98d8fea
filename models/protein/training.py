"""Training a protein head on cached embeddings."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from models.cards import Figures
from models.errors import InputError
from models.fitting import Schedule, fit
from models.layers import calibrate, round_to_half
from models.metrics import measure
from models.protein.aggregators import CovariancePooling, EndsPooling
from models.protein.aggregators.fixed import FixedPooling
from models.protein.dataset import ProteinTable
from models.protein.evaluation import evaluate, logits_of_rows, score_rows
from models.protein.labels import COMPARTMENTS
from models.protein.losses import BatchLoss, ends_loss, fixed_loss, sampled_loss
from models.protein.network import Committee, LocalizationNetwork
from models.thresholds import choose_thresholds, decide

FIXED_SCHEDULE = Schedule(epochs=12, batch_size=128, learning_rate=2e-3, weight_decay=0.1)
COVARIANCE_SCHEDULE = replace(FIXED_SCHEDULE, epochs=8, batch_size=64)
ENDS_SCHEDULE = replace(FIXED_SCHEDULE, epochs=7, batch_size=64)
GRAPH_SCHEDULE = replace(FIXED_SCHEDULE, epochs=4, batch_size=48)


@dataclass
class Trained:
    committee: Committee
    thresholds: np.ndarray
    validation: Figures


@dataclass
class Trainer:
    table: ProteinTable
    aggregator: str
    seed: int
    epochs: int | None = None
    # A network for each way of leaving one training partition out.
    committee: bool = False

    def __post_init__(self) -> None:
        # Folds share members: five folds of four need only ten.
        self._member = cache(self._train_member)

    def train(self, held_out: int) -> Trained:
        """Train without the partition `held_out`. The last other partition gives the validation figures."""
        partitions = sorted(set(self.table.partitions.tolist()) - {held_out})
        if len(partitions) < 2 or len(self.table.rows(partitions[:-1])) < 2:
            raise InputError(
                f"Training needs proteins in at least two partitions besides partition {held_out}."
            )
        self.table.encode(self.table.rows(partitions))
        if self.committee:
            return self._calibrated(partitions, validators=partitions[::-1])
        if self.table.sampled:
            return self._calibrated(partitions, validators=partitions[-1:])
        return self._single(partitions)

    def cross_validate(self) -> Figures:
        """Figures over all proteins, each called by a head and thresholds that never saw its partition."""
        table = self.table
        scores, chosen = np.zeros(table.truth.shape), np.zeros_like(table.truth)
        for partition in np.unique(table.partitions).tolist():
            trained, rows = self.train(partition), table.rows([partition])
            scores[rows] = score_rows(trained.committee, table, rows)
            chosen[rows], _ = decide(scores[rows], trained.thresholds)
        return measure(scores, chosen, table.truth, COMPARTMENTS)

    def _single(self, partitions: list[int]) -> Trained:
        """Once it has set the thresholds, the validation partition joins a shorter final run."""
        table, everything = self.table, self.table.rows(partitions)
        training, validation = table.rows(partitions[:-1]), table.rows(partitions[-1:])
        network, loss, schedule, random = self._prepare(training, everything, self.seed)
        fit(network, loss, training, schedule, random)
        committee = Committee([network])
        scores, truth = score_rows(committee, table, validation), table.truth[validation]
        thresholds = choose_thresholds(scores, truth)
        final = replace(
            schedule, epochs=max(1, schedule.epochs // 3), learning_rate=schedule.learning_rate / 2
        )
        fit(network, loss, everything, final, random)
        round_to_half(network)
        return Trained(committee, thresholds, evaluate(scores, thresholds, truth))

    def _calibrated(self, partitions: list[int], validators: list[int]) -> Trained:
        """Each member scores the partition that it left out; those scores set calibration and thresholds."""
        members = [deepcopy(self._member(tuple(p for p in partitions if p != left))) for left in validators]
        rows = [self.table.rows([left]) for left in validators]
        logits = np.concatenate(
            [
                logits_of_rows(Committee([member]), self.table, own)
                for member, own in zip(members, rows, strict=True)
            ]
        )
        truth = self.table.truth[np.concatenate(rows)]
        slope, offset = np.array(list(map(_platt, logits.T, truth.T))).T
        for member in members:
            member.rescale(slope, offset)
            round_to_half(member)
        scores = expit(slope * logits + offset)
        thresholds, first = choose_thresholds(scores, truth), slice(len(rows[0]))
        return Trained(Committee(members), thresholds, evaluate(scores[first], thresholds, truth[first]))

    def _train_member(self, partitions: tuple[int, ...]) -> LocalizationNetwork:
        rows = self.table.rows(partitions)
        network, loss, schedule, random = self._prepare(rows, rows, self.seed + sum(2**p for p in partitions))
        fit(network, loss, rows, schedule, random)
        return network

    def _prepare(
        self, training: np.ndarray, everything: np.ndarray, seed: int
    ) -> tuple[LocalizationNetwork, BatchLoss, Schedule, np.random.Generator]:
        table = self.table
        torch.manual_seed(seed)
        random = np.random.default_rng(seed)
        network = LocalizationNetwork(self.aggregator, table.backbone.size).to(table.backbone.device)
        if isinstance(network.aggregator, FixedPooling):
            schedule, loss = FIXED_SCHEDULE, fixed_loss(network, table, everything)
        else:
            calibrate(
                network, torch.cat([table.tokens(row).residues for row in random.permutation(training)[:300]])
            )
            if isinstance(network.aggregator, EndsPooling):
                schedule, loss = (
                    ENDS_SCHEDULE,
                    ends_loss(network, network.aggregator, table, training, random),
                )
            else:
                covariance = isinstance(network.aggregator, CovariancePooling)
                schedule = COVARIANCE_SCHEDULE if covariance else GRAPH_SCHEDULE
                loss = sampled_loss(network, table, everything, random)
        return network, loss, replace(schedule, epochs=self.epochs or schedule.epochs), random


def _platt(logits: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    if truth.all() or not truth.any():
        return 1.0, 0.0
    model = LogisticRegression(C=10).fit(logits[:, None], truth)
    return model.coef_.item(), model.intercept_.item()
