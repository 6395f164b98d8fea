"""Training and scoring the chain on cached embeddings."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from models.cards import Card, Figures
from models.fitting import Schedule, fit
from models.layers import calibrate
from models.metrics import measure
from models.physh.chain import ClassifierChain, focal_loss
from models.physh.dataset import LabelledPapers
from models.physh.encoder import TextEncoder
from models.physh.taxonomy import LEVELS
from models.thresholds import decide

SCHEDULE = Schedule(epochs=20, batch_size=128, learning_rate=1e-3)
# Noise on the embeddings, in units of each feature's spread, against overfitting.
INPUT_NOISE = 0.4


def train(
    card: Card,
    papers: LabelledPapers,
    encoder: TextEncoder,
    focal_gamma: float = 0,
    epochs: int | None = None,
) -> ClassifierChain:
    embeddings = papers.embeddings(encoder, card.prompt)
    truth = [torch.from_numpy(papers.truth(card.labels[level])).to(embeddings) for level in LEVELS]
    torch.manual_seed(card.training.seed)
    random = np.random.default_rng(card.training.seed)
    chain = ClassifierChain(encoder.size, *(labels.shape[1] for labels in truth)).to(encoder.device)
    calibrate(chain, embeddings)
    noise = INPUT_NOISE * embeddings.std(dim=0)

    def loss(batch: np.ndarray) -> Tensor:
        logits = chain(embeddings[batch] + noise * torch.randn_like(embeddings[batch]))
        return torch.stack(
            [focal_loss(x, y[batch], focal_gamma) for x, y in zip(logits, truth, strict=True)]
        ).sum()

    fit(chain, loss, np.arange(len(embeddings)), replace(SCHEDULE, epochs=epochs or SCHEDULE.epochs), random)
    return chain


@torch.no_grad()
def evaluate(
    card: Card, chain: ClassifierChain, papers: LabelledPapers, encoder: TextEncoder, threshold: float
) -> dict[str, Figures]:
    figures = {}
    for level, logits in zip(LEVELS, chain(papers.embeddings(encoder, card.prompt)), strict=True):
        scores, labels = logits.sigmoid().cpu().numpy(), card.labels[level]
        names = [label.name for label in labels]
        figures[level] = measure(scores, decide(scores, threshold)[0], papers.truth(labels), names)
    return figures
