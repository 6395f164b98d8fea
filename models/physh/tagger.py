"""From a paper to its scores, and the words behind them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from models.checkpoints import Checkpoint
from models.physh.encoder import Encoded, TextEncoder
from models.physh.papers import Paper
from models.physh.scorer import load_scorer
from models.physh.tags import PaperScores, Support
from models.physh.text import rejoin
from models.physh.words import STOP_WORDS, WORD, Words, stem

_EXPLAINED_WORDS = 250
_EXPLAINED_LABELS = 12


class Tagger:
    def __init__(self, checkpoint: Checkpoint, encoder: TextEncoder) -> None:
        self.card, self.encoder = checkpoint.card, encoder
        self.scorer = load_scorer(checkpoint)

    def score(self, paper: Paper, explain: bool = False) -> PaperScores:
        known = self.scorer.dictionary
        paper = replace(paper, title=rejoin(paper.title, known), abstract=rejoin(paper.abstract, known))
        encoded, words = self.encoder.encode(paper.text, self.card.prompt), Words.of(paper)
        logits = {
            level: rows[0] for level, rows in self.scorer.logits(encoded.embedding[None], [words]).items()
        }
        notices = []
        if not paper.abstract:
            notices.append("There is no abstract. The title alone gives less reliable tags.")
        if encoded.token_count > self.encoder.max_tokens:
            notices.append(
                f"The encoder read the first {self.encoder.max_tokens} of {encoded.token_count:,} tokens."
            )
        return PaperScores(
            paper,
            self.card.labels,
            {level: expit(values) for level, values in logits.items()},
            tuple(notices),
            self.scorer.objection(paper, words),
            self._support(paper, words, encoded, logits) if explain else None,
            self.scorer.concept_areas,
        )

    def _support(
        self, paper: Paper, words: Words, encoded: Encoded, logits: dict[str, np.ndarray]
    ) -> Support:
        """How far each logit falls when a word is left out, wherever it occurs.

        It leaves the word counts, the names and the encoder's pooling. The transformer does not run again.
        """
        distinct = list(dict.fromkeys(words.title + words.abstract))[:_EXPLAINED_WORDS]
        index = {word: i for i, word in enumerate(distinct)}
        places = [
            (*match.span(), index[stem(match[0])])
            for match in WORD.finditer(paper.text)
            if match[0].lower() not in STOP_WORDS
            and stem(match[0]) in index
            and match.start() != len(paper.title) + 2
        ]
        if not places:
            return Support([], {})
        kept = np.ones((len(distinct), len(encoded.token_places)), dtype=bool)
        for start, stop, word in places:
            kept[word, (start <= encoded.token_places) & (encoded.token_places < stop)] = False
        without = self.scorer.logits(
            self.encoder.repool(encoded, list(kept)), list(map(words.without, distinct))
        )
        falls = {
            self.card.labels[level][label].id: values[label] - without[level][:, label]
            for level, values in logits.items()
            for label in np.argsort(-values)[:_EXPLAINED_LABELS]
        }
        return Support(places, falls)
