"""Plotly figures of a localization."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from components.theme import ACCENT, GRID, NEUTRAL, SIGNAL_COLOURS, styled, weight_scale
from models.protein.labels import COMPARTMENTS
from models.protein.results import Localization, ResidueGraph

MAP_CELLS = 350
DRAWN_LINKS = 1500
_SHADES = [[0, "rgba(13, 148, 136, 0.05)"], [1, ACCENT]]


def weight_track(result: Localization) -> go.Figure | None:
    """The residue weights, under a band for each sorting signal."""
    if result.weights is None and not result.signals:
        return None
    kept, x = _axis(result)
    weights = np.zeros(len(kept)) if result.weights is None else result.weights[kept]
    shapes, annotations = [], []
    for lane, signal in enumerate(result.signals):
        first, last = np.searchsorted(kept, [signal.start, signal.stop]) + 0.5
        band = {
            "x0": first,
            "x1": last,
            "yref": "paper",
            "fillcolor": SIGNAL_COLOURS[signal.kind],
            "line_width": 0,
        }
        level = 1 - 0.09 * lane
        shapes += [
            band | {"y0": 0, "y1": level, "opacity": 0.15, "layer": "below"},
            band | {"y0": level - 0.06, "y1": level},
        ]
        after = last < len(kept) / 2
        text = f"{signal.name} {signal.start + 1}–{signal.stop}"
        place = {"x": last if after else first, "xanchor": "left" if after else "right", "y": level - 0.03}
        annotations.append(place | {"text": text, "yref": "paper", "yanchor": "middle", "showarrow": False})
    if len(kept) < len(result.protein.sequence):
        cut = len(kept) / 2 + 0.5
        line = {"dash": "dot", "color": NEUTRAL}
        shapes.append({"type": "line", "x0": cut, "x1": cut, "y0": 0, "y1": 1, "yref": "paper", "line": line})
        annotations.append(
            {"x": cut, "y": 0.6, "yref": "paper", "xanchor": "left", "text": "middle cut", "showarrow": False}
        )
    figure = go.Figure(
        go.Bar(x=x, y=weights, width=1, **_residue_marks(result, kept, line_width=0)),
        {"shapes": shapes, "annotations": annotations, "hovermode": "x", "dragmode": "zoom"},
    )
    figure.update_xaxes(
        title="Position in the sequence", showgrid=False, range=[0.5, len(kept) + 0.5], **_ticks(kept)
    )
    figure.update_yaxes(
        title=str(result.weight_kind).capitalize(),
        fixedrange=True,
        visible=result.weights is not None,
        domain=[0, 1 - 0.09 * len(result.signals)],
    )
    return styled(figure, 240)


def graph_map(result: Localization, graph: ResidueGraph) -> go.Figure:
    """The adjacency matrix. Above MAP_CELLS residues, a cell is a block shaded by its share of links."""
    kept, x = _axis(result)
    block = -(-len(kept) // MAP_CELLS)
    starts = np.arange(0, len(kept), block)
    sizes = np.diff(starts, append=len(kept))
    counts = np.add.reduceat(np.add.reduceat(graph.links.astype(int), starts, axis=0), starts, axis=1)
    percent = np.ceil(100 * counts / np.outer(sizes, sizes)).astype(np.uint8)
    centres = x[starts] + (block - 1) / 2
    # Sparse graphs fill few pairs of a block, so shade rises quickly.
    shades = [_SHADES[0], [0.1, "rgba(13, 148, 136, 0.4)"], _SHADES[1]]
    cut = len(kept) < len(result.protein.sequence)
    hover = ("" if cut else "%{x:.0f} and %{y:.0f}: ") + "%{z}% linked<extra></extra>"
    figure = go.Figure(
        go.Heatmap(
            z=percent,
            x=centres,
            y=centres,
            zmin=0,
            zmax=100,
            colorscale=shades,
            showscale=False,
            hovertemplate=hover,
        )
    )
    axis = {"title": "Position", "showgrid": False, "zeroline": False, "constrain": "domain", **_ticks(kept)}
    figure.update_xaxes(axis).update_yaxes(axis, autorange="reversed", scaleanchor="x")
    return styled(figure, 420)


def graph_network(result: Localization, graph: ResidueGraph) -> go.Figure:
    """Residues on a ring, clockwise from the top, which stays readable however dense the graph is."""
    kept, _ = _axis(result)
    angles = np.linspace(0.03, 0.97, len(kept)) * 2 * np.pi
    ring = np.stack([np.sin(angles), np.cos(angles)]).astype(np.float32)
    links = np.argwhere(np.triu(graph.links, 1))
    drawn = np.random.default_rng(0).permutation(links)[:DRAWN_LINKS]
    gaps = np.full((2, len(drawn), 1), np.nan, dtype=np.float32)
    line_x, line_y = np.concatenate([ring[:, drawn], gaps], axis=2).reshape(2, -1)
    strength = np.zeros(len(kept)) if result.weights is None else np.abs(result.weights[kept])
    sizes = np.clip(700 / len(kept), 4, 8) + 10 * strength / (strength.max() or 1)
    order = np.argsort(strength)  # The strongest go on top.
    marks = _residue_marks(result, kept[order], size=sizes[order], line_width=0, opacity=1)
    figure = go.Figure(
        [
            go.Scatter(
                x=line_x, y=line_y, mode="lines", line={"color": GRID, "width": 0.7}, hoverinfo="skip"
            ),
            go.Scatter(x=ring[0, order], y=ring[1, order], mode="markers", **marks),
        ]
    )
    for index in np.linspace(0, len(kept) - 1, 9).round().astype(int):
        end = {0: "N ", len(kept) - 1: "C "}.get(index, "")
        figure.add_annotation(
            x=1.18 * ring[0, index], y=1.13 * ring[1, index], text=f"{end}{kept[index] + 1}", showarrow=False
        )
    count = f"{len(links):,} links" + (
        f", a sample of {len(drawn):,} drawn" if len(drawn) < len(links) else ""
    )
    figure.add_annotation(x=0, y=-1.28, text=count, showarrow=False)
    figure.update_xaxes(visible=False, range=[-1.34, 1.34], constrain="domain")
    figure.update_yaxes(visible=False, range=[-1.36, 1.2], scaleanchor="x", constrain="domain")
    return styled(figure, 420)


def comparison(results: Sequence[Localization]) -> go.Figure:
    labels = [
        [
            f"<b>[{p:.2f}]</b>" if name in result.localizations else f"{p:.2f}"
            for name, p in zip(COMPARTMENTS, result.probabilities, strict=True)
        ]
        for result in results
    ]
    figure = go.Figure(
        go.Heatmap(
            z=np.array([result.probabilities for result in results]).T,
            x=[result.aggregator for result in results],
            y=COMPARTMENTS,
            text=np.array(labels).T.tolist(),
            textfont={"size": 12},
            texttemplate="%{text}",
            hovertemplate="%{x}, %{y}: %{z:.3f}<extra></extra>",
            zmin=0,
            zmax=1,
            colorscale=[_SHADES[0], [1, "rgba(13, 148, 136, 0.7)"]],
            showscale=False,
            xgap=2,
            ygap=2,
        )
    )
    figure.update_xaxes(side="top", showgrid=False, fixedrange=True)
    figure.update_yaxes(autorange="reversed", showgrid=False, fixedrange=True)
    return styled(figure, 380)


def _axis(result: Localization) -> tuple[np.ndarray, np.ndarray]:
    """The positions that ESM-2 read, and where they are drawn: the cut takes no room."""
    return result.kept, np.arange(1, len(result.kept) + 1)


def _ticks(kept: np.ndarray) -> dict[str, Any]:
    if kept[-1] == len(kept) - 1:
        return {}
    index = np.linspace(0, len(kept) - 1, 6).round().astype(int)
    return {"tickvals": index + 1, "ticktext": [str(position + 1) for position in kept[index]]}


def _residue_marks(result: Localization, positions: np.ndarray, **marker: object) -> dict[str, Any]:
    protein = result.protein
    numbers = protein.file_numbers()
    labels = []
    for position in positions:
        label = f"{protein.sequence[position]}{position + 1}"
        if protein.chain:
            label += (
                f"<br>file number {escape(numbers[position])}" if numbers[position] else "<br>no coordinates"
            )
        if result.weights is not None:
            label += f"<br>{result.weight_kind} {result.weights[position]:.3g}"
        labels.append(label)
    colouring: dict[str, Any] = {"color": NEUTRAL}
    if result.weights is not None:
        colours, low, high = weight_scale(result.weights)
        colouring = {"color": result.weights[positions], "colorscale": colours, "cmin": low, "cmax": high}
    return {"hovertext": labels, "hoverinfo": "text", "marker": colouring | marker}
