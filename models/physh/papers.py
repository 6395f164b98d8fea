"""Papers from the page, or from JSON, JSON Lines and spreadsheet files."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from models.errors import InputError, Reading
from models.tables import read_rows

MAX_CHARACTERS = 20_000
MIN_WORDS = 2


@dataclass(frozen=True)
class Paper:
    id: str | int
    title: str
    abstract: str

    @property
    def text(self) -> str:
        return f"{self.title} [SEP] {self.abstract}"


def make_paper(title: object, abstract: object, id: str | int = 1) -> Paper:
    title, abstract = ("" if part is None else part for part in (title, abstract))
    if not isinstance(title, str) or not isinstance(abstract, str):
        raise InputError("The title and the abstract must be text.")
    if (length := len(title) + len(abstract)) > MAX_CHARACTERS:
        raise InputError(
            f"The title and abstract have {length:,} characters; the limit is {MAX_CHARACTERS:,}."
        )
    if re.search("[\ud800-\udfff]", f"{id}{title}{abstract}"):
        raise InputError("The text holds half of a Unicode character.")
    if len(re.findall(r"[^\W\d_]{2,}", f"{title} {abstract}")) < MIN_WORDS:
        raise InputError(f"Give a title, an abstract or both, with at least {MIN_WORDS} words.")
    return Paper(id, " ".join(title.split()), " ".join(abstract.split()))


def read_papers(text: str) -> Reading[Paper]:
    reading: Reading[Paper] = Reading()
    for number, (place, record) in enumerate(read_records(text), start=1):
        try:
            reading.records.append(paper_from_record(record, number))
        except InputError as error:
            named = f" ({record['id']})" if record and record.get("id") else ""
            reading.refusals.append(f"{place}{named}: {error}")
    return reading


def paper_from_record(record: dict[str, Any] | None, number: int) -> Paper:
    if record is None:
        raise InputError("This is not one whole JSON object. Look for a stray comma, quote or comment.")
    if "abstract" not in record or "title" not in record:
        raise InputError("A record needs the fields title and abstract; one of them may be empty.")
    given = record.get("id")
    name = number if given in (None, "") else given if isinstance(given, int) else str(given)
    return make_paper(record["title"], record["abstract"], name)


def read_records(text: str) -> Iterator[tuple[str, dict[str, Any] | None]]:
    """Each record's place in the file and its fields under lower-case names, or None if it is malformed."""
    if not text.strip():
        raise InputError("There are no papers in the input.")
    whole = _parse_json(text)
    if isinstance(whole, list | dict):
        for number, value in enumerate(whole if isinstance(whole, list) else [whole], start=1):
            yield f"Record {number}", _fields(value)
    elif re.match(r'\s*\[\s*\{\s*"', text):
        raise InputError("The JSON list is malformed or cut short.")
    elif re.search(r'^[ \t]*\{\s*"[^"]+"\s*:', text, re.MULTILINE):
        # Not splitlines(): JSON strings may hold Unicode line separators.
        for number, line in enumerate(text.split("\n"), start=1):
            if line.strip():
                yield f"Line {number}", _fields(_parse_json(line.strip("\ufeff").rstrip(", ")))
    else:
        for number, row in read_rows(text, ["title", "abstract"]):
            yield f"Line {number}", row


def _parse_json(text: str) -> object:
    try:
        # arXiv ids look like numbers, and 2101.10000 must keep its zeros.
        return json.loads(text, strict=False, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _fields(value: object) -> dict[str, Any] | None:
    return {key.strip().lower(): item for key, item in value.items()} if isinstance(value, dict) else None
