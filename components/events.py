"""What both tabs do alike: event settings, and loading their model when first seen."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gradio as gr

from components import markup
from models.errors import ModelError

Updates = dict[Any, Any]

INSTANT: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "queue": False}
# Gradio's limit is for each handler, unless they share an id.
MODEL_QUEUE: dict[str, Any] = {"concurrency_id": "models", "concurrency_limit": 2}
COMPUTING: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", **MODEL_QUEUE}


def load_when_seen(
    seen: Callable[..., Any], load: Callable[[], object], status: gr.HTML, buttons: Sequence[gr.Button]
) -> None:
    """A model that can't be loaded disables `buttons`, and `status` says why."""
    loaded = False

    def prepare() -> Iterator[Updates]:
        nonlocal loaded
        if not loaded:
            message = "Loading the model. The first start also downloads it, which can take a few minutes."
            yield {status: gr.update(value=markup.hint(message), visible=True)}
        try:
            load()
            loaded, outcome = True, gr.update(value="", visible=False)
        except ModelError as error:
            outcome = gr.update(value=markup.error(f"This tab is unavailable. {error}"), visible=True)
        yield {status: outcome} | {button: gr.update(interactive=loaded) for button in buttons}

    seen(
        prepare,
        outputs=[status, *buttons],
        api_visibility="private",
        show_progress="hidden",
        concurrency_limit=4,
    )
