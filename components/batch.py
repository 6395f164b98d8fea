"""Scoring a whole file on the page: progress, cancelling, a table, a summary and downloads."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, NamedTuple

import gradio as gr

from components import markup
from components.events import BATCH_QUEUE, FOLLOWING, INSTANT, KEPT_SECONDS, Fields, Freshness, Updates
from models.errors import LocusError, Reading

_UPDATE_SECONDS = 0.5
_SUMMARY_BARS = 10
_LISTED_REFUSALS = 2000


class Digest(NamedTuple):
    """Results under one threshold."""

    rows: list[list[object]]
    calls: list[str]
    downloads: str


@dataclass(eq=False)
class Job:
    waiting: deque[Any]
    score: Callable[[Any], Any]
    total: int
    results: list[Any] = field(default_factory=list)
    # Why it ended early, if it did.
    stopped: str = ""


class BatchPanel:
    def __init__(
        self, noun: str, summary_title: str, columns: dict[str, str], colours: Sequence[str] = ()
    ) -> None:
        """`columns` maps each heading to its width. `colours` are the labels that have one, in order."""
        self._noun, self._summary_title, self._colours = noun, summary_title, list(colours)
        with gr.Column(visible=False, elem_id=f"{noun}-batch", elem_classes="batch") as self.panel:
            with gr.Row(elem_classes="progress"):
                self.progress = gr.HTML()
                self.cancel = gr.Button("Cancel", size="sm", scale=0)
            self.refusals = gr.HTML()
            with gr.Column(visible=False) as self.outcome:
                self.summary = gr.HTML()
                self.table = gr.Dataframe(
                    headers=["#", *columns],
                    column_widths=["9%", *columns.values()],
                    type="array",
                    interactive=False,
                    max_height=340,
                    wrap=True,
                    buttons=[],
                    show_label=False,
                )
        # The job is changed in place, so that its handler sees a cancel.
        self.slot = gr.State({}, time_to_live=KEPT_SECONDS)
        self._started, self._ended = gr.State(), gr.State()
        self.outputs = [
            self.panel,
            self.progress,
            self.cancel,
            self.refusals,
            self.outcome,
            self.slot,
            self._started,
        ]

    def connect(
        self, freshness: Freshness, settings: Sequence[Any], digest: Callable[[list[Any], Fields], Digest]
    ) -> None:
        """A change in `settings` digests the same results again."""

        def run(fields: Fields) -> Iterator[Updates]:
            slot, shown = fields[self.slot], 0.0
            if (job := slot.get("job")) is None:
                return
            try:
                while job.waiting and not job.stopped:
                    job.results.append(job.score(job.waiting.popleft()))
                    if slot.get("job") is not job or not freshness.is_current(fields):
                        return
                    if time.monotonic() - shown > _UPDATE_SECONDS and not job.stopped:
                        shown = time.monotonic()
                        yield {self.progress: self._progress(job)}
            except LocusError as error:
                job.stopped = str(error)
            finally:
                job.waiting.clear()
            yield self._end(job)

        def cancel(slot: dict[str, Job]) -> Updates:
            if (job := slot.get("job")) is None:
                return gr.skip()
            job.stopped = "Cancelled."
            return self._end(job)

        def show(fields: Fields) -> Updates:
            job = fields[self.slot].get("job")
            if job is None or not job.results or not (job.stopped or len(job.results) == job.total):
                return gr.skip()
            rows, calls, downloads = digest(list(job.results), fields)
            return {
                self.outcome: gr.update(visible=True),
                self.table: [[number, *row] for number, row in enumerate(rows, start=1)],
                self.summary: self._summary(calls) + downloads,
            }

        ending = [self.progress, self.cancel, self._ended]
        self._started.change(run, freshness.inputs | {self.slot}, ending, **BATCH_QUEUE)
        self.cancel.click(cancel, self.slot, ending, **INSTANT)
        changes = [self._ended.change, *(setting.change for setting in settings)]
        outputs = [self.outcome, self.table, self.summary]
        gr.on(changes, show, {self.slot, *settings}, outputs, **FOLLOWING)

    def start(self, fields: Fields, reading: Reading[Any], score: Callable[[Any], Any]) -> Updates:
        job = fields[self.slot]["job"] = Job(deque(reading.records), score, len(reading.records))
        return {
            self.panel: gr.update(visible=True),
            self.progress: self._progress(job),
            self.cancel: gr.update(visible=True),
            self.refusals: markup.notices(
                f"Skipped {refusal}" for refusal in reading.refusals[:_LISTED_REFUSALS]
            ),
            self.outcome: gr.update(visible=False),
            self.slot: fields[self.slot],
            self._started: object(),
        }

    def drop(self, fields: Fields) -> None:
        fields[self.slot].pop("job", None)

    def hidden(self) -> Updates:
        return {self.panel: gr.update(visible=False)}

    def _end(self, job: Job) -> Updates:
        return {
            self.progress: self._progress(job),
            self.cancel: gr.update(visible=False),
            self._ended: object(),
        }

    def _progress(self, job: Job) -> str:
        done = len(job.results)
        count = f"{done:,} of {job.total:,} {self._noun}s"
        if job.stopped or done == job.total:
            opening = "Click a row for its full view, or the dots in a heading to sort." if done else ""
            return markup.section(f"{job.stopped} {count} done".strip(), opening)
        state = "Scoring" if done else "Waiting to score"
        return (
            f'<h3 class="section">{state}: {count}</h3><progress max="{job.total}" value="{done}"></progress>'
        )

    def _summary(self, calls: list[str]) -> str:
        counts = Counter(calls).most_common(_SUMMARY_BARS)
        bars = "".join(
            markup.bar(
                escape(name),
                count / counts[0][1],
                colour_class=f"c{self._colours.index(name)}" if name in self._colours else "",
                text=f"{count:,}",
            )
            for name, count in counts
        )
        return f'{markup.note(self._summary_title)}<div class="summary">{bars}</div>'


def clicked_index(event: gr.SelectData) -> int:
    """By the row's own number, since sorting moves it."""
    return int(event.row_value[0]) - 1
