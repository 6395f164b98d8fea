"""Ways from an embedding for each residue to one vector for the protein."""

from typing import Any

from models.errors import InputError
from models.protein.aggregators.base import Aggregator, Pooled, Tokens
from models.protein.aggregators.covariance import CovariancePooling
from models.protein.aggregators.ends import EndsPooling
from models.protein.aggregators.fixed import CLSPooling, MaxPooling, MeanPooling
from models.protein.aggregators.glot import GLOTPooling, GLOTResidueGraphPooling

__all__ = [
    "AGGREGATORS",
    "Aggregator",
    "CLSPooling",
    "CovariancePooling",
    "EndsPooling",
    "GLOTPooling",
    "GLOTResidueGraphPooling",
    "MaxPooling",
    "MeanPooling",
    "Pooled",
    "Tokens",
    "build_aggregator",
]

AGGREGATORS: dict[str, type[Aggregator]] = {
    "mean": MeanPooling,
    "max": MaxPooling,
    "cls": CLSPooling,
    "glot": GLOTPooling,
    "glot_residue": GLOTResidueGraphPooling,
    "covariance": CovariancePooling,
    "ends": EndsPooling,
}


def build_aggregator(name: str, d_in: int, **options: Any) -> Aggregator:
    if name not in AGGREGATORS:
        raise InputError(f"There is no aggregator {name!r}. Choose from {', '.join(AGGREGATORS)}.")
    return AGGREGATORS[name](d_in, **options)
