"""Bounded reading and atomic writing."""

import csv
import gzip
import hashlib
import io
import os
import uuid
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from models.errors import InputError

ASSETS = Path(__file__).resolve().parent.parent / "assets"
MEGABYTE = 1_000_000


def read_text(path: Path, max_megabytes: int = 200) -> str:
    """The file's text, unpacked if it ends in .gz. The limit counts unpacked bytes."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as stream:
            data = stream.read(max_megabytes * MEGABYTE + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} can't be read: {getattr(error, 'strerror', None) or error}") from error
    if len(data) > max_megabytes * MEGABYTE:
        raise InputError(f"{path.name} is over the limit of {max_megabytes} MB.")
    return decode(data, path.name)


def decode(data: bytes, name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{name} is not UTF-8 text. Save it as plain text in UTF-8.") from error


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the whole new one, even after a kill."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(data)
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text cell runs as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [
            f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue()
