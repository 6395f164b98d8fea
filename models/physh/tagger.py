"""From a paper to its scores."""

import torch

from models.checkpoints import Checkpoint
from models.physh.chain import ClassifierChain
from models.physh.encoder import TextEncoder
from models.physh.papers import Paper
from models.physh.tags import PaperScores
from models.physh.taxonomy import LEVELS


class Tagger:
    def __init__(self, checkpoint: Checkpoint, encoder: TextEncoder) -> None:
        self.card, self.encoder = checkpoint.card, encoder
        if set(self.card.labels) != set(LEVELS):
            raise checkpoint.refusal(f"its labels are not {' and '.join(LEVELS)}")
        self.chain = ClassifierChain(encoder.size, *(len(self.card.labels[level]) for level in LEVELS))
        checkpoint.load_into(self.chain)
        self.chain.to(encoder.device)

    def score(self, paper: Paper) -> PaperScores:
        embedding = torch.from_numpy(self.encoder.embed(paper.text, self.card.prompt))
        logits = self.chain(embedding.to(self.encoder.device))
        scores = {level: values.sigmoid().cpu().numpy() for level, values in zip(LEVELS, logits, strict=True)}
        notices = []
        if not paper.abstract:
            notices.append("There is no abstract. The title alone gives less reliable tags.")
        if (tokens := self.encoder.count_tokens(paper.text, self.card.prompt)) > self.encoder.max_tokens:
            notices.append(f"The encoder read the first {self.encoder.max_tokens} of {tokens:,} tokens.")
        return PaperScores(paper.id, self.card.labels, scores, tuple(notices))
