"""Labelled papers, with their cached embeddings."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from models.cache import EmbeddingCache
from models.cards import Label
from models.errors import InputError
from models.files import read_text
from models.physh.encoder import TextEncoder
from models.physh.papers import paper_from_record, read_records
from models.physh.taxonomy import Taxonomy


class LabelledPapers:
    def __init__(self, path: Path, taxonomy: Taxonomy, abstract_characters: int | None = None) -> None:
        self._texts: list[str] = []
        self._headings: list[set[str]] = []
        for number, (place, record) in enumerate(read_records(read_text(path)), start=1):
            try:
                paper = paper_from_record(record, number)
                given = [*_ids(record, "disciplines", taxonomy), *_ids(record, "concepts", taxonomy)]
            except InputError as error:
                raise InputError(f"{path.name}, {place.lower()}: {error}") from error
            self._texts.append(replace(paper, abstract=paper.abstract[:abstract_characters].strip()).text)
            self._headings.append(taxonomy.with_ancestors(given))
        if len(self._texts) < 2:
            raise InputError(f"{path.name} has fewer than two papers.")

    def truth(self, labels: list[Label]) -> np.ndarray:
        return np.array([[label.id in headings for label in labels] for headings in self._headings])

    def embeddings(self, encoder: TextEncoder, prompt: str) -> Tensor:
        cache = EmbeddingCache(encoder.name, prompt)
        cache.fill(self._texts, lambda text: encoder.embed(text, prompt))
        return torch.from_numpy(np.stack([cache[text] for text in self._texts])).to(encoder.device)


def _ids(record: dict[str, object] | None, field: str, taxonomy: Taxonomy) -> list[str]:
    ids = (record or {}).get(field)
    if not isinstance(ids, list):
        raise InputError(f"{field} must be a list of PhySH UUIDs.")
    if unknown := [key for key in ids if str(key) not in taxonomy.ids]:
        raise InputError(f"{unknown[0]!r} is not in the vocabulary.")
    return ids
