"""How much input is taken. docs/limits.md states the same."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from models.errors import InputError

Entry = TypeVar("Entry")

MEGABYTE = 1_000_000
PAGE_PROTEINS = 500
PAGE_PAPERS = 2000
PAGE_MEGABYTES = 50
PAGE_LINES = 2_000_000
# An API call has no progress bar and can't be cancelled.
API_PROTEINS = 25
# For what the command line can't stream: one structure, one workbook, one line.
WHOLE_FILE_MEGABYTES = 200


def check_lines(count: int) -> None:
    """Lines cost time even when they are empty."""
    if count > PAGE_LINES:
        raise InputError(f"There are more than {PAGE_LINES:,} lines, the limit here.")


def at_most(entries: Iterable[Entry], limit: int | None, noun: str) -> Iterable[Entry]:
    """Counts entries before any is looked into, so that a refusal is quick."""
    if limit is None:
        return entries
    if len(found := list(islice(entries, limit + 1))) > limit:
        raise InputError(
            f"There are more than {limit:,} {noun}, the limit here. The command line takes any number."
        )
    return found
