"""The JSON half of a trained head: what it is, how it was made and how well it does."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

FORMAT_VERSION = 2
# Version 2 only added fields, and each one's default says what version 1 meant.
READABLE_VERSIONS = (1, 2)

Task = Literal["protein", "signals", "physh"]
Figure = Annotated[float, AfterValidator(lambda value: round(value, 4))]
# Figures by row, then by column.
Table = dict[str, dict[str, int | Figure]]


class Tier(StrEnum):
    FAST = "fast"
    ACCURATE = "accurate"
    BULK = "bulk"


class Label(BaseModel):
    id: str
    name: str
    # How many training records had it.
    examples: int | None = None
    # Its labels one level up, by index.
    parents: list[int] = []


class OperatingPoint(BaseModel):
    """Micro-averaged, at one threshold for all labels, with the top-1 fallback."""

    threshold: float
    precision: Figure
    recall: Figure
    labels_per_record: Figure | None = None

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)


class Figures(BaseModel):
    count: int
    exact_match: Figure
    jaccard: Figure
    micro_f1: Figure
    macro_f1: Figure
    micro_f1_interval: tuple[Figure, Figure] | None = None
    calibration_error: Figure | None = None
    mcc: dict[str, Figure]
    precision_recall: list[OperatingPoint]


class Provenance(BaseModel):
    command: str
    seed: int
    data_sha256: dict[str, str]
    label_source: str
    test_source: str = ""


class Card(BaseModel):
    format_version: int = FORMAT_VERSION
    task: Task
    tier: Tier = Tier.FAST
    encoder: str
    prompt: str = ""
    embedding_size: int
    weights: str = ""
    more_weights: list[str] = []
    training: Provenance

    # For proteins.
    aggregator: str | None = None
    aggregator_options: dict[str, int | float] = {}
    members: Annotated[int, Field(ge=1, le=64)] = 1
    max_residues: Annotated[int, Field(ge=10, le=1022)] = 1022
    # The aggregator of the fast head that this one is averaged with.
    averaged_with: str | None = None
    # For papers.
    method: Literal["chain", "blend"] = "chain"

    # Both are keyed by level: compartments; signals; or disciplines, research_areas and concepts.
    labels: dict[str, list[Label]]
    thresholds: dict[str, list[Annotated[float, Field(ge=0, le=1)]]]
    # Keyed by split, then by level.
    figures: dict[str, dict[str, Figures]] = {}
    # Further figures, by title.
    tables: dict[str, Table] = {}

    @property
    def name(self) -> str:
        return head_name(self.task, self.tier, self.aggregator)

    @property
    def weight_files(self) -> list[str]:
        return [self.weights, *self.more_weights]

    @property
    def validation_quality(self) -> float:
        """Micro-F1 plus macro-F1: by micro-F1 alone, a head that ignores rare labels can come first."""
        return sum(level.micro_f1 + level.macro_f1 for level in self.figures.get("validation", {}).values())


def head_name(task: Task, tier: Tier = Tier.FAST, aggregator: str | None = None) -> str:
    if aggregator:
        return f"{task}-{tier}-{aggregator}"
    return task if tier == Tier.FAST else f"{task}-{tier}"
