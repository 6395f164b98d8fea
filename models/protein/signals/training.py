"""Training the signal head on cached embeddings."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.cards import Table
from models.errors import InputError
from models.fitting import Schedule, fit
from models.layers import calibrate, round_to_half
from models.protein.signals.annotations import Annotations
from models.protein.signals.evaluation import SIGNAL_TABLE, evaluate
from models.protein.signals.kinds import FOUND_FROM, KINDS
from models.protein.signals.network import SignalNetwork

SCHEDULE = Schedule(epochs=3, batch_size=32, learning_rate=4e-3, weight_decay=0.1)
# Proteins with a listed signal are one in fifteen, so an epoch repeats them.
LISTED_REPEATS = 5
# A kind is shown only if its F1 on validation data reaches this.
WORKING_F1 = 0.7
_RESIDUES_PER_SIGNAL = 20


def train(
    known: Annotations, held_out: int, seed: int, epochs: int | None = None
) -> tuple[SignalNetwork, list[float], dict[str, Table]]:
    """The network, a threshold for each kind (1, which none passes, if it fails) and validation figures."""
    table = known.table
    partitions = sorted(set(table.partitions.tolist()) - {held_out})
    rows = table.rows(partitions[:-1])
    if not (listed := np.intersect1d(rows, list(known.spans))).size or np.isnan(table.membrane[rows]).all():
        raise InputError(
            "Training needs three partitions, a Membrane column and proteins with known signals."
        )
    table.encode(rows)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = SignalNetwork(table.backbone.size).to(table.backbone.device)
    calibrate(network, torch.cat([table.tokens(row).residues for row in random.permutation(rows)[:300]]))

    def protein_loss(row: int) -> Tensor:
        logits, membrane = network(table.tokens(row).residues)
        targets = torch.from_numpy(known.targets(row)).to(logits)
        loss = _known_loss(logits, targets) / _RESIDUES_PER_SIGNAL
        # The repeats must not shift the odds of membrane.
        share = 1 / LISTED_REPEATS if row in known.spans else 1
        return loss + share * _known_loss(membrane, membrane.new_tensor(table.membrane[row]))

    epoch = np.concatenate([rows, np.repeat(listed, LISTED_REPEATS - 1)])
    schedule = replace(SCHEDULE, epochs=epochs or SCHEDULE.epochs)
    fit(network, lambda batch: torch.stack(list(map(protein_loss, batch))).mean(), epoch, schedule, random)
    round_to_half(network)
    validation = evaluate(network, known, table.rows(partitions[-1:]))
    found = validation[SIGNAL_TABLE]
    working = [found.get(name, {}).get("F1", 0) >= WORKING_F1 for name in KINDS.values()]
    return network, [FOUND_FROM if works else 1.0 for works in working], validation


def _known_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), targets.isfinite().to(logits), reduction="sum"
    )
