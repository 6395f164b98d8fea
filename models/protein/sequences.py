"""Sequences as people paste and save them, and the cut that fits one into ESM-2."""

import re

import numpy as np

from models.errors import InputError, Reading
from models.protein.records import Protein

MIN_RESIDUES = 10
MAX_RESIDUES = 1022  # ESM-2 was trained on crops of 1,024 tokens.
MAX_SEQUENCE_LENGTH = 40_000  # Titin, the longest, has about 35,000.

_WIDEST_WRAP = 130
_THREE_LETTER_CODES = re.compile(
    "(ALA|ARG|ASN|ASP|CYS|GLN|GLU|GLY|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL)+"
)
_POSITION_NUMBER = re.compile(r"(?<!\S)\d+(?!\S)")
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d\u2060\u00ad]")


def kept_positions(length: int) -> np.ndarray:
    """The residues that ESM-2 reads. Targeting signals sit at both ends, so the middle goes."""
    if length <= MAX_RESIDUES:
        return np.arange(length)
    half = MAX_RESIDUES // 2
    return np.r_[:half, length - half : length]


def cut_middle(sequence: str) -> str:
    half = MAX_RESIDUES // 2
    return sequence if len(sequence) <= MAX_RESIDUES else sequence[:half] + sequence[-half:]


def read_sequences(text: str, default_id: str = "sequence", limit: int | None = None) -> Reading[Protein]:
    """FASTA, or one bare sequence."""
    lines = [line.strip() for line in _INVISIBLE.sub("", text).splitlines()]
    preamble: list[str] = []
    entries: list[tuple[str, list[str]]] = []
    for line in lines:
        if line.startswith(">"):
            entries.append((next(iter(line[1:].split()), f"{default_id}_{len(entries) + 1}"), []))
        elif line and not line.startswith((";", "#")) and line not in ("ORIGIN", "//"):
            (entries[-1][1] if entries else preamble).append(line)

    if limit and len(entries) > limit:
        raise InputError(
            f"There are {len(entries):,} sequences, and the limit here is {limit}. "
            "The command line takes any number."
        )
    reading: Reading[Protein] = Reading()
    if not entries:
        _check_single_sequence(preamble)
        entries = [(default_id, preamble)]
    elif any(re.fullmatch(r"[A-Z*]{10,}|[a-z*]{20,}", word) for line in preamble for word in line.split()):
        reading.refusals.append(
            "The text above the first '>' line looks like a sequence. Give it a '>' line."
        )
    for name, body in entries:
        try:
            reading.records.append(_protein(name, body))
        except InputError as error:
            reading.refusals.append(f"{name}: {error}")
    return reading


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
    for line in lines:
        if _looks_like_words(line):
            raise InputError(f"{line[:40]!r} looks like words, not one-letter amino-acid codes.")
    sequence, notices = clean_residues(" ".join(lines))
    check_sequence(sequence)
    if sum(map(sequence.count, "ACGTUN")) >= 0.95 * len(sequence):
        raise InputError("this looks like DNA or RNA. Translate it to protein first.")
    if _THREE_LETTER_CODES.fullmatch(sequence):
        raise InputError("these are three-letter codes. Give one letter for each residue.")
    return Protein(name, sequence, tuple(notices))


def _looks_like_words(line: str) -> bool:
    """Every letter is an amino-acid code, so only spacing tells prose from blocks of residues."""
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
