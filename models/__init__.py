"""Everything that computes. The public classes import on first use, since torch takes seconds."""

from importlib import import_module
from typing import Any

_HOMES = {
    "CLSPooling": "aggregators",
    "CovariancePooling": "aggregators",
    "EndsPooling": "aggregators",
    "GLOTPooling": "aggregators",
    "GLOTResidueGraphPooling": "aggregators",
    "MaxPooling": "aggregators",
    "MeanPooling": "aggregators",
    "ProteinSequenceClassifier": "sequence_classifier",
    "ProteinLocalizationClassifier": "mlp",
    "count_parameters": "mlp",
    "load_model": "mlp",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"models.protein.{_HOMES[name]}"), name)
