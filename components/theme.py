"""The look shared by the page, the plots and the 3D view."""

import gradio as gr
import numpy as np
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from models.protein.labels import COMPARTMENTS
from models.protein.signals.kinds import DESTINATIONS

THEME = gr.themes.Base(
    primary_hue="teal",
    neutral_hue="slate",
    font=["system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
).set(
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    button_primary_background_fill_dark="*primary_700",
    color_accent="*primary_600",
    body_text_color_subdued="*neutral_500",
    body_text_color_subdued_dark="*neutral_400",
    checkbox_border_color_dark="*neutral_400",
    slider_color="*primary_600",
)

# Paul Tol's muted palette, which is colour-blind safe, in the order of COMPARTMENTS.
_PALETTE = [
    "#ddcc77",
    "#5544bb",
    "#88ccee",
    "#44aa99",
    "#cc6677",
    "#117733",
    "#aa4499",
    "#999933",
    "#882255",
    "#778899",
]
PALETTE_CSS = "".join(
    f".c{i} {{ --colour: {colour}; --shade: var(--p{i}); }}" for i, colour in enumerate(_PALETTE)
)
# A signal has the colour of the compartment that it leads to.
SIGNAL_COLOURS = {kind: _PALETTE[COMPARTMENTS.index(places[0])] for kind, places in DESTINATIONS.items()}

NEUTRAL = "#b8c0cc"
ACCENT = "#0d9488"
GRID = "rgba(128, 140, 160, 0.2)"
_POSITIVE = [NEUTRAL, "#f0a03c", "#c73e0a"]
_NEGATIVE = ["#1f66b3", "#6fb1e4"]


def weight_scale(weights: np.ndarray) -> tuple[list[str], float, float]:
    """Colours and the weights at their two ends. Zero is always grey."""
    peak = float(np.nanmax(np.abs(weights))) or 1.0
    return (_NEGATIVE + _POSITIVE, -peak, peak) if np.nanmin(weights) < 0 else (_POSITIVE, 0.0, peak)


def weight_colours(weights: np.ndarray) -> list[str]:
    colours, low, high = weight_scale(weights)
    return sample_colorscale(colours, ((np.nan_to_num(weights) - low) / (high - low)).tolist())


def styled(figure: go.Figure, height: int) -> go.Figure:
    """Transparent, so that it suits both modes; the style sheet colours the text."""
    figure.update_layout(
        template="none",
        height=height,
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        paper_bgcolor="rgba(0, 0, 0, 0)",
        plot_bgcolor="rgba(0, 0, 0, 0)",
        font={"family": "system-ui, sans-serif", "size": 12},
        showlegend=False,
        hoverlabel={"bgcolor": "#1e293b", "font": {"color": "white"}},
        modebar={"bgcolor": "rgba(0, 0, 0, 0)", "color": "#8894a6", "activecolor": ACCENT},
    )
    axes = {"automargin": True, "gridcolor": GRID, "zerolinecolor": GRID, "title_standoff": 8}
    return figure.update_xaxes(axes).update_yaxes(axes)
