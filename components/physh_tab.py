"""The PhySH tab."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from components import markup, physh_view
from components.events import COMPUTING, INSTANT, Updates, load_when_seen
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
                title = gr.Textbox(label="Title", max_lines=3)
                abstract = gr.Textbox(label="Abstract", lines=8, max_lines=14)
                run = gr.Button("Suggest headings", variant="primary")
                with gr.Row(elem_classes="examples"):
                    gr.HTML(markup.note("Examples"))
                    examples = [gr.Button(example.name, size="sm") for example in PAPERS]
                gr.HTML(markup.note(self._caveat()))
            with gr.Column(scale=3, min_width=300):
                self.answer = gr.HTML(_INVITATION, elem_id="physh-answer")
                threshold = gr.Slider(
                    0.05,
                    0.95,
                    INTERACTIVE_THRESHOLD,
                    step=0.05,
                    label="Threshold",
                    info="Higher gives fewer, surer tags. Where none passes, the best one is shown.",
                    elem_id="threshold",
                )
        self.scores = gr.State()

        outputs = [self.answer, self.scores]
        scoring = {"fn": self.score, "inputs": [title, abstract, threshold], "outputs": outputs, **COMPUTING}
        runs = [gr.on([run.click, title.submit, abstract.submit], **scoring)]
        for button, example in zip(examples, PAPERS, strict=True):
            runs.append(button.click(example.fields, outputs=[title, abstract], **INSTANT).then(**scoring))
        gr.on(
            [title.input, abstract.input],
            lambda: (_INVITATION, None),
            outputs=outputs,
            cancels=runs,
            **INSTANT,
        )
        # Also on new scores, in case the slider moved while they were computed.
        gr.on(
            [threshold.change, self.scores.change],
            self.decide,
            [self.scores, threshold],
            self.answer,
            **INSTANT,
        )
        load_when_seen(seen, registry.tagger, status, [run, *examples])

    def score(self, title: str | None, abstract: str | None, threshold: float) -> Iterator[Updates]:
        yield {self.answer: markup.hint("Reading the paper…"), self.scores: None}
        try:
            paper = make_paper(title, abstract)
            scores = self.registry.tagger().score(paper)
        except LocusError as error:
            yield {self.answer: markup.error(error)}
        else:
            yield {self.answer: self.decide(scores, threshold), self.scores: scores}

    def decide(self, scores: PaperScores | None, threshold: float) -> str | dict[str, Any]:
        return physh_view.answer(scores, threshold, self.registry.tagger().card) if scores else gr.skip()

    def _caveat(self) -> str:
        caveat = "Tags are suggestions for physics papers, not APS's classification."
        try:
            source = self.registry.checkpoints("physh")[0].card.training.label_source
        except ModelError:  # Reported when the tab is opened.
            return caveat
        return f"{caveat} Training data: {source}." if source else caveat
