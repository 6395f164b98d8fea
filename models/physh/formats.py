"""The records in a file of papers: JSON, JSON Lines, BibTeX, delimited text or a workbook."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.files import inner_name, join_lines, read_bytes, read_lines
from models.limits import WHOLE_FILE_MEGABYTES
from models.tables import read_rows, read_workbook

# A place in the file, and the fields there under lower-case names or the reason why they can't be read.
Entry = tuple[str, dict[str, Any] | InputError]

_COLUMNS = ("title", "abstract")
_BIBTEX_START = re.compile(r"\s*@(\w+)\s*[{(]")
_JSON_LINE = re.compile(r'[ \t]*\{\s*"[^"]+"\s*:')
# With any fence or comment above it, so that the refusal names the cause.
_JSON_DOCUMENT = re.compile(r"(?:(?:```|//|#).*\n)*\s*(?:\[\s*[{\]]|\{\s*\n)")
_MALFORMED = "This is not one whole JSON object. Look for a stray comma, quote or comment."

# It logs the text of a broken entry, which may be unpublished work.
logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)


def file_entries(path: Path, max_megabytes: int | None = None) -> Iterator[Entry]:
    if inner_name(path).suffix.lower() != ".xlsx":
        return text_entries(read_lines(path, max_megabytes))
    limit = max_megabytes or WHOLE_FILE_MEGABYTES
    rows = read_workbook(read_bytes(path, limit), limit, _COLUMNS, needed=1)
    return ((f"Row {number}", row) for number, row in rows)


def text_entries(lines: Iterable[str]) -> Iterator[Entry]:
    """The first lines decide the format. All but one JSON document are streamed."""
    lines = iter(lines)
    top = list(islice(lines, 200))
    start, lines = "".join(line[:200] for line in top).lstrip(), chain(top, lines)
    if not start:
        raise InputError("There are no papers in the input.")
    if _JSON_DOCUMENT.match(start) or _is_one_wrapped_object(top):
        yield from _json_document(join_lines(lines))
    elif any(map(_JSON_LINE.match, top)):
        for number, line in enumerate(lines, start=1):
            if line.strip():
                yield from _json_entries(f"Line {number}", _parse_json(line.strip("\ufeff, \n")))
    elif any(map(_BIBTEX_START.match, top)):
        yield from _bibtex(lines)
    else:
        yield from ((f"Line {number}", row) for number, row in read_rows(lines, _COLUMNS, needed=1))


def _is_one_wrapped_object(top: list[str]) -> bool:
    return top[0].startswith("{") and _parse_json(top[0]) is None and _parse_json("".join(top)) is not None


def _json_document(text: str) -> Iterator[Entry]:
    if (whole := _parse_json(text)) is None:
        raise InputError("The JSON is malformed or cut short. Look for a stray comma, quote or comment.")
    return _json_entries("Record", whole if isinstance(whole, list) else [whole], numbered=True)


def _json_entries(place: str, value: object, numbered: bool = False) -> Iterator[Entry]:
    if numbered and isinstance(value, list):
        for number, item in enumerate(value, start=1):
            yield from _json_entries(f"{place} {number}", item)
    elif not isinstance(value, dict):
        yield place, InputError(_MALFORMED)
    elif isinstance(articles := value.get("data"), list | dict) and "title" not in value:  # APS Harvest
        listed = articles if isinstance(articles, list) else [articles]
        yield from _json_entries(f"{place}, article", listed, numbered=True)
    else:
        yield place, {key.strip().lower(): item for key, item in value.items()}


def _parse_json(text: str) -> object:
    try:
        # arXiv ids look like numbers, and 2101.10000 must keep its zeros.
        return json.loads(text, strict=False, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _bibtex(lines: Iterable[str]) -> Iterator[Entry]:
    """Entry by entry, so that an unclosed brace costs no other."""
    import bibtexparser

    def parse(first: int, source: list[str]) -> Iterator[Entry]:
        library = bibtexparser.parse_string("".join(source))
        for entry in library.entries:
            yield (
                f"Line {first}",
                {field.key.lower(): field.value for field in entry.fields} | {"id": entry.key},
            )
        for _ in library.failed_blocks:
            yield f"Line {first}", InputError("This BibTeX entry is malformed. Check its braces and commas.")

    first = 1
    source: list[str] = []
    for number, line in enumerate(lines, start=1):
        if _BIBTEX_START.match(line):
            yield from parse(first, source)
            first, source = number, []
        source.append(line)
    yield from parse(first, source)
