"""Substitutions and deletions, as biologists write them."""

import re

from models.errors import InputError
from models.protein.records import Protein
from models.protein.sequences import check_sequence

MAX_CHARACTERS = 500

_CHANGE = re.compile(
    r"(?:DEL|Δ)\s*([A-Z]?)(\d+)(?:\s*[-–_]\s*([A-Z]?)(\d+))?|([A-Z])(\d+)([ACDEFGHIKLMNPQRSTVWY*])(?![A-Z\d])"
)


def mutate(protein: Protein, changes: str) -> Protein:
    """Apply changes such as "K12A, del 1-25". Positions are those of the unchanged sequence, from 1."""
    text, original = changes.upper().replace("∆", "Δ"), protein.sequence
    if len(text) > MAX_CHARACTERS or not _CHANGE.search(text) or _CHANGE.sub("", text).strip(" ,;/+"):
        raise InputError("Write a change as K12A, R90* or del 1-25, with commas between several.")

    def index(letter: str, number: str) -> int:
        if not 1 <= int(number) <= len(original):
            raise InputError(f"There is no residue {number}: the sequence has {len(original):,}.")
        if letter and letter != (found := original[int(number) - 1]):
            raise InputError(
                f"Residue {number} is {found}, not {letter}. Count from 1 along the full sequence."
            )
        return int(number) - 1

    changed: dict[int, str] = {}
    for first_letter, first, last_letter, last, old, position, new in _CHANGE.findall(text):
        if first:
            start, stop, new = index(first_letter, first), index(last_letter, last or first) + 1, ""
        else:
            start = index(old, position)
            stop, new = (len(original), "") if new == "*" else (start + 1, new)
        if start >= stop:
            raise InputError(f"The deletion {first}-{last} ends before it starts.")
        if twice := changed.keys() & range(start, stop):
            raise InputError(f"Residue {min(twice) + 1} is changed twice.")
        changed |= dict.fromkeys(range(start, stop), new)
    sequence = "".join(changed.get(i, letter) for i, letter in enumerate(original))
    try:
        check_sequence(sequence)
    except InputError as error:
        raise InputError(f"What is left is {error}") from error
    return Protein(" ".join(changes.split()), sequence)
