"""The PhySH tab."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from components import markup, physh_view
from components.events import COMPUTING, INSTANT, Fields, Freshness, Updates, load_when_seen, scroll_on_click
from components.examples import PAPERS
from models.errors import LocusError, ModelError
from models.physh.papers import make_paper
from models.physh.tags import INTERACTIVE_THRESHOLD, PaperScores
from models.registry import Registry

_INVITATION = markup.hint("Paste a title and an abstract, or pick an example. The headings appear here.")


class PhyshTab:
    def __init__(self, registry: Registry, seen: Callable[..., Any]) -> None:
        self.registry = registry
        status = gr.HTML(visible=False, elem_id="physh-status")
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300):
                self.title = gr.Textbox(label="Title", max_lines=3)
                self.abstract = gr.Textbox(label="Abstract", lines=8, max_lines=14)
                run = gr.Button("Suggest headings", variant="primary")
                self.threshold = gr.Slider(
                    0.05,
                    0.95,
                    INTERACTIVE_THRESHOLD,
                    step=0.05,
                    label="Threshold",
                    info="Higher gives fewer, surer tags. Where none passes, the best one is shown.",
                )
                with gr.Row(elem_classes="examples"):
                    gr.HTML(markup.note("Examples"))
                    examples = [gr.Button(example.name, size="sm") for example in PAPERS]
                gr.HTML(markup.note(self._caveat()))
            with gr.Column(scale=3, min_width=300):
                self.answer = gr.HTML(_INVITATION, elem_id="physh-answer")
        self.scores = gr.State()

        self.freshness = Freshness(
            [self.title, self.abstract], lambda: {self.answer: _INVITATION, self.scores: None}
        )
        inputs, outputs = self.freshness.inputs | {self.threshold}, [self.answer, self.scores]
        gr.on([run.click, self.title.submit, self.abstract.submit], self.score, inputs, outputs, **COMPUTING)
        for button, example in zip(examples, PAPERS, strict=True):
            filled = self.freshness.fill_on_click(button, example.fields())
            filled.then(self.score, inputs, outputs, **COMPUTING)
        # Also on new scores, in case the slider moved while they were computed.
        changes = [self.threshold.change, self.scores.change]
        gr.on(
            changes,
            self.decide,
            [self.scores, self.threshold],
            self.answer,
            trigger_mode="always_last",
            **INSTANT,
        )
        scroll_on_click([run, *examples], self.answer)
        load_when_seen(seen, registry.tagger, status, [run, *examples])

    def score(self, fields: Fields) -> Iterator[Updates]:
        self.freshness.remember(fields)
        yield {self.answer: markup.hint("Reading the paper…"), self.scores: None}
        try:
            paper = make_paper(fields[self.title], fields[self.abstract])
            scores = self.registry.tagger().score(paper)
            updates = {self.answer: self.decide(scores, fields[self.threshold]), self.scores: scores}
        except LocusError as error:
            updates = {self.answer: markup.error(error)}
        yield updates if self.freshness.is_current(fields) else gr.skip()

    def decide(self, scores: PaperScores | None, threshold: float) -> str | dict[str, Any]:
        return physh_view.answer(scores, threshold, self.registry.tagger().card) if scores else gr.skip()

    def _caveat(self) -> str:
        caveat = "Tags are suggestions for physics papers, not APS's classification."
        try:
            source = self.registry.checkpoints("physh")[0].card.training.label_source
        except ModelError:  # Reported when the tab is opened.
            return caveat
        return f"{caveat} Training data: {source}." if source else caveat
