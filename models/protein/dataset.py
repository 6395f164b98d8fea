"""Labelled proteins in DeepLoc's table format, with their cached embeddings and known contacts."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch

from models.cache import EmbeddingCache
from models.cards import Tier
from models.errors import InputError
from models.files import naming, read_lines
from models.protein.aggregators import AGGREGATORS, Tokens, build_aggregator
from models.protein.aggregators.fixed import FixedPooling
from models.protein.backbone import Backbone
from models.protein.labels import COMPARTMENTS
from models.protein.sampling import sample_rows
from models.protein.sequences import MAX_RESIDUES, check_sequence, clean_residues, cut_middle, kept_positions
from models.tables import read_rows

TEST_PARTITION = 0


def pooled_cache_for(tier: Tier, aggregator: str) -> str | None:
    """A large encoder's residue embeddings take 36 GB, and a fixed aggregator needs none of them."""
    fixed = issubclass(AGGREGATORS.get(aggregator, object), FixedPooling)
    return aggregator if tier == Tier.ACCURATE and fixed else None


class ProteinTable:
    def __init__(
        self,
        path: Path,
        backbone: Backbone,
        contacts: Path | None = None,
        max_residues: int = MAX_RESIDUES,
        sample: int | None = None,
        pooled_by: str | None = None,
    ) -> None:
        """With `pooled_by`, a fixed aggregator, the cache gets one vector for each protein."""
        self.backbone, self.max_residues, self.sampled = backbone, max_residues, sample is not None
        self._residue_cache = EmbeddingCache(backbone.name)
        self._cache = EmbeddingCache(backbone.name, f"{pooled_by}:") if pooled_by else self._residue_cache
        self._pooling = build_aggregator(pooled_by, backbone.size) if pooled_by else None
        columns = [name.lower() for name in ("ACC", "Partition", "Sequence", *COMPARTMENTS)]
        with naming(path):
            rows = [_parse(row, line) for line, row in read_rows(read_lines(path), columns)]
        if not rows:
            raise InputError(f"{path.name} has no proteins.")
        if sample:
            numbers, marks = np.array([row[2] for row in rows]), np.array([row[3] for row in rows])
            rows = [rows[i] for i in sample_rows(numbers, marks, sample, TEST_PARTITION)]
        self.accessions, self.sequences, partitions, truth, membrane = zip(*rows, strict=True)
        self.partitions, self.truth = np.array(partitions), np.array(truth)
        # NaN where the table doesn't say.
        self.membrane = np.array(membrane)
        self._edges = self._read_edges(contacts) if contacts else {}
        self.has_contacts = np.isin(np.arange(len(rows)), list(self._edges))

    def rows(self, partitions: Iterable[int]) -> np.ndarray:
        return np.flatnonzero(np.isin(self.partitions, list(partitions)))

    def kept(self, row: int) -> np.ndarray:
        return kept_positions(len(self.sequences[row]), self.max_residues)

    def read_part(self, row: int) -> str:
        return cut_middle(self.sequences[row], self.max_residues)

    def encode(self, rows: np.ndarray) -> None:
        self._cache.fill([self.read_part(row) for row in rows], self._embed)

    def embedding(self, row: int) -> np.ndarray:
        return self._cache[self.read_part(row)]

    def tokens(
        self, row: int, contacts: np.ndarray | None = None, sample: np.ndarray | None = None
    ) -> Tokens:
        """An encoded protein, or the residues of it at the indices `sample`."""
        embedding = self.embedding(row)
        residues, positions = embedding[1:-1], self.kept(row)
        if sample is not None:
            residues, positions = residues[sample], positions[sample]
            contacts = None if contacts is None else contacts[sample][:, sample]
        return Tokens.from_arrays(embedding[0], residues, positions, contacts, self.backbone.device)

    def _embed(self, sequence: str) -> np.ndarray:
        cached = sequence in self._residue_cache
        embedding = self._residue_cache[sequence] if cached else self.backbone.embed(sequence)
        if self._pooling is None:
            return embedding
        # As a protein of one residue, which a fixed aggregator pools to that same vector.
        whole = torch.from_numpy(embedding).float()
        vector = self._pooling.pool(Tokens(whole[0], whole[1:-1], torch.arange(len(sequence)))).vector
        return np.stack([embedding[0], vector.numpy(), embedding[-1]])

    def contacts(self, row: int) -> np.ndarray | None:
        """The known contact map over the residues that ESM-2 reads."""
        if row not in self._edges:
            return None
        first, offset = self._edges[row]
        contacts = np.eye(len(self.sequences[row]), dtype=bool)
        contacts[first, first + offset] = contacts[first + offset, first] = True
        kept = self.kept(row)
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


def _parse(row: dict[str, str] | InputError, line: int) -> tuple[str, str, int, list[bool], float]:
    try:
        if isinstance(row, InputError):
            raise row
        sequence, _ = clean_residues(row["sequence"])
        check_sequence(sequence)
        marks = [float(row[name.lower()].replace(",", ".")) for name in COMPARTMENTS]
        if not set(marks) <= {0, 1}:
            raise InputError("each compartment must be 0 or 1.")
        membrane = {"0": 0.0, "1": 1.0}.get(row.get("membrane", "")[:1], np.nan)
        return row["acc"], sequence, int(row["partition"]), [mark == 1 for mark in marks], membrane
    except ValueError as error:
        raise InputError(f"line {line}: {error}") from error
