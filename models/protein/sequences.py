"""Sequences as people paste and save them, and the cut that fits one into ESM-2."""

import io
import re
from collections.abc import Iterable, Iterator

import numpy as np

from models.errors import InputError, Reading, collect
from models.files import NOT_UTF8, has_stray_bytes
from models.limits import at_most
from models.protein.records import Protein

MIN_RESIDUES = 10
MAX_RESIDUES = 1022  # ESM-2 was trained on crops of 1,024 tokens.
MAX_SEQUENCE_LENGTH = 40_000  # Titin, the longest, has about 35,000.

_WIDEST_WRAP = 130
# With its numbers, spaces and gaps. Anything longer is refused unread.
_MAX_TYPED_LENGTH = 10 * MAX_SEQUENCE_LENGTH
_THREE_LETTER_CODES = re.compile(
    "(ALA|ARG|ASN|ASP|CYS|GLN|GLU|GLY|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL)+"
)
_POSITION_NUMBER = re.compile(r"(?<!\S)\d+(?!\S)")
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d\u2060\u00ad]")


def kept_positions(length: int, limit: int = MAX_RESIDUES) -> np.ndarray:
    """The residues that ESM-2 reads. Targeting signals sit at both ends, so the middle goes."""
    return np.arange(length) if length <= limit else np.r_[: limit // 2, length - limit // 2 : length]


def cut_middle(sequence: str, limit: int = MAX_RESIDUES) -> str:
    return sequence if len(sequence) <= limit else sequence[: limit // 2] + sequence[-(limit // 2) :]


def read_sequences(text: str, default_id: str = "sequence", limit: int | None = None) -> Reading[Protein]:
    """FASTA, or one bare sequence."""
    return collect(stream_sequences(io.StringIO(text, newline=None), default_id, limit))


def stream_sequences(
    lines: Iterable[str], default_id: str, limit: int | None
) -> Iterator[Protein | InputError]:
    for entry in at_most(_entries(lines, default_id), limit, "sequences"):
        if isinstance(entry, InputError):
            yield entry
            continue
        name, body = entry
        try:
            yield _protein(name, body)
        except InputError as error:
            yield InputError(f"{name[:80].encode(errors='replace').decode()}: {error}")


def _entries(lines: Iterable[str], default_id: str) -> Iterator[tuple[str, list[str]] | InputError]:
    """Each name with its lines. Text before the first name is the sequence, if there is no other."""
    name, count, size = None, 0, 0
    body: list[str] = []
    for line in lines:
        line = (line if line.isascii() else _INVISIBLE.sub("", line)).strip()
        if line.startswith(">"):
            if name is not None:
                yield name, body
            elif any(
                re.fullmatch(r"[A-Z*]{10,}|[a-z*]{20,}", word) for text in body for word in text.split()
            ):
                yield InputError(
                    "The text above the first '>' line looks like a sequence. Give it a '>' line."
                )
            count += 1
            name, body, size = next(iter(line[1:].split(maxsplit=1)), f"{default_id}_{count}"), [], 0
        elif line and size <= _MAX_TYPED_LENGTH and line[0] not in ";#" and line not in ("ORIGIN", "//"):
            body.append(line[: _MAX_TYPED_LENGTH + 1])
            size += len(line)
    if name is None and size <= _MAX_TYPED_LENGTH:
        _check_single_sequence(body)
    yield name or default_id, body


def clean_residues(text: str) -> tuple[str, list[str]]:
    """Upper-case letters that are each one ESM-2 token, and notices of what was changed."""
    letters = "".join(_POSITION_NUMBER.sub("", text).split())
    notices = []
    if gaps := letters.count("-") + letters.rstrip(".").count("."):
        notices.append(f"Alignment gaps were removed ({gaps}).")
    letters = letters.replace("-", "").replace(".", "").rstrip("*")
    if stray := re.search("[^A-Za-z]", letters):
        cause = "a stop codon inside the sequence" if stray[0] == "*" else "not an amino-acid letter"
        raise InputError(f"{stray[0]!r} at position {stray.start() + 1} is {cause}.")
    letters = letters.upper()
    if "J" in letters:
        notices.append("J (leucine or isoleucine) was read as X, which ESM-2 knows.")
    return letters.replace("J", "X"), notices


def check_sequence(sequence: str) -> None:
    length = len(sequence)
    if length < MIN_RESIDUES:
        raise InputError(f"too short, with {length} residues; at least {MIN_RESIDUES} are needed.")
    if length > MAX_SEQUENCE_LENGTH:
        raise InputError(f"{length:,} residues are over the limit of {MAX_SEQUENCE_LENGTH:,}.")
    if sequence.count("X") > length / 2:
        raise InputError("most of its residues are unknown (X).")


def _protein(name: str, lines: list[str]) -> Protein:
    if sum(map(len, lines)) > _MAX_TYPED_LENGTH:
        raise InputError(f"it is far over the limit of {MAX_SEQUENCE_LENGTH:,} residues.")
    if has_stray_bytes(name + "".join(lines)):
        raise InputError(f"part of it {NOT_UTF8}")
    for number, line in enumerate(lines, start=1):
        if _looks_like_words(line):
            raise InputError(
                f"its line {number}, {line[:40]!r}, looks like words, not one-letter amino-acid codes."
            )
    sequence, notices = clean_residues(" ".join(lines))
    check_sequence(sequence)
    if sum(map(sequence.count, "ACGTUN")) >= 0.95 * len(sequence):
        raise InputError("this looks like DNA or RNA. Translate it to protein first.")
    if _THREE_LETTER_CODES.fullmatch(sequence):
        raise InputError("these are three-letter codes. Give one letter for each residue.")
    return Protein(name, sequence, tuple(notices))


def _looks_like_words(line: str) -> bool:
    """Every letter is an amino-acid code, so only spacing tells prose from blocks of residues."""
    if line.isalpha():
        return False
    blocks = _POSITION_NUMBER.sub("", line).split()
    widths = {len(block) for block in blocks[:-1]}
    return widths not in (set(), {1}, {10}) and max(map(len, blocks)) < 20


def _check_single_sequence(lines: list[str]) -> None:
    """Joining a title or a second sequence to the first would give a confident wrong answer."""
    widths = [width for line in lines if (width := sum(map(str.isalpha, line)))]
    if not widths:
        raise InputError("There is no sequence in the input.")
    if len(set(widths[:-1])) > 1 or widths[-1] > widths[0] or (len(widths) > 1 and widths[0] > _WIDEST_WRAP):
        raise InputError(
            "These lines are not one evenly wrapped sequence; they may be a title or several sequences. "
            "Put a line such as '>name' above each sequence."
        )
