"""Placing a chain's coordinates on its full sequence, whose ends a crystal often lacks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import gemmi
import numpy as np

from models.errors import InputError, Reading
from models.protein.records import Protein
from models.protein.sequences import MAX_SEQUENCE_LENGTH, check_sequence
from models.protein.structures import Chain

_MIN_IDENTITY = 0.9
_MIN_COVERAGE = 0.5  # Constructs carry tags and fusion partners.
_MAX_ALIGNMENT_CELLS = 300_000_000
_MAX_BONDED_DISTANCE = 4.3  # Å between neighbouring Cα atoms
_GAP_OPENING = -10
_SMALL_DOMAIN = 60


class Placement(NamedTuple):
    chain_index: tuple[int, ...]
    identical: int
    different: int


def place(chain: Chain, sequence: str) -> Placement | None:
    """Which residue of the chain lies at each position, or None if this is another protein."""
    resolved = chain.resolved_sequence
    if resolved == sequence:
        return Placement(tuple(range(len(sequence))), len(sequence), 0)
    if len(resolved) * len(sequence) > _MAX_ALIGNMENT_CELLS:
        raise InputError("the chain and its sequence are too long to align.")
    scoring = gemmi.AlignmentScoring()
    scoring.match, scoring.mismatch, scoring.gapo, scoring.gape = 2, -4, _GAP_OPENING, -1
    # Residues go missing where the backbone is broken, so a gap opens there for nothing.
    broken = np.linalg.norm(np.diff(chain.alpha_carbons, axis=0), axis=1) > _MAX_BONDED_DISTANCE
    openings = [0, *np.where(broken, 0, _GAP_OPENING).tolist(), 0]
    alignment = gemmi.align_string_sequences(list(sequence), list(resolved), openings, scoring)

    index: list[int] = []
    residue = 0
    for digits, operation in re.findall(r"(\d+)([MID])", alignment.cigar_str()):
        count = int(digits)
        if operation != "D":
            index += range(residue, residue + count) if operation == "M" else [-1] * count
        if operation != "I":
            residue += count
    pairs = [(letter, resolved[i]) for letter, i in zip(sequence, index, strict=True) if i >= 0]
    identical = sum(ours == theirs for ours, theirs in pairs)
    different = sum(ours != theirs and "X" not in (ours, theirs) for ours, theirs in pairs)
    covered = identical >= _MIN_COVERAGE * min(len(resolved.replace("X", "")), len(sequence))
    if not covered or identical < _MIN_IDENTITY * (identical + different):
        return None
    return Placement(tuple(index), identical, different)


def chain_proteins(stem: str, chains: Sequence[Chain], given: Sequence[Protein] = ()) -> Reading[Protein]:
    """A protein for each chain, on the given sequence that it matches best, else on the file's own."""
    reading: Reading[Protein] = Reading()
    for chain in chains:
        name = f"{stem}_{chain.name}"
        try:
            if len(chain.resolved_sequence) > MAX_SEQUENCE_LENGTH:
                check_sequence(chain.resolved_sequence)
            reading.records.append(_on_given_sequence(name, chain, given) or _on_own_sequence(name, chain))
        except InputError as error:
            reading.refusals.append(f"{name}: {error}")
    if given and reading.records and not any(protein.sequence_given for protein in reading.records):
        raise InputError(
            f"The sequence given beside {stem} matches none of its chains. "
            "Give that protein's full sequence, or leave the sequence out."
        )
    return reading


def _on_given_sequence(name: str, chain: Chain, given: Sequence[Protein]) -> Protein | None:
    matches = [(placement, full) for full in given if (placement := place(chain, full.sequence))]
    if not matches:
        return None
    placement, full = max(matches, key=lambda match: match[0].identical)
    notices = (*full.notices, _source_notice("the sequence given beside the structure", placement))
    return Protein(name, full.sequence, notices, chain, placement.chain_index, sequence_given=True)


def _on_own_sequence(name: str, chain: Chain) -> Protein:
    sequence, source = chain.declared_sequence, "the sequence that the file declares"
    placement = place(chain, sequence) if sequence else None
    # A declared sequence that lacks resolved residues is not the full one.
    if placement is None or len(sequence) < len(chain.resolved_sequence):
        sequence, source = chain.resolved_sequence, "the resolved residues alone"
        placement = Placement(tuple(range(len(sequence))), len(sequence), 0)
    check_sequence(sequence)
    notices = [_source_notice(source, placement)]
    if sign := _fragment_sign(chain, sequence):
        notices.append(
            f"This chain looks like a fragment: {sign}. Targeting signals lie at the ends, "
            "so give the full sequence beside the structure."
        )
    return Protein(name, sequence, tuple(notices), chain, placement.chain_index)


def _source_notice(source: str, placement: Placement) -> str:
    placed = placement.chain_index
    differences = f", and the structure differs at {placement.different}" if placement.different else ""
    count = f"{len(placed) - placed.count(-1):,} of {len(placed):,}"
    return f"Predicted from {source}: {count} residues have coordinates{differences}."


def _fragment_sign(chain: Chain, sequence: str) -> str | None:
    # Many whole proteins lose their first methionine, and so start at residue 2.
    if chain.uniprot_start and chain.uniprot_start > 2:
        return f"it starts at residue {chain.uniprot_start} of its UniProt entry"
    if not sequence.startswith("M") and chain.uniprot_start != 2:
        return "it does not start with methionine"
    if not chain.declared_sequence and (first := chain.residues[0].seqid.num or 0) > 1:
        return f"its numbering starts at {first}"
    if "HHHHHH" in sequence[:30] + sequence[-30:]:
        return "it carries a His tag, as an engineered construct does"
    if len(sequence) < _SMALL_DOMAIN:
        return f"it has only {len(sequence)} residues"
    return None
