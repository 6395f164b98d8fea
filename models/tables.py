"""Tables as spreadsheets save them: delimited text and Excel workbooks."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from zipfile import ZipFile

from models.errors import InputError
from models.limits import MEGABYTE

_HEADER_WITHIN_LINES = 200

Cells = Iterator[tuple[int, list[str] | InputError]]
# A line number, and the cells by lower-case column name or the reason why they can't be read.
Rows = Iterator[tuple[int, dict[str, str] | InputError]]


def read_rows(lines: Iterable[str], columns: Sequence[str], needed: int | None = None) -> Rows:
    """The rows below the header, which has `needed` of `columns` (default: all).

    Finding that row settles both the separator and where any title ends.
    """
    lines = iter(lines)
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    separator = max("\t,;|", key=lambda separator: _best_header(_cells(top, separator), columns)[0])
    return _below_header(_cells(top, separator), _cells(chain(top, lines), separator), columns, needed)


def read_workbook(data: bytes, max_megabytes: int, columns: Sequence[str], needed: int) -> Rows:
    """Likewise, from every sheet that has such a header."""
    from openpyxl import load_workbook

    def cells(sheet: object) -> Cells:
        for number, row in enumerate(sheet.values, start=1):  # type: ignore[attr-defined]
            if any(texts := ["" if value is None else str(value).strip() for value in row]):
                yield number, texts

    try:
        if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > max_megabytes * MEGABYTE:
            raise InputError(f"Unpacked, the workbook is over the limit of {max_megabytes} MB.")
        found = False
        for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs state too few rows.
            top = list(islice(cells(sheet), _HEADER_WITHIN_LINES))
            if _best_header(iter(top), columns)[0][0] >= needed:
                found = True
                yield from _below_header(iter(top), cells(sheet), columns, needed, quoted=False)
        if not found:
            raise _no_header(columns, needed)
    except InputError:
        raise
    except Exception as error:  # Zip, XML and openpyxl each fail in their own types.
        raise InputError("This is not a whole Excel workbook (.xlsx).") from error


def _best_header(rows: Cells, columns: Sequence[str]) -> tuple[tuple[int, int], int, list[str]]:
    """How well the likeliest row fits, its line and its names."""
    headers = [(line, [cell.lower() for cell in cells]) for line, cells in rows if isinstance(cells, list)]
    fits = [((len(set(columns) & set(names)), len(names)), line, names) for line, names in headers]
    return max(fits, key=lambda fit: fit[0][0], default=((0, 0), 0, []))


def _below_header(
    top: Cells, rows: Cells, columns: Sequence[str], needed: int | None, quoted: bool = True
) -> Rows:
    (matched, _), start, header = _best_header(top, columns)
    if matched < (needed or len(columns)):
        raise _no_header(columns, needed)
    if repeated := [name for name in columns if header.count(name) > 1]:
        raise InputError(f"The header has two columns named {repeated[0]}.")
    for line, cells in rows:
        if line <= start:
            continue
        if isinstance(cells, InputError):
            yield line, cells
        elif quoted and any(cells[len(header) :]):
            yield line, InputError("It has more cells than the header. Quote text that holds the separator.")
        elif [cell.lower() for cell in cells] != header:
            yield line, dict(zip_longest(header, cells[: len(header)], fillvalue=""))


def _no_header(columns: Sequence[str], needed: int | None) -> InputError:
    if needed == 1:
        return InputError(f"No header row has a column named {' or '.join(columns)}.")
    return InputError(f"No header row has the columns {', '.join(columns)}.")


def _cells(lines: Iterable[str], separator: str) -> Cells:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            if any(cells := [cell.strip().lstrip("\ufeff") for cell in next(reader)]):
                yield line, cells
        except StopIteration:
            return
        except csv.Error as error:
            extent = f", and with it the text up to line {reader.line_num}" if reader.line_num > line else ""
            yield line, InputError(f"This row can't be read{extent}: {error}. Check its quotes.")
