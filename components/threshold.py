"""The threshold slider and its presets, for both tabs."""

from functools import partial

import gradio as gr

from components import tradeoff
from components.events import INSTANT
from models.cards import Card
from models.physh.tags import BATCH_THRESHOLD, INTERACTIVE_THRESHOLD


def threshold_slider(card: Card | None, elem_id: str) -> gr.Slider:
    slider = gr.Slider(
        tradeoff.LOWEST,
        tradeoff.HIGHEST,
        INTERACTIVE_THRESHOLD,
        step=0.01,
        label="Threshold",
        info="Higher gives fewer, surer calls. Where none passes, the best one is shown.",
        buttons=[],
        elem_id=elem_id,
    )
    presets = {"Suggest": INTERACTIVE_THRESHOLD, "Batch labelling": BATCH_THRESHOLD}
    if card and (levels := card.figures.get("validation")):
        presets["Best F1"] = tradeoff.best_threshold(levels.values())
    with gr.Row(elem_classes="examples"):
        for name, value in presets.items():
            gr.Button(f"{name} {value:.2f}", size="sm").click(
                partial(float, value), outputs=slider, **INSTANT
            )
    return slider
