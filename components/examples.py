"""Inputs that work offline."""

import json
from dataclasses import dataclass

from models.files import ASSETS

EXAMPLES = ASSETS / "examples"


@dataclass(frozen=True)
class ProteinExample:
    name: str
    accession: str
    description: str
    known: list[str]
    sequence: str
    structure: str | None = None

    def fields(self) -> tuple[str, str | None, str]:
        """Values for the sequence, file and identifier fields."""
        fasta = f">{self.accession} {self.description}\n{self.sequence}"
        return fasta, str(EXAMPLES / self.structure) if self.structure else None, ""


@dataclass(frozen=True)
class PaperExample:
    name: str
    title: str
    abstract: str

    def fields(self) -> tuple[str, str]:
        return self.title, self.abstract


PROTEINS = [ProteinExample(**fields) for fields in json.loads((EXAMPLES / "proteins.json").read_bytes())]
PAPERS = [PaperExample(**fields) for fields in json.loads((EXAMPLES / "papers.json").read_bytes())]
