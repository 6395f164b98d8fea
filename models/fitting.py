"""The optimisation loop that every head shares."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    weight_decay: float = 0.0


def fit(
    network: nn.Module,
    batch_loss: Callable[[np.ndarray], Tensor],
    rows: np.ndarray,
    schedule: Schedule,
    random: np.random.Generator,
) -> None:
    """Train on shuffled batches of `rows`, and leave the network at the moving average of its weights."""
    # Equal batches, since batch norm can't train on a remainder of one.
    batches = max(1, len(rows) // schedule.batch_size)
    steps = schedule.epochs * batches
    optimiser = torch.optim.AdamW(
        network.parameters(), schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    warm_up = torch.optim.lr_scheduler.LinearLR(optimiser, 0.1, total_iters=math.ceil(steps / 30))
    decay = math.exp(-7 / steps)  # The untrained start ends with a weight of a thousandth.
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
    network.train()
    with tqdm(total=steps, desc="Training", mininterval=1) as progress:
        for _ in range(schedule.epochs):
            for batch in np.array_split(random.permutation(rows), batches):
                loss = batch_loss(batch)
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                warm_up.step()
                average.update_parameters(network)
                progress.set_postfix(loss=f"{loss.item():.4f}", refresh=False)
                progress.update()
    network.load_state_dict(average.module.state_dict())
    network.eval()
