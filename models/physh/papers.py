"""Papers, from the page or from a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.files import NOT_UTF8, has_stray_bytes, naming
from models.limits import PAGE_MEGABYTES, PAGE_PAPERS, at_most
from models.physh.formats import Entry, file_entries
from models.physh.text import plain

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
    if has_stray_bytes(f"{id}{title}{abstract}"):
        raise InputError(f"Part of it {NOT_UTF8}")
    paper = Paper(id, plain(title), plain(abstract))
    # Chinese and Japanese have no spaces: they go on, to be told that they are not English.
    if len(re.findall(r"[\u3040-\u9fff]|[^\W\d_]{2,}", f"{paper.title} {paper.abstract}")) < MIN_WORDS:
        raise InputError(f"Give a title, an abstract or both, with at least {MIN_WORDS} words.")
    return paper


def stream_papers(path: Path, on_page: bool = False) -> Iterator[Paper | InputError]:
    with naming(path):
        entries = file_entries(path, PAGE_MEGABYTES if on_page else None)
        yield from papers_in(at_most(entries, PAGE_PAPERS if on_page else None, "papers"))


def papers_in(entries: Iterable[Entry]) -> Iterator[Paper | InputError]:
    for number, (place, fields) in enumerate(entries, start=1):
        if isinstance(fields, InputError):
            yield InputError(f"{place}: {fields}")
            continue
        try:
            yield paper_from_fields(fields, number)
        except InputError as error:
            named = (
                f" ({str(fields['id'])[:80].encode(errors='replace').decode()})" if fields.get("id") else ""
            )
            yield InputError(f"{place}{named}: {error}")


def paper_from_fields(fields: dict[str, Any], number: int) -> Paper:
    if "abstract" not in fields and "title" not in fields:
        raise InputError("A record needs a field named title or abstract.")
    given = fields.get("id")
    name = number if given in (None, "") else given if isinstance(given, int) else str(given)
    # APS Harvest wraps each text in an object.
    parts = (fields.get(key) for key in ("title", "abstract"))
    title, abstract = (part.get("value", part) if isinstance(part, dict) else part for part in parts)
    return make_paper(title, abstract, name)
