"""The PhySH tab. Scores are kept, so that the slider only decides again."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from components import markup, physh_view
from components.batch import BatchPanel, clicked_index
from components.events import (
    COMPUTING,
    FOLLOWING,
    INSTANT,
    KEPT_SECONDS,
    Fields,
    Freshness,
    Updates,
    installed_cards,
    load_when_seen,
    scroll_on,
)
from components.examples import PAPERS
from components.threshold import threshold_slider
from models.errors import InputError, LocusError, collect
from models.limits import PAGE_MEGABYTES, PAGE_PAPERS
from models.physh.papers import Paper, make_paper, stream_papers
from models.physh.tags import BATCH_THRESHOLD, INTERACTIVE_THRESHOLD, PaperScores
from models.registry import Registry

_INVITATION = markup.hint("Paste a title and an abstract, or pick an example. The headings appear here.")


class PhyshTab:
    def __init__(self, registry: Registry, seen: Callable[..., Any]) -> None:
        self.registry = registry
        self.card = next(iter(installed_cards(registry, "physh")), None)
        status = gr.HTML(visible=False, elem_id="physh-status")
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300):
                self._lay_out_input()
            with gr.Column(scale=3, min_width=300):
                self.batch = BatchPanel("paper", "Papers in each discipline", physh_view.BATCH_COLUMNS)
                self.answer = gr.HTML(_INVITATION, elem_id="physh-answer")
                self.anyway = gr.Checkbox(label="Show the tags anyway", container=False, visible=False)
                self.threshold = threshold_slider(self.card, "physh-threshold")
                self.explorer = gr.HTML(elem_id="explorer")
        with gr.Column(visible=False, elem_id="physh-evidence", elem_classes="evidence") as self.evidence:
            self._lay_out_evidence()
        self.scores = gr.State(time_to_live=KEPT_SECONDS)
        self._connect()
        scroll_on([button.click for button in (self.run, *self.examples)], self.answer)
        load_when_seen(seen, registry.tagger, status, [self.run, *self.examples])

    def _lay_out_input(self) -> None:
        self.title = gr.Textbox(label="Title", max_lines=3)
        self.abstract = gr.Textbox(label="Abstract", lines=8, max_lines=14)
        label = "Or a file of papers (CSV, TSV, xlsx, JSON Lines, BibTeX)"
        self.upload = gr.File(label=label, height=110, elem_id="papers", elem_classes="upload")
        self.run = gr.Button("Suggest headings", variant="primary")
        with gr.Row(elem_classes="examples"):
            gr.HTML(markup.note("Examples"))
            self.examples = [gr.Button(example.name, size="sm") for example in PAPERS]
        source = self.card and self.card.training.label_source
        gr.HTML(
            markup.note(
                "Tags are suggestions for physics papers, not APS's classification."
                + (f" Training data: {source}." if source else "")
            )
            + markup.note(f"Up to {PAGE_PAPERS:,} papers and {PAGE_MEGABYTES} MB. {markup.PRIVACY}")
        )

    def _lay_out_evidence(self) -> None:
        self.tree = gr.HTML(elem_id="hierarchy")
        gr.HTML('<h3 class="section">Why this tag</h3>')
        self.why = gr.Dropdown(
            label="Tag to explain", container=False, filterable=False, interactive=True, elem_id="why"
        )
        self.passage = gr.HTML(elem_id="passage")
        gr.HTML('<h3 class="section">Take the tags with you</h3>')
        self.as_text = gr.Textbox(label="Tags as text", interactive=False, buttons=["copy"], max_lines=8)
        self.downloads = gr.HTML()

    def _connect(self) -> None:
        self.freshness = Freshness([self.title, self.abstract, self.upload], lambda: self._only(_INVITATION))
        decided = [self.answer, self.explorer, self.evidence, self.tree, self.as_text, self.downloads]
        settings = {self.threshold, self.anyway, self.upload}
        inputs = self.freshness.inputs | settings | {self.batch.slot}
        outputs = [*decided, self.scores, self.anyway, self.why, self.passage, *self.batch.outputs]

        gr.on(
            [self.run.click, self.title.submit, self.abstract.submit],
            self.score,
            inputs,
            outputs,
            **COMPUTING,
        )
        for button, example in zip(self.examples, PAPERS, strict=True):
            filled = self.freshness.fill_on_click(button, (*example.fields(), None))
            filled.then(self.score, inputs, outputs, **COMPUTING)
        self.batch.table.select(self.open_row, inputs, outputs, **COMPUTING)
        scroll_on([self.batch.table.select], self.answer)
        self.batch.connect(
            self.freshness, [self.threshold], lambda papers, f: physh_view.digest(papers, f[self.threshold])
        )

        # Also on new scores, in case the slider moved while they were computed.
        changes = [self.threshold.change, self.anyway.input, self.scores.change]
        gr.on(changes, self.decide, settings | {self.scores}, decided, **FOLLOWING)
        self.why.input(self.explain, [self.scores, self.why], self.passage, **FOLLOWING)
        self.upload.change(_default_threshold, [self.upload, self.threshold], self.threshold, **INSTANT)

    def score(self, fields: Fields) -> Iterator[Updates]:
        self.freshness.remember(fields)
        self.batch.drop(fields)
        yield self._only(markup.hint("Reading…"))
        try:
            if not fields[self.upload]:
                updates = self._show(make_paper(fields[self.title], fields[self.abstract]), fields)
            elif any((fields[part] or "").strip() for part in (self.title, self.abstract)):
                raise InputError("There is both a file and a pasted paper. Clear one of them.")
            else:
                reading = collect(stream_papers(Path(fields[self.upload]), on_page=True)).usable()
                updates = self._show(reading.records[0], fields)
                updates |= self.batch.start(fields, reading, self.registry.tagger().score)
        except LocusError as error:
            updates = {self.answer: markup.error(error)}
        yield updates if self.freshness.is_current(fields) else gr.skip()

    def open_row(self, fields: Fields, event: gr.SelectData) -> Updates:
        if (job := fields[self.batch.slot].get("job")) is None:
            return self._only(markup.hint("These results have expired. Suggest headings again."))
        updates = self._show(job.results[clicked_index(event)].paper, fields)
        return updates if self.freshness.is_current(fields) else gr.skip()

    def decide(self, fields: Fields) -> Updates:
        scores, threshold = fields[self.scores], fields[self.threshold]
        if scores is None or self.card is None:
            return gr.skip()
        if fields[self.anyway]:
            scores = replace(scores, objection=None, notices=tuple(scores.all_notices))
        answer = physh_view.answer(scores, threshold, named=bool(fields[self.upload]))
        if scores.objection:
            return {self.answer: answer, self.explorer: "", self.evidence: gr.update(visible=False)}
        return {
            self.answer: answer,
            self.explorer: physh_view.explorer(scores, threshold, self.card),
            self.evidence: gr.update(visible=True),
            self.tree: physh_view.hierarchy(scores, threshold),
            self.as_text: scores.as_text(threshold),
            self.downloads: physh_view.downloads([scores], threshold, "physh_tags"),
        }

    def explain(self, scores: PaperScores | None, label_id: str) -> str:
        return physh_view.support(scores, label_id) if scores else ""

    def _show(self, paper: Paper, fields: Fields) -> Updates:
        scores = self.registry.tagger().score(paper, explain=True)
        choices = physh_view.explainable(scores)
        first = choices[0][1] if choices else None
        return self.decide(fields | {self.scores: scores, self.anyway: False}) | {
            self.scores: scores,
            self.anyway: gr.update(value=False, visible=bool(scores.objection)),
            self.why: gr.update(choices=choices, value=first),
            self.passage: physh_view.support(scores, first),
        }

    def _only(self, message: str) -> Updates:
        return self.batch.hidden() | {
            self.answer: message,
            self.scores: None,
            self.explorer: "",
            self.anyway: gr.update(visible=False),
            self.evidence: gr.update(visible=False),
        }


def _default_threshold(upload: str | None, threshold: float) -> float:
    """Nobody reviews each paper of a file. A threshold that the user chose stays."""
    if threshold not in (INTERACTIVE_THRESHOLD, BATCH_THRESHOLD):
        return threshold
    return BATCH_THRESHOLD if upload else INTERACTIVE_THRESHOLD
