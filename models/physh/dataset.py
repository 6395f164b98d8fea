"""Papers to learn from: our own layout, APS Harvest JSON and the aps-physh ground truth."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from models.cache import EmbeddingCache
from models.cards import Label
from models.errors import InputError
from models.files import naming
from models.physh.encoder import TextEncoder
from models.physh.formats import file_entries
from models.physh.papers import Paper, paper_from_fields
from models.physh.taxonomy import CONCEPTS, Taxonomy

Notify = Callable[[str], None]

# Real labels include some that the vocabulary has dropped. More than this means the wrong vocabulary.
_MAX_UNKNOWN_SHARE = 0.1
_MAX_HELD_OUT = 2000


@dataclass(frozen=True)
class Example:
    paper: Paper
    headings: frozenset[str] = frozenset()
    categories: tuple[str, ...] = ()
    # False if it was picked to cover a rare label.
    natural: bool = True


@dataclass(frozen=True)
class LabelledPapers:
    examples: list[Example]
    taxonomy: Taxonomy

    def truth(self, level: str, labels: Sequence[Label]) -> np.ndarray:
        """A concept counts for every area above it, but among concepts only for itself."""
        columns = {label.id: column for column, label in enumerate(labels)}
        truth = np.zeros((len(self.examples), len(labels)), dtype=bool)
        for row, example in zip(truth, self.examples, strict=True):
            headings = (
                example.headings if level == CONCEPTS else self.taxonomy.with_ancestors(example.headings)
            )
            row[[columns[key] for key in headings if key in columns]] = True
        return truth


@dataclass(frozen=True)
class Corpus:
    taxonomy: Taxonomy
    training: LabelledPapers
    validation: LabelledPapers
    unlabelled: list[Example]
    not_physics_to_fit: list[Example]
    not_physics_to_test: list[Example]

    @staticmethod
    def read(
        papers: Path,
        validation: Path | None,
        unlabelled: Path | None,
        not_physics: Path | None,
        taxonomy: Taxonomy,
        notify: Notify,
    ) -> "Corpus":
        training = read_labelled(papers, taxonomy, notify)
        training, held_out = (
            (training, read_labelled(validation, taxonomy, notify)) if validation else _split(training)
        )
        more, foreign = (
            [example for _, example, _ in _examples(path, notify)] if path else []
            for path in (unlabelled, not_physics)
        )
        return Corpus(taxonomy, training, held_out, more, foreign[::2], foreign[1::2])

    def labels(self, with_concepts: bool) -> dict[str, list[Label]]:
        return {
            level: [
                label.model_copy(update={"examples": count})
                for label, count in zip(
                    labels, self.training.truth(level, labels).sum(axis=0).tolist(), strict=True
                )
            ]
            for level, labels in self.taxonomy.labels.items()
            if with_concepts or level != CONCEPTS
        }


def read_labelled(path: Path, taxonomy: Taxonomy, notify: Notify) -> LabelledPapers:
    examples, unknown, bare = [], Counter[str](), 0
    for place, example, fields in _examples(path, notify):
        try:
            given = _given_labels(fields, taxonomy)
        except InputError as error:
            raise InputError(f"{path.name}, {place.lower()}: {error}") from error
        found = [(text, taxonomy.find(text, discipline)) for text, discipline in given]
        unknown.update(text for text, keys in found if not keys)
        if headings := frozenset(key for _, keys in found for key in keys):
            examples.append(replace(example, headings=headings))
        else:
            bare += 1
    if unknown:
        problem = (
            f"{unknown.total():,} labels, such as {unknown.most_common(1)[0][0]!r}, are not in the vocabulary"
        )
        if unknown.total() > _MAX_UNKNOWN_SHARE * sum(len(example.headings) for example in examples):
            raise InputError(f"{path.name}: {problem}.")
        notify(f"{path.name}: {problem}, and were left out.")
    if bare:
        notify(f"{path.name}: {bare:,} papers have no PhySH label, and were left out.")
    if len(examples) < 2:
        raise InputError(f"{path.name} has fewer than two papers with disciplines or concepts.")
    return LabelledPapers(examples, taxonomy)


def embed(texts: Sequence[str], encoder: TextEncoder, prompt: str) -> np.ndarray:
    cache = EmbeddingCache(encoder.name, prompt)
    cache.fill(texts, lambda text: encoder.embed(text, prompt))
    return np.stack([cache[text] for text in texts])


def _examples(path: Path, notify: Notify) -> Iterator[tuple[str, Example, dict[str, Any]]]:
    with naming(path):
        for number, (place, fields) in enumerate(file_entries(path), start=1):
            if isinstance(fields, InputError):
                raise InputError(f"{place}: {fields}")
            try:
                paper = paper_from_fields(fields, number)
            except InputError as error:  # Among 200,000 real titles, some have one word.
                notify(f"{path.name}, {place.lower()} was left out: {error}")
                continue
            categories = fields.get("categories") or ()
            listed = tuple(categories.split() if isinstance(categories, str) else map(str, categories))
            yield (
                place,
                Example(paper, categories=listed, natural=fields.get("sampling") != "coverage"),
                fields,
            )


def _given_labels(fields: dict[str, Any], taxonomy: Taxonomy) -> list[tuple[str, bool]]:
    """Each label's name or UUID, and whether it is a discipline."""
    if isinstance(schemes := fields.get("classificationschemes"), dict):
        fields = schemes.get("physh") or {}
    given = []
    for field in ("disciplines", "concepts"):
        if not isinstance(labels := fields.get(field) or [], list):
            raise InputError(f"{field} must be a list of PhySH names or UUIDs.")
        for label in labels:
            if isinstance(label, dict):
                # A concept can sit in two facets, and counts for an area only if it was given as one.
                facet = label.get("facet")
                if isinstance(facet, dict) and taxonomy.is_other_facet(str(facet.get("id"))):
                    continue
                label = label.get("id") or label.get("label")
            given.append((str(label), field == "disciplines"))
    return given


def _split(labelled: LabelledPapers) -> tuple[LabelledPapers, LabelledPapers]:
    examples = labelled.examples
    natural = np.random.default_rng(0).permutation(
        [i for i, example in enumerate(examples) if example.natural]
    )
    held_out = set(natural[: min(len(examples) // 10, _MAX_HELD_OUT)].tolist())
    if len(held_out) < 2:
        raise InputError("There are too few papers to hold some out. Give --validation.")
    training, validation = (
        replace(labelled, examples=[example for i, example in enumerate(examples) if (i in held_out) == side])
        for side in (False, True)
    )
    return training, validation
