"""Known signals, and the proteins that are known to have none."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from models.errors import InputError
from models.files import naming, read_lines
from models.protein.dataset import ProteinTable
from models.protein.labels import COMPARTMENTS
from models.protein.signals.kinds import DESTINATIONS, KINDS, LONGEST_PEPTIDE, PEPTIDES
from models.tables import read_rows

# DeepLoc marks a fixed 78 residues; the attachment signal itself is about the last 25.
_GPI_SIGNAL = 25


class Annotations:
    def __init__(self, path: Path, table: ProteinTable) -> None:
        self.table = table
        rows = {accession: row for row, accession in enumerate(table.accessions)}
        # By row, then by kind: slices of the full sequence.
        self.spans: dict[int, dict[str, list[tuple[int, int]]]] = {}
        with naming(path):
            for line, cells in read_rows(read_lines(path), ["accession", "signal", "start", "end"]):
                accession, kind, start, stop = _parse(cells, line)
                if (row := rows.get(accession)) is None:
                    continue
                if stop > len(table.sequences[row]):
                    raise InputError(f"line {line}: the signal ends beyond the sequence of {accession}.")
                start = max(start, stop - _GPI_SIGNAL) if kind == "GPI" else start
                self.spans.setdefault(row, defaultdict(list))[kind].append((start, stop))
        if not self.spans:
            raise InputError(f"{path.name} names no protein of the table.")

    def peptides(self, rows: np.ndarray) -> dict[int, int]:
        """The length of each known signal or transit peptide."""
        spans = {row: self.spans.get(row, {}) for row in rows.tolist()}
        return {row: own[kind][0][1] for row, own in spans.items() for kind in PEPTIDES if kind in own}

    def cytoplasmic(self, rows: np.ndarray) -> np.ndarray:
        """Those that are only in the cytoplasm, in no membrane and with no listed signal."""
        truth = self.table.truth[rows]
        only = truth[:, COMPARTMENTS.index("Cytoplasm")] & (truth.sum(axis=1) == 1)
        return rows[only & (self.table.membrane[rows] != 1) & ~np.isin(rows, list(self.spans))]

    def targets(self, row: int) -> np.ndarray:
        """[kept residues, kinds]: 1 in a signal, 0 outside, NaN where nobody knows."""
        spans, kept = self.spans.get(row, {}), self.table.kept(row)
        targets = np.full((len(kept), len(KINDS)), np.nan, np.float32)
        for column, kind in zip(targets.T, KINDS, strict=True):
            if kind in spans or self._lacks(row, kind):
                column[:] = 0
            elif kind in PEPTIDES:
                column[kept >= LONGEST_PEPTIDE] = 0
            elif kind == "GPI":
                column[: -2 * _GPI_SIGNAL] = 0
            for start, stop in spans.get(kind, ()):
                column[(kept >= start) & (kept < stop)] = 1
                if kind == "TM":  # Later segments are not listed.
                    column[kept >= stop + 5] = np.nan
        return targets

    def _lacks(self, row: int, kind: str) -> bool:
        """The file lists no negatives. A protein that is in none of a signal's destinations counts as one."""
        if spans := self.spans.get(row):
            # Every GPI-anchored protein has a signal peptide, listed or not.
            return not (kind == "SP" and "GPI" in spans) and not (
                kind == "TM" and self.table.membrane[row] == 1
            )
        if kind == "TM":
            return bool(self.table.membrane[row] == 0)
        return not any(self.table.truth[row, COMPARTMENTS.index(name)] for name in DESTINATIONS[kind])


def _parse(cells: dict[str, str] | InputError, line: int) -> tuple[str, str, int, int]:
    try:
        if isinstance(cells, InputError):
            raise cells
        kind, start, stop = cells["signal"].upper(), int(cells["start"]) - 1, int(cells["end"])
        if kind not in KINDS or not 0 <= start < stop:
            raise InputError(f"give one of {', '.join(KINDS)}, with positions that count from 1.")
    except ValueError as error:
        raise InputError(f"line {line}: {error}") from error
    return cells["accession"], kind, start, stop
