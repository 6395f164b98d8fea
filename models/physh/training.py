"""Training a PhySH head on cached embeddings."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from models.cards import Card, Table
from models.fitting import Schedule, fit
from models.layers import calibrate, round_to_half
from models.physh.blending import build_blend
from models.physh.chain import focal_loss
from models.physh.dataset import Corpus, embed
from models.physh.encoder import TextEncoder
from models.physh.scorer import Scorer
from models.physh.taxonomy import LEVELS

SCHEDULE = Schedule(epochs=20, batch_size=128, learning_rate=1e-3)
# Noise on the embeddings, in units of each feature's spread, against overfitting.
INPUT_NOISE = 0.4


@dataclass(frozen=True)
class Settings:
    focal_gamma: float = 0
    epochs: int | None = None
    abstract_characters: int | None = None


def train(
    card: Card, corpus: Corpus, encoder: TextEncoder, settings: Settings
) -> tuple[Scorer, dict[str, Table]]:
    papers = (example.paper for example in corpus.training.examples)
    texts = [replace(p, abstract=p.abstract[: settings.abstract_characters].strip()).text for p in papers]
    embeddings = embed(texts, encoder, card.prompt)
    chain = _train_chain(card, corpus, torch.from_numpy(embeddings).to(encoder.device), settings)
    if card.method == "chain":
        return chain, {}
    return build_blend(card, chain, corpus, encoder, embeddings.mean(axis=0))


def _train_chain(card: Card, corpus: Corpus, embeddings: Tensor, settings: Settings) -> Scorer:
    truth = [
        torch.from_numpy(corpus.training.truth(level, card.labels[level])).to(embeddings) for level in LEVELS
    ]
    torch.manual_seed(card.training.seed)
    random = np.random.default_rng(card.training.seed)
    chain = Scorer(card).to(embeddings.device)
    calibrate(chain, embeddings)
    noise = INPUT_NOISE * embeddings.std(dim=0)

    def loss(batch: np.ndarray) -> Tensor:
        logits = chain(embeddings[batch] + noise * torch.randn_like(embeddings[batch]))
        return torch.stack(
            [focal_loss(x, y[batch], settings.focal_gamma) for x, y in zip(logits, truth, strict=True)]
        ).sum()

    schedule = replace(SCHEDULE, epochs=settings.epochs or SCHEDULE.epochs)
    fit(chain, loss, np.arange(len(embeddings)), schedule, random)
    round_to_half(chain)
    return chain
