"""Errors whose messages are written for users; each front end shows them in its own way."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Record = TypeVar("Record")


class LocusError(Exception):
    pass


class InputError(LocusError, ValueError):
    """The user's input can't be used. A reader raises it for a whole file, and yields it for one record."""


class ModelError(LocusError):
    """A head or an encoder can't be loaded."""


@dataclass
class Reading(Generic[Record]):
    """What a reader found: usable records, and a message for each one that it refused."""

    records: list[Record] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def usable(self) -> "Reading[Record]":
        """Itself, if there is at least one record."""
        if not self.records:
            raise InputError(" ".join(self.refusals[:5]) or "There is no record in the input.")
        return self


def collect(stream: Iterable[Record | InputError]) -> Reading[Record]:
    reading: Reading[Record] = Reading()
    for item in stream:
        if isinstance(item, InputError):
            reading.refusals.append(str(item))
        else:
            reading.records.append(item)
    return reading
