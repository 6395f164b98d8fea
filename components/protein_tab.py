"""The protein tab. An event that needs a model reads the fields again, and the backbone remembers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gradio as gr

from components import markup, plots, protein_view, viewer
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
from components.examples import PROTEINS
from components.protein_evidence import PLDDT, WEIGHT, Evidence
from components.threshold import threshold_slider
from models.cards import Card, Tier
from models.errors import InputError, LocusError, Reading
from models.limits import PAGE_MEGABYTES, PAGE_PROTEINS
from models.protein.databases import Databases
from models.protein.inputs import read_request
from models.protein.labels import COMPARTMENTS
from models.protein.mutations import mutate
from models.protein.records import Protein
from models.protein.results import Localization
from models.protein.sequences import MAX_SEQUENCE_LENGTH
from models.registry import Registry

if TYPE_CHECKING:
    from models.protein.localizer import Localizer

_INVITATION = markup.hint(
    "Paste a sequence, add a structure or pick an example. The prediction appears here."
)
_SCOPE = (
    "For eukaryotic proteins only: a bacterial or archaeal protein gets an answer too, and it means nothing."
)
_LIMITS = (
    f"Up to {PAGE_PROTEINS} sequences of {MAX_SEQUENCE_LENGTH:,} residues, and {PAGE_MEGABYTES} MB unpacked."
)


@dataclass(frozen=True, eq=False)
class Shown:
    """What a new threshold needs, and nothing as large as a structure or a graph."""

    index: int
    result: Localization
    card: Card
    weight_downloads: str
    variant: Localization | None = None


class ProteinTab:
    def __init__(self, registry: Registry, databases: Databases, seen: Callable[..., Any]) -> None:
        self.registry, self.databases = registry, databases
        self.cards = {tier: installed_cards(registry, "protein", tier) for tier in (Tier.FAST, Tier.ACCURATE)}
        status = gr.HTML(visible=False, elem_id="protein-status")
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300):
                self._lay_out_input()
            with gr.Column(scale=3, min_width=300):
                self.batch = BatchPanel(
                    "protein", "Proteins in each compartment", protein_view.BATCH_COLUMNS, COMPARTMENTS
                )
                self.answer = gr.HTML(_INVITATION, elem_id="protein-answer")
                with gr.Accordion("Settings", open=False, elem_id="settings"):
                    self._lay_out_settings()
        self.evidence = Evidence()
        self.shown = gr.State(time_to_live=KEPT_SECONDS)
        self._connect()
        scroll_on([button.click for button in (self.run, *self.examples)], self.answer)
        load_when_seen(seen, self._warm_up, status, [self.run, *self.examples])

    def _warm_up(self) -> None:
        """The first prediction and the first figure of a process take a second longer than any other."""
        plots.weight_track(self.registry.localizer().localize(Protein("example", PROTEINS[0].sequence[:50])))

    def _lay_out_input(self) -> None:
        self.text = gr.Textbox(
            label="Sequence or FASTA",
            placeholder="Beside a structure, this is its full sequence",
            lines=4,
            max_lines=6,
            autoscroll=False,
            elem_id="sequence",
        )
        label = "Structure or FASTA file (PDB, mmCIF, .gz)"
        self.upload = gr.File(label=label, height=110, elem_id="upload", elem_classes="upload")
        self.identifier = gr.Textbox(
            label="UniProt accession or PDB id", placeholder="P60568 or 4HHB", max_lines=1
        )
        self.run = gr.Button("Predict location", variant="primary")
        with gr.Row(elem_classes="examples"):
            gr.HTML(markup.note("Examples"))
            self.examples = [gr.Button(example.name, size="sm") for example in PROTEINS]
        gr.HTML(markup.note(_SCOPE) + markup.note(f"{_LIMITS} {markup.PRIVACY}"))

    def _lay_out_settings(self) -> None:
        fast = self.cards[Tier.FAST]
        models = [
            ("Fast", Tier.FAST.value),
            ("Accurate (a larger encoder; the first use takes a minute)", Tier.ACCURATE.value),
        ]
        self.model = gr.Radio(
            models, value=Tier.FAST.value, label="Model", visible=bool(self.cards[Tier.ACCURATE])
        )
        choices = [(protein_view.aggregator_label(card), str(card.aggregator)) for card in fast]
        self.aggregator = gr.Dropdown(choices, label="Aggregator", filterable=False, elem_id="aggregator")
        self.tuned = gr.Checkbox(True, label="Give each compartment its own tuned threshold", container=False)
        self.threshold = threshold_slider(next(iter(fast), None), "protein-threshold")
        self.curves = gr.HTML(elem_id="protein-curves")

    def _connect(self) -> None:
        evidence, settings = self.evidence, [self.tuned, self.threshold]
        self.freshness = Freshness([self.text, self.upload, self.identifier], lambda: self._only(_INVITATION))
        inputs = self.freshness.inputs | {self.model, self.aggregator, self.shown, self.batch.slot, *settings}
        inputs |= {evidence.predict_contacts, evidence.colour, evidence.change}
        outputs = [self.answer, self.curves, self.shown, *self.batch.outputs, *vars(evidence).values()]

        def on(triggers: list[Any], handler: Callable[[Fields], Updates], busy: gr.HTML) -> None:
            def unless_edited(fields: Fields) -> Updates:
                return self._guarded(handler, fields) if fields[self.shown] else gr.skip()

            progress = {"show_progress": "minimal", "show_progress_on": busy}
            gr.on(triggers, unless_edited, inputs, outputs, **COMPUTING | progress)

        on([self.model.input, self.aggregator.input], self.start, self.answer)
        on([evidence.predict_contacts.input], self.show_again, evidence.graph_caption)
        on([evidence.colour.input], self.recolour, evidence.structure)
        on([evidence.compare.click], self.show_comparison, evidence.compare_caption)
        on([evidence.mutate.click, evidence.change.submit], self.show_variant, evidence.variant)
        gr.on(
            [self.run.click, self.text.submit, self.identifier.submit],
            self.predict,
            inputs,
            outputs,
            **COMPUTING,
        )
        for button, example in zip(self.examples, PROTEINS, strict=True):
            filled = self.freshness.fill_on_click(button, example.fields())
            filled.then(self.predict, inputs, outputs, **COMPUTING)
        self.batch.table.select(self.open_row, inputs, outputs, **COMPUTING)
        scroll_on([self.batch.table.select], self.answer)
        self.batch.connect(
            self.freshness, settings, lambda results, f: protein_view.digest(results, self._threshold(f))
        )

        decided = [self.answer, self.curves, evidence.variant, evidence.downloads]
        changes = [self.tuned.change, self.threshold.change]
        gr.on(changes, self.decide, {self.shown, *settings}, decided, **FOLLOWING)
        self.threshold.change(None, outputs=self.tuned, js="() => false", **INSTANT)
        self.model.change(
            lambda tier: gr.update(visible=tier == Tier.FAST), self.model, self.aggregator, **INSTANT
        )

    def predict(self, fields: Fields) -> Iterator[Updates]:
        self.freshness.remember(fields)
        self.batch.drop(fields)
        yield self._only(markup.hint("Reading the protein…"))
        fresh = {self.shown: None, self.evidence.predict_contacts: False, self.evidence.colour: WEIGHT}
        yield self._guarded(self.start, fields | fresh)

    def start(self, fields: Fields) -> Updates:
        """Show one protein at once; any others follow as a batch."""
        reading, localizer = self._read(fields), self._localizer(fields)
        given = next((i for i, protein in enumerate(reading.records) if protein.sequence_given), 0)
        updates = self._show(fields, reading, fields[self.shown].index if fields[self.shown] else given)
        if len(reading.records) + len(reading.refusals) > 1:
            updates |= self.batch.start(
                fields, reading, lambda p: _light(localizer.localize(p, explain=False))
            )
        return updates

    def open_row(self, fields: Fields, event: gr.SelectData) -> Updates:
        return self._guarded(lambda _: self._show(fields, self._read(fields), clicked_index(event)), fields)

    def show_again(self, fields: Fields) -> Updates:
        return self._show(fields, self._read(fields), fields[self.shown].index)

    def decide(self, fields: Fields) -> Updates:
        if (shown := fields[self.shown]) is None:
            return gr.skip()
        threshold = self._threshold(fields)
        result = shown.result.at(threshold)
        return {
            self.answer: protein_view.answer(result),
            self.curves: protein_view.curves(shown.card, fields[self.threshold]),
            self.evidence.variant: protein_view.variant(result, shown.variant.at(threshold))
            if shown.variant
            else "",
            self.evidence.downloads: protein_view.downloads(result, shown.weight_downloads),
        }

    def recolour(self, fields: Fields) -> Updates:
        result = self._localizer(fields).localize(self._protein(fields))
        return {self.evidence.structure: viewer.structure_view(result, fields[self.evidence.colour] == PLDDT)}

    def show_comparison(self, fields: Fields) -> Updates:
        protein, predict = self._protein(fields), fields[self.evidence.predict_contacts]
        localizers = (self.registry.localizer(card.aggregator) for card in self.cards[Tier.FAST])
        results = [localizer.localize(protein, predict, explain=False) for localizer in localizers]
        return {
            self.evidence.compare: gr.update(visible=False),
            self.evidence.comparison: gr.update(value=plots.comparison(results), visible=True),
        }

    def show_variant(self, fields: Fields) -> Updates:
        shown = fields[self.shown]
        try:
            changed = mutate(shown.result.protein, fields[self.evidence.change] or "")
        except InputError as error:
            return {self.evidence.variant: markup.error(error), self.shown: replace(shown, variant=None)}
        variant = self._localizer(fields).localize(
            changed, fields[self.evidence.predict_contacts], explain=False
        )
        shown = replace(shown, variant=_light(variant))
        return self.decide(fields | {self.shown: shown}) | {self.shown: shown}

    def _show(self, fields: Fields, reading: Reading[Protein], index: int) -> Updates:
        protein, predict = reading.records[index], fields[self.evidence.predict_contacts]
        localizer = self._localizer(fields)
        result = localizer.localize(protein, predict)
        graph = result.graph
        if graph is None or (predict and not localizer.committee.reads_contacts):
            graph = localizer.contacts(protein, predict)
        shown = Shown(index, _light(result), localizer.card, protein_view.weight_downloads(result))
        evidence = self.evidence.show(result, graph, fields[self.evidence.colour], predict)
        return self.decide(fields | {self.shown: shown}) | evidence | {self.shown: shown}

    def _guarded(self, handler: Callable[[Fields], Updates], fields: Fields) -> Updates:
        try:
            updates = handler(fields)
        except LocusError as error:
            updates = self._only(markup.error(error))
        return updates if self.freshness.is_current(fields) else gr.skip()

    def _read(self, fields: Fields) -> Reading[Protein]:
        upload = Path(fields[self.upload]) if fields[self.upload] else None
        return read_request(fields[self.text] or "", upload, fields[self.identifier] or "", self.databases)

    def _protein(self, fields: Fields) -> Protein:
        return self._read(fields).records[fields[self.shown].index]

    def _localizer(self, fields: Fields) -> "Localizer":
        tier = Tier(fields[self.model] or Tier.FAST)
        return self.registry.localizer(fields[self.aggregator] if tier == Tier.FAST else None, tier)

    def _threshold(self, fields: Fields) -> float | None:
        return None if fields[self.tuned] else fields[self.threshold]

    def _only(self, message: str) -> Updates:
        return self.batch.hidden() | {
            self.answer: message,
            self.shown: None,
            self.evidence.panel: gr.update(visible=False),
        }


def _light(result: Localization) -> Localization:
    return replace(
        result, protein=Protein(result.protein.id, result.protein.sequence), weights=None, graph=None
    )
