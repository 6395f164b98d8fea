"""A protein as the readers hand it on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from models.protein.structures import Chain


@dataclass(frozen=True, eq=False)
class Protein:
    """Everything downstream is indexed by position in `sequence`."""

    id: str
    sequence: str
    notices: tuple[str, ...] = ()
    chain: Chain | None = None
    # For each position, the index of its residue in `chain`, or -1 where it has no coordinates.
    chain_index: tuple[int, ...] = ()
    # Whether `sequence` was given beside the structure, not read from it.
    sequence_given: bool = False

    def coordinates(self) -> np.ndarray:
        """Cα positions [length, 3], NaN where there are none."""
        coordinates = np.full((len(self.sequence), 3), np.nan)
        if self.chain:
            index = np.array(self.chain_index)
            coordinates[index >= 0] = self.chain.alpha_carbons[index[index >= 0]]
        return coordinates

    def file_numbers(self) -> list[str]:
        """The structure file's number for each position, with any insertion code; empty where it has none."""
        if not self.chain:
            return [""] * len(self.sequence)
        return [str(self.chain.residues[i].seqid) if i >= 0 else "" for i in self.chain_index]

    def along_chain(self, values: np.ndarray) -> np.ndarray:
        """Values by position, rearranged by residue of the chain; NaN for a residue outside the sequence."""
        index = np.array(self.chain_index, dtype=int)
        rearranged = np.full(len(self.chain.residues) if self.chain else 0, np.nan)
        rearranged[index[index >= 0]] = values[np.flatnonzero(index >= 0)]
        return rearranged
