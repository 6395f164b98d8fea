"""What both tabs do alike: event settings, dropping stale results, and loading their model."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import gradio as gr
from gradio.events import Dependency

from components import markup
from models.cards import Card, Task, Tier
from models.errors import ModelError
from models.registry import Registry

# Both are keyed by component.
Fields = dict[Any, Any]
Updates = dict[Any, Any]

KEPT_SECONDS = 3600
QUEUE_LENGTH = 64

INSTANT: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden", "queue": False}
FOLLOWING: dict[str, Any] = INSTANT | {"trigger_mode": "always_last"}
# Gradio's limit is for each handler, unless they share an id.
MODEL_QUEUE: dict[str, Any] = {"concurrency_id": "models", "concurrency_limit": 2}
COMPUTING: dict[str, Any] = FOLLOWING | MODEL_QUEUE | {"queue": True}
# A queue of their own, so that no single query waits for one.
BATCH_QUEUE: dict[str, Any] = COMPUTING | {"concurrency_id": "batches"}


class Freshness:
    """Keeps a result from standing beside another input than its own.

    Gradio's input event misses text that arrives without a key press, and its change event also fires
    when an example fills the fields. So we remember what they hold.
    """

    def __init__(self, fields: Sequence[gr.Textbox | gr.File], cleared: Callable[[], Updates]) -> None:
        self._fields, self._cleared = fields, cleared
        # Changed in place, so that a handler that is still computing sees an edit.
        self._state = gr.State({})
        self.inputs: set[Any] = {*fields, self._state}

        def on_change(values: Fields) -> Updates:
            edited = not self.is_current(values)
            self.remember(values)
            return cleared() if edited else gr.skip()

        changes = [field.change for field in self._fields]
        gr.on(changes, on_change, self.inputs, list(cleared()), **FOLLOWING)

    def fill_on_click(self, button: gr.Button, example: Sequence[str | None]) -> Dependency:
        def fill() -> Updates:
            return self._cleared() | dict(zip(self._fields, example, strict=True))

        return button.click(fill, outputs=[*self._fields, *self._cleared()], **INSTANT)

    def remember(self, values: Fields) -> None:
        values[self._state]["input"] = self._fingerprint(values)

    def is_current(self, values: Fields) -> bool:
        return values[self._state].get("input") == self._fingerprint(values)

    def _fingerprint(self, values: Fields) -> int:
        return hash(tuple(values[field] or "" for field in self._fields))


def scroll_on(triggers: Sequence[Any], answer: gr.HTML) -> None:
    """On a phone the answer is below the fold, and Gradio's scroll_to_output ignores hidden progress."""
    script = f"() => document.getElementById('{answer.elem_id}').scrollIntoView({{block: 'nearest'}})"
    gr.on(triggers, None, js=script, **INSTANT)


def installed_cards(registry: Registry, task: Task, tier: Tier = Tier.FAST) -> list[Card]:
    try:
        return [head.card for head in registry.installed(task, tier)]
    except ModelError:  # Reported when the tab is opened.
        return []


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
