"""Writing results record by record, so that an interrupted run loses nothing."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from commands.common import say
from models.errors import InputError

_OFFSET_BYTES = 8


class Sink:
    def __init__(self, stream: BinaryIO, journal: BinaryIO | None = None, done: int = 0) -> None:
        self._stream, self._journal = stream, journal
        # How many pieces an earlier run left.
        self.done = done

    def add(self, text: str) -> None:
        self._stream.write(text.encode(errors="replace"))
        self._stream.flush()
        if self._journal:
            self._journal.write(self._stream.tell().to_bytes(_OFFSET_BYTES))


@contextmanager
def resumable(output: Path | None, run_key: str) -> Iterator[Sink]:
    """Pieces gather beside `output`, which is replaced only at the end. A run with the same key goes on."""
    if output is None:
        yield Sink(sys.stdout.buffer)
        return
    if output.exists() and not output.is_file():  # A pipe or /dev/null must not be replaced.
        with output.open("wb") as stream:
            yield Sink(stream)
        return
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_name(f"{output.name[:200]}.{run_key[:8]}.partial")
    journal, lock = (partial.with_name(f".{partial.name}.{suffix}") for suffix in ("journal", "lock"))
    try:
        with (
            FileLock(lock, timeout=0),
            partial.open("ab") as stream,
            journal.open("a+b", buffering=0) as offsets,
        ):
            done = _rewind(stream, offsets)
            try:
                yield Sink(stream, offsets, done)
            except BaseException:
                say(f"The finished rows are in {partial.name}. The same command goes on from there.")
                raise
            os.fsync(stream.fileno())
    except Timeout as error:
        raise InputError(f"The same run is already writing {output.name}.") from error
    partial.replace(output)
    journal.unlink()
    lock.unlink(missing_ok=True)


def _rewind(stream: BinaryIO, offsets: BinaryIO) -> int:
    """Cut both files back to the last piece that is whole in each, and count the pieces."""
    done, end = offsets.tell() // _OFFSET_BYTES, 0
    while done:
        offsets.seek((done - 1) * _OFFSET_BYTES)
        if (end := int.from_bytes(offsets.read(_OFFSET_BYTES))) <= stream.tell():
            break
        done, end = done - 1, 0
    offsets.truncate(done * _OFFSET_BYTES)
    stream.truncate(end)
    stream.seek(end)
    return done
