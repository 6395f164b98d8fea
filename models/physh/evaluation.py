"""Scoring a PhySH head on labelled papers."""

import numpy as np
from scipy.special import expit

from models.cards import Card, Figures, Table
from models.metrics import f1_scores, measure
from models.physh.dataset import LabelledPapers, embed
from models.physh.encoder import TextEncoder
from models.physh.scorer import Scorer
from models.physh.tags import INTERACTIVE_THRESHOLD
from models.physh.taxonomy import AREAS, CONCEPTS, LEVELS
from models.physh.words import Words
from models.thresholds import decide

_PAPERS_AT_ONCE = 500
_EXAMPLE_BANDS = {"under 50": (0, 50), "50 to 199": (50, 200), "200 or more": (200, np.inf)}


def evaluate(
    card: Card,
    scorer: Scorer,
    labelled: LabelledPapers,
    encoder: TextEncoder,
    threshold: float = INTERACTIVE_THRESHOLD,
) -> tuple[dict[str, Figures], dict[str, Table]]:
    """As served: a paper that is taken to be out of scope gets only its best guesses."""
    papers = [example.paper for example in labelled.examples]
    words, embeddings = (
        list(map(Words.of, papers)),
        embed([paper.text for paper in papers], encoder, card.prompt),
    )
    withheld = np.array([bool(scorer.objection(*both)) for both in zip(papers, words, strict=True)])
    parts = [
        scorer.logits(embeddings[start : start + _PAPERS_AT_ONCE], words[start : start + _PAPERS_AT_ONCE])
        for start in range(0, len(papers), _PAPERS_AT_ONCE)
    ]
    scores = {level: expit(np.concatenate([part[level] for part in parts])) for level in card.labels}
    truth = {level: labelled.truth(level, labels) for level, labels in card.labels.items()}
    figures = {
        level: measure(
            scores[level],
            decide(scores[level], threshold, withheld)[0],
            truth[level],
            [label.name for label in card.labels[level]],
            withheld,
        )
        for level in LEVELS
    }
    examples = np.array(
        [np.nan if label.examples is None else label.examples for label in card.labels[AREAS]]
    )
    tables = {"areas by training examples": _calibration(scores[AREAS], truth[AREAS], examples, threshold)}
    if CONCEPTS in scores and (found := concept_figures(scores[CONCEPTS], truth[CONCEPTS])):
        tables["concepts"] = {"Specific concepts": {"Papers": int(truth[CONCEPTS].any(axis=1).sum())} | found}
    return figures, tables


def level_figures(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Micro-F1 and macro-F1 at the page's threshold."""
    micro, macro = f1_scores(decide(scores, INTERACTIVE_THRESHOLD)[0], truth)
    return round(micro, 4), round(macro, 4)


def concept_figures(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Over the papers that have a specific concept."""
    if not (judged := truth.any(axis=1)).any():
        return {}
    hits = np.take_along_axis(truth[judged], np.argsort(-scores[judged], axis=1)[:, :5], axis=1)
    return {
        "Precision at 1": round(float(hits[:, 0].mean()), 4),
        "Recall at 5": round(float((hits.sum(axis=1) / truth[judged].sum(axis=1)).mean()), 4),
    }


def _calibration(scores: np.ndarray, truth: np.ndarray, examples: np.ndarray, threshold: float) -> Table:
    """Whether a score promises the same for rare and common labels."""
    table: Table = {}
    for name, (low, high) in _EXAMPLE_BANDS.items():
        if (passed := (scores >= threshold) & (low <= examples) & (examples < high)).any():
            table[name] = {
                "Suggested": int(passed.sum()),
                "Mean score": round(float(scores[passed].mean()), 4),
                "Share right": round(float(truth[passed].mean()), 4),
            }
    return table
