"""Bounded reading and atomic writing."""

import csv
import gzip
import hashlib
import io
import os
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.limits import MEGABYTE, WHOLE_FILE_MEGABYTES, check_lines

ASSETS = Path(__file__).resolve().parent.parent / "assets"
NOT_UTF8 = "is not UTF-8 text. Save it as plain text in UTF-8."


def inner_name(path: Path) -> Path:
    """The name without any .gz."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def read_bytes(path: Path, max_megabytes: int = WHOLE_FILE_MEGABYTES) -> bytes:
    """The file, unpacked if it ends in .gz. The limit counts unpacked bytes."""
    with _opened(path) as stream:
        data = stream.read(max_megabytes * MEGABYTE + 1)
    if len(data) > max_megabytes * MEGABYTE:
        raise InputError(f"{path.name} is over the limit of {max_megabytes} MB.")
    return data


def read_text(path: Path, max_megabytes: int = WHOLE_FILE_MEGABYTES) -> str:
    return decode(read_bytes(path, max_megabytes), path.name)


def decode(data: bytes, name: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise InputError(f"{name} {NOT_UTF8}") from error


def read_lines(path: Path, max_megabytes: int | None = None) -> Iterator[str]:
    """A stray byte spoils only its own record: see `has_stray_bytes`."""
    longest = WHOLE_FILE_MEGABYTES * MEGABYTE
    with _bounded(path, max_megabytes) if max_megabytes else _opened(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: text.readline(longest), ""), start=1):
            if "\0" in line:
                raise InputError(f"Line {number} holds binary data, so the file {NOT_UTF8}")
            if len(line) == longest:
                raise InputError(f"Line {number} is over the limit of {WHOLE_FILE_MEGABYTES} MB.")
            yield line


def has_stray_bytes(text: str) -> bool:
    return not text.isascii() and bool(re.search("[\ud800-\udfff]", text))


def join_lines(lines: Iterable[str]) -> str:
    """For formats that can't be streamed."""
    text = io.StringIO()
    for line in lines:
        if text.write(line) and text.tell() > WHOLE_FILE_MEGABYTES * MEGABYTE:
            raise InputError(f"A file of this format is read whole, up to {WHOLE_FILE_MEGABYTES} MB.")
    return text.getvalue()


def _bounded(path: Path, max_megabytes: int) -> io.BytesIO:
    data = read_bytes(path, max_megabytes)
    check_lines(max(data.count(b"\n"), data.count(b"\r")))
    return io.BytesIO(data)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with (open if inner_name(path) == path else gzip.open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path.name} can't be read: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file's name before any error that lacks it."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(path.name):
            raise
        raise InputError(f"{path.name}: {error}") from error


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


def file_checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text cell runs as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    cell = re.sub(r"[\r\n]+", " ", cell)
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell
