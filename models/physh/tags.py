"""A paper's scores, the tags that a threshold picks from them, and their file formats."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from models.cards import Label
from models.physh.papers import Paper
from models.physh.taxonomy import AREAS, CONCEPTS, DISCIPLINES, LEVELS
from models.thresholds import decide

INTERACTIVE_THRESHOLD = 0.35
BATCH_THRESHOLD = 0.85
TABLE_HEADER = ("id", "level", "physh_id", "label", "score", "fallback")
TITLES = {DISCIPLINES: "Disciplines", AREAS: "Research areas", CONCEPTS: "Concepts"}


class Objection(StrEnum):
    TOO_SHORT = "too short"
    NOT_ENGLISH = "not English"
    NOT_PHYSICS = "not physics"

    @property
    def sentence(self) -> str:
        return {
            Objection.TOO_SHORT: "This text is too short to tag.",
            Objection.NOT_ENGLISH: "This does not read as English, the only language that the model knows.",
            Objection.NOT_PHYSICS: "This does not read as a physics paper.",
        }[self]


@dataclass(frozen=True)
class Tag:
    id: str
    label: str
    score: float
    fallback: bool
    # Among its level's labels.
    index: int

    def record(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if key != "index"}


def tag_names(tags: list[Tag]) -> str:
    return "; ".join(tag.label + " (best guess)" * tag.fallback for tag in tags)


class Support(NamedTuple):
    # Start and stop in the paper's text, and which distinct word stands there.
    places: list[tuple[int, int, int]]
    # By label id, for the best labels: the fall in its logit without each distinct word.
    falls: dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class PaperScores:
    paper: Paper
    labels: dict[str, list[Label]]
    scores: dict[str, np.ndarray]
    notices: tuple[str, ...] = ()
    # With one, no tag passes at any threshold.
    objection: Objection | None = None
    support: Support | None = None
    # [concepts, n]: the indices of each one's areas, repeated to fill the row.
    concept_areas: np.ndarray | None = None

    def ranked(self, level: str, threshold: float, others: int = 0) -> tuple[list[Tag], list[Tag]]:
        """The tags, and that many of the next labels, each best first. Concepts lie under suggested areas."""
        scores = self.scores.get(level, np.zeros(0))
        candidates = np.arange(len(scores))
        if level == CONCEPTS and self.concept_areas is not None:
            areas = [tag.index for tag in self.tags(AREAS, threshold)]
            candidates = np.flatnonzero(np.isin(self.concept_areas, areas).any(axis=1))
        candidates = candidates[np.argsort(-scores[candidates], kind="stable")]
        if not len(candidates):
            return [], []
        chosen, fallback = decide(scores[candidates], threshold, bool(self.objection))
        count, tags = int(chosen.sum()), []
        for rank, i in enumerate(candidates[: count + others].tolist()):
            label = self.labels[level][i]
            tags.append(
                Tag(label.id, label.name, round(float(scores[i]), 4), bool(fallback and rank == 0), i)
            )
        return tags[:count], tags[count:]

    def tags(self, level: str, threshold: float) -> list[Tag]:
        return self.ranked(level, threshold)[0]

    def record(self, threshold: float) -> dict[str, Any]:
        tags = {level: [tag.record() for tag in self.tags(level, threshold)] for level in LEVELS}
        tags[CONCEPTS] = [
            tag.record()
            | {AREAS: [self.labels[AREAS][i].id for i in self.labels[CONCEPTS][tag.index].parents]}
            for tag in self.tags(CONCEPTS, threshold)
        ]
        return {"id": self.paper.id, **tags, "out_of_scope": self.objection, "notices": self.all_notices}

    def rows(self, threshold: float, with_concepts: bool) -> list[list[object]]:
        """One for each tag, under TABLE_HEADER."""
        return [
            [self.paper.id, level, tag.id, tag.label, tag.score, str(tag.fallback).lower()]
            for level in (TITLES if with_concepts else LEVELS)
            for tag in self.tags(level, threshold)
        ]

    def as_text(self, threshold: float) -> str:
        levels = {title: self.tags(level, threshold) for level, title in TITLES.items()}
        return "\n".join(f"{title}: {tag_names(tags)}" for title, tags in levels.items() if tags)

    @property
    def all_notices(self) -> list[str]:
        return [*([self.objection.sentence] if self.objection else []), *self.notices]
