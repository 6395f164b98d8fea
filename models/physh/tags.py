"""A paper's scores, the tags that a threshold picks from them, and their file formats."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from models.cards import Label
from models.files import csv_text
from models.physh.taxonomy import LEVELS
from models.thresholds import decide

INTERACTIVE_THRESHOLD = 0.35
BATCH_THRESHOLD = 0.85


@dataclass(frozen=True)
class Tag:
    id: str
    label: str
    score: float
    fallback: bool


@dataclass(frozen=True, eq=False)
class PaperScores:
    id: str | int
    labels: dict[str, list[Label]]
    scores: dict[str, np.ndarray]
    notices: tuple[str, ...]

    def ranked(self, level: str, threshold: float) -> tuple[list[Tag], list[Tag]]:
        """The tags and the other labels, each best first."""
        scores = self.scores[level]
        chosen, fallback = decide(scores, threshold)
        tags = []
        for i in np.argsort(-scores, kind="stable"):
            label = self.labels[level][i]
            tags.append(Tag(label.id, label.name, round(float(scores[i]), 4), bool(fallback and chosen[i])))
        return tags[: chosen.sum()], tags[chosen.sum() :]

    def record(self, threshold: float) -> dict[str, Any]:
        tags = {level: [asdict(tag) for tag in self.ranked(level, threshold)[0]] for level in LEVELS}
        return {"id": self.id, **tags, "notices": list(self.notices)}


def tag_table(papers: Iterable[PaperScores], threshold: float) -> str:
    """CSV with one row for each tag."""
    rows = [
        [paper.id, level, tag.id, tag.label, tag.score, str(tag.fallback).lower()]
        for paper in papers
        for level in LEVELS
        for tag in paper.ranked(level, threshold)[0]
    ]
    return csv_text([["id", "level", "physh_id", "label", "score", "fallback"], *rows])
