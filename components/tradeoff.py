"""What a threshold buys and costs, from a head's stored held-out tables."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from models.cards import Figures, OperatingPoint

LOWEST, HIGHEST = 0.05, 0.95

_LEFT, _RIGHT = 34, 292
_RATES, _COUNTS = (122, 8), (186, 146)  # Each panel's bottom and top.


class Nouns(NamedTuple):
    labels: str
    record: str


def point_at(figures: Figures, threshold: float) -> OperatingPoint:
    return min(figures.precision_recall, key=lambda point: abs(point.threshold - threshold))


def best_threshold(levels: Iterable[Figures]) -> float:
    """Where the levels' F1 is highest on average."""
    curves = [_curve(figures) for figures in levels]
    return max(zip(*curves, strict=True), key=lambda points: sum(point.f1 for point in points))[0].threshold


def in_words(figures: Figures, threshold: float, nouns: Nouns) -> str:
    point = point_at(figures, threshold)
    count = f", with {point.labels_per_record:.1f} for each {nouns.record}" if point.labels_per_record else ""
    return (
        f"At {point.threshold:.2f}, {_of_ten(point.precision)} suggested {nouns.labels} are right, "
        f"and {_of_ten(point.recall)} right ones are suggested{count}."
    )


def chart(figures: Figures, threshold: float, nouns: Nouns) -> str:
    """Inline SVG, which keeps up with a dragged slider where a plotting library does not."""
    curve, now = _curve(figures), point_at(figures, threshold)
    most = int(np.ceil(max(point.labels_per_record or 1 for point in curve)))
    series = [
        (name, title, _RATES, 1)
        for name, title in (("precision", "Precision"), ("recall", "Recall"), ("f1", "F1"))
    ]
    if now.labels_per_record:
        series.append(("labels_per_record", f"Per {nouns.record}", _COUNTS, most))

    def x(value: float) -> float:
        return round(_LEFT + (value - LOWEST) / (HIGHEST - LOWEST) * (_RIGHT - _LEFT), 1)

    def y(value: float, panel: tuple[int, int], top: float) -> float:
        return round(panel[0] + value / top * (panel[1] - panel[0]), 1)

    grid = [(y(value, _RATES, 1), f"{value:.0%}") for value in (0, 0.5, 1)]
    grid += [(y(value, _COUNTS, most), str(value)) for value in (0, most)]
    marks = [
        f'<path class="grid" d="M{_LEFT} {level}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 5}" y="{level + 3}" class="y">{text}</text>'
        for level, text in grid
    ]
    marks += [f'<text x="{x(value)}" y="200">{value}</text>' for value in (0.1, 0.3, 0.5, 0.7, 0.9)]
    marks.append(
        f'<text x="{x(0.5)}" y="213">Threshold</text><path class="now" d="M{x(now.threshold)} 4V188"/>'
    )
    legend = []
    for name, title, panel, top in series:
        line = " ".join(f"{x(point.threshold)},{y(getattr(point, name), panel, top)}" for point in curve)
        value = getattr(now, name)
        marks.append(
            f'<g class="{name}"><polyline points="{line}"/>'
            f'<circle r="3.5" cx="{x(now.threshold)}" cy="{y(value, panel, top)}"/></g>'
        )
        legend.append(
            f'<span class="{name}">{title} <b>{format(value, ".0%" if panel == _RATES else ".1f")}</b></span>'
        )
    return (
        f'<figure class="tradeoff"><figcaption>{"".join(legend)}</figcaption>'
        f'<svg viewBox="0 0 300 216" role="img" aria-label="Held-out figures by threshold">'
        f"{''.join(marks)}</svg></figure>"
    )


def _curve(figures: Figures) -> list[OperatingPoint]:
    return [point for point in figures.precision_recall if LOWEST <= point.threshold <= HIGHEST]


def _of_ten(share: float) -> str:
    return f"about {round(share * 10)} of 10" if share < 0.95 else f"about {round(share * 100)} of 100"
