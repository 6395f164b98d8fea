"""Scoring files of any length in constant memory."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Generic

import typer
from tqdm import tqdm

from commands.common import say
from commands.output import resumable
from models.errors import InputError, Record
from models.files import checksum, file_checksum

Reader = Callable[[Path], Iterator[Record | InputError]]


class Source(Generic[Record]):
    """Files that are read once to report every refusal, before any model loads, and once more to score."""

    def __init__(self, files: Sequence[Path], read: Reader[Record]) -> None:
        self._read, self._files = read, []
        self._count = self._refused = 0
        for path in files:
            try:
                self._count += sum(not self._is_refused(item) for item in read(path))
                self._files.append(path)
            except InputError as error:
                self._is_refused(error)
        if not self._count:
            raise InputError("There is no usable record in the input.")

    def write(
        self, header: str, render: Callable[[Record], str], output: Path | None, settings: object
    ) -> None:
        inputs = [(path.name, file_checksum(path)) for path in self._files]
        with resumable(output, checksum(repr((inputs, header, settings)).encode())) as sink:
            if skipped := max(sink.done - 1, 0):
                say(f"Going on after the {skipped:,} records that an earlier run finished.")
            if not sink.done:
                sink.add(header)
            records = (
                item for path in self._files for item in self._read(path) if not isinstance(item, InputError)
            )
            for record in tqdm(
                islice(records, skipped, None), total=self._count, initial=skipped, disable=None
            ):
                sink.add(render(record))
        raise typer.Exit(1 if self._refused else 0)

    def _is_refused(self, item: Record | InputError) -> bool:
        if isinstance(item, InputError):
            say(f"Refused: {item}")
            self._refused += 1
        return isinstance(item, InputError)


@contextmanager
def checked(files: Sequence[Path], read: Reader[Record]) -> Iterator[Source[Record]]:
    with tempfile.TemporaryDirectory() as folder:

        def rereadable(path: Path) -> Path:
            if not (path.is_fifo() or path.is_char_device()):
                return path
            with path.open("rb") as pipe, (copy := Path(folder) / path.name).open("wb") as stream:
                shutil.copyfileobj(pipe, stream)
            return copy

        yield Source(list(map(rereadable, files)), read)
