"""The JSON half of a trained head: what it is, how it was made and how well it does."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

FORMAT_VERSION = 1

Task = Literal["protein", "physh"]
Figure = Annotated[float, AfterValidator(lambda value: round(value, 4))]


class Tier(StrEnum):
    FAST = "fast"
    ACCURATE = "accurate"


class Label(BaseModel):
    id: str
    name: str


class OperatingPoint(BaseModel):
    """Micro-averaged, at one threshold for all labels, with the top-1 fallback."""

    threshold: float
    precision: Figure
    recall: Figure


class Figures(BaseModel):
    count: int
    exact_match: Figure
    jaccard: Figure
    micro_f1: Figure
    macro_f1: Figure
    mcc: dict[str, Figure]
    precision_recall: list[OperatingPoint]


class Provenance(BaseModel):
    command: str
    seed: int
    data_sha256: dict[str, str]
    label_source: str


class Card(BaseModel):
    format_version: int = FORMAT_VERSION
    task: Task
    tier: Tier = Tier.FAST
    aggregator: str | None = None
    aggregator_options: dict[str, int | float] = {}
    encoder: str
    prompt: str = ""
    embedding_size: int
    weights: str = ""
    training: Provenance
    # Both are keyed by level: compartments, or disciplines and research_areas.
    labels: dict[str, list[Label]]
    thresholds: dict[str, list[Annotated[float, Field(ge=0, le=1)]]]
    # Keyed by split, then by level.
    figures: dict[str, dict[str, Figures]] = {}

    @property
    def name(self) -> str:
        return head_name(self.task, self.tier, self.aggregator)

    @property
    def validation_quality(self) -> float:
        """Micro-F1 plus macro-F1: by micro-F1 alone, a head that ignores rare labels can come first."""
        return sum(level.micro_f1 + level.macro_f1 for level in self.figures.get("validation", {}).values())


def head_name(task: Task, tier: Tier = Tier.FAST, aggregator: str | None = None) -> str:
    return f"{task}-{tier}-{aggregator}" if aggregator else task
