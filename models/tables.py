"""Delimited text as spreadsheets save it."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, zip_longest

from models.errors import InputError

_HEADER_WITHIN_ROWS = 50

Rows = Iterator[tuple[int, list[str]]]


def read_rows(text: str, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Line numbers and rows, keyed by lower-case column name, below the first row that has all `columns`.

    Finding that row settles both the separator and where any title ends.
    """
    for separator in ",\t;|":
        rows = _rows(text, separator)
        if header := _find_header(rows, columns):
            if repeated := [name for name in columns if header.count(name) > 1]:
                raise InputError(f"The header has two columns named {repeated[0]}.")
            return list(_named(header, rows))
    raise InputError(f"No header row has the columns {', '.join(columns)}.")


def _find_header(rows: Rows, columns: Sequence[str]) -> list[str] | None:
    with suppress(InputError):  # Quotes don't parse under the wrong separator.
        for _, cells in islice(rows, _HEADER_WITHIN_ROWS):
            if set(columns) <= set(header := [cell.lower() for cell in cells]):
                return header
    return None


def _rows(text: str, separator: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(
            f"Line {reader.line_num} can't be read as a table row: {error}. Check its quotes."
        ) from error


def _named(header: list[str], rows: Rows) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"Line {line} has more cells than the header. Quote text that holds the separator."
            )
        if [cell.lower() for cell in cells] != header:
            yield line, dict(zip_longest(header, cells, fillvalue=""))
