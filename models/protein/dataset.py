"""Labelled proteins in DeepLoc's table format, with their cached embeddings and known contacts."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from models.cache import EmbeddingCache
from models.errors import InputError
from models.files import read_text
from models.protein.aggregators import Tokens
from models.protein.backbone import Backbone
from models.protein.labels import COMPARTMENTS
from models.protein.sequences import check_sequence, clean_residues, cut_middle, kept_positions
from models.tables import read_rows

TEST_PARTITION = 0


class ProteinTable:
    def __init__(self, path: Path, backbone: Backbone, contacts: Path | None = None) -> None:
        self.backbone = backbone
        self._cache = EmbeddingCache(backbone.name)
        columns = [name.lower() for name in ("ACC", "Partition", "Sequence", *COMPARTMENTS)]
        rows = [_parse(row, f"{path.name}, line {line}") for line, row in read_rows(read_text(path), columns)]
        if not rows:
            raise InputError(f"{path.name} has no proteins.")
        self.accessions, self.sequences, partitions, truth = zip(*rows, strict=True)
        self.partitions, self.truth = np.array(partitions), np.array(truth)
        self._edges = self._read_edges(contacts) if contacts else {}
        self.has_contacts = np.isin(np.arange(len(rows)), list(self._edges))

    def rows(self, partitions: Iterable[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.partitions, list(partitions)))

    def encode(self, rows: np.ndarray) -> None:
        self._cache.fill([cut_middle(self.sequences[row]) for row in rows], self.backbone.embed)

    def tokens(
        self, row: int, contacts: np.ndarray | None = None, sample: np.ndarray | None = None
    ) -> Tokens:
        """An encoded protein, or the residues of it at the indices `sample`."""
        embedding = self._cache[cut_middle(self.sequences[row])]
        residues, positions = embedding[1:-1], kept_positions(len(self.sequences[row]))
        if sample is not None:
            residues, positions = residues[sample], positions[sample]
            contacts = None if contacts is None else contacts[sample][:, sample]
        return Tokens.from_arrays(embedding[0], residues, positions, contacts, self.backbone.device)

    def contacts(self, row: int) -> np.ndarray | None:
        """The known contact map over the residues that ESM-2 reads."""
        if row not in self._edges:
            return None
        first, offset = self._edges[row]
        contacts = np.eye(len(self.sequences[row]), dtype=bool)
        contacts[first, first + offset] = contacts[first + offset, first] = True
        kept = kept_positions(len(contacts))
        return contacts[kept][:, kept]

    def _read_edges(self, path: Path) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        try:
            with np.load(path) as stored:
                starts, first, offset = stored["edge_ptr"], stored["edge_i"], stored["edge_offset"]
                keys = zip(stored["accession"], stored["length"], strict=True)
        except (OSError, ValueError, KeyError, BadZipFile) as error:
            raise InputError(f"{path.name} is not a contacts file: {error}") from error
        spans = {key: slice(starts[k], starts[k + 1]) for k, key in enumerate(keys)}
        return {
            row: (first[spans[key]], offset[spans[key]])
            for row, key in enumerate(zip(self.accessions, map(len, self.sequences), strict=True))
            if key in spans
        }


def _parse(row: dict[str, str], place: str) -> tuple[str, str, int, list[bool]]:
    try:
        sequence, _ = clean_residues(row["sequence"])
        check_sequence(sequence)
        marks = [float(row[name.lower()].replace(",", ".")) for name in COMPARTMENTS]
        if not set(marks) <= {0, 1}:
            raise InputError("each compartment must be 0 or 1.")
        return row["acc"], sequence, int(row["partition"]), [mark == 1 for mark in marks]
    except ValueError as error:
        raise InputError(f"{place}: {error}") from error
