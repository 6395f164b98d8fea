"""Errors whose messages are written for users; each front end shows them in its own way."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

Record = TypeVar("Record")


class LocusError(Exception):
    pass


class InputError(LocusError, ValueError):
    """The user's input can't be used."""


class ModelError(LocusError):
    """A head or an encoder can't be loaded."""


@dataclass
class Reading(Generic[Record]):
    """What a reader found: usable records, and a message for each one that it refused."""

    records: list[Record] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
