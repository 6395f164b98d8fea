"""The protein tab. It stores no result: each event reads the fields again, and the backbone remembers."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from components import markup, plots, protein_view, viewer
from components.events import COMPUTING, Fields, Freshness, Updates, load_when_seen, scroll_on_click
from components.examples import PROTEINS
from models.errors import LocusError, ModelError, Reading
from models.protein.databases import Databases
from models.protein.inputs import MAX_PAGE_PROTEINS, read_request
from models.protein.records import Protein
from models.protein.results import Localization, ResidueGraph
from models.registry import Registry

_INVITATION = markup.hint(
    "Paste a sequence, add a structure or pick an example. The prediction appears here."
)
_SCOPE = (
    "For eukaryotic proteins only: a bacterial or archaeal protein gets an answer too, and it means nothing."
)
_WEIGHT, _PLDDT = "Residue weight", "pLDDT"


class ProteinTab:
    def __init__(self, registry: Registry, databases: Databases, seen: Callable[..., Any]) -> None:
        self.registry, self.databases = registry, databases
        status = gr.HTML(visible=False, elem_id="protein-status")
        with gr.Row(elem_classes="workspace"):
            with gr.Column(scale=2, min_width=300):
                self._lay_out_input()
            with gr.Column(scale=3, min_width=300):
                self._lay_out_answer()
        with gr.Column(visible=False, elem_id="evidence") as self.evidence:
            self._lay_out_evidence()
        self._connect()
        scroll_on_click([self.run, *self.examples], self.answer)
        load_when_seen(seen, registry.localizer, status, [self.run, *self.examples])

    def _lay_out_input(self) -> None:
        self.text = gr.Textbox(
            label="Sequence or FASTA",
            placeholder="Beside a structure, this is its full sequence",
            lines=4,
            max_lines=6,
            autoscroll=False,
            elem_id="sequence",
        )
        self.upload = gr.File(label="Structure or FASTA file (PDB, mmCIF, .gz)", height=110, elem_id="upload")
        self.identifier = gr.Textbox(
            label="UniProt accession or PDB id", placeholder="P60568 or 4HHB", max_lines=1
        )
        self.run = gr.Button("Predict location", variant="primary")
        with gr.Row(elem_classes="examples"):
            gr.HTML(markup.note("Examples"))
            self.examples = [gr.Button(example.name, size="sm") for example in PROTEINS]
        gr.HTML(markup.note(_SCOPE))

    def _lay_out_answer(self) -> None:
        self.answer = gr.HTML(_INVITATION, elem_id="protein-answer")
        try:
            cards = [head.card for head in self.registry.checkpoints("protein")]
        except ModelError:  # Reported when the tab is opened.
            cards = []
        choices = [(protein_view.aggregator_label(card), str(card.aggregator)) for card in cards]
        self.aggregators = [name for _, name in choices]
        with gr.Column(visible=False) as self.pickers:
            self.chosen = gr.Dropdown(label="Chain", filterable=False, interactive=True, elem_id="chosen")
            self.aggregator = gr.Dropdown(choices, label="Aggregator", filterable=False, elem_id="aggregator")
            self.overview = gr.HTML()

    def _lay_out_evidence(self) -> None:
        self.weights_caption = gr.HTML(elem_id="weights-caption")
        self.track = gr.Plot(show_label=False, elem_id="track")
        with gr.Column() as self.structure_panel:
            gr.HTML(markup.section("Structure", "Drag to turn, scroll to zoom."))
            self.colour = gr.Radio([_WEIGHT, _PLDDT], value=_WEIGHT, label="Colour by", container=False)
            self.structure = gr.HTML(elem_id="structure")
        self.graph_caption = gr.HTML(elem_id="graph-caption")
        self.predict_contacts = gr.Checkbox(label="Predict contacts with ESM-2", container=False)
        with gr.Row() as self.graph_panel:
            self.map = gr.Plot(show_label=False, min_width=300, elem_id="graph-map")
            self.network = gr.Plot(show_label=False, min_width=300, elem_id="graph-network")
        question = markup.section("Do the aggregators agree?", "Brackets mark what each one calls.")
        self.compare_caption = gr.HTML(question)
        self.compare = gr.Button("Compare aggregators", elem_id="compare")
        self.comparison = gr.Plot(show_label=False, visible=False, elem_id="comparison")
        self.downloads = gr.HTML()

    def _connect(self) -> None:
        fields: list[gr.Textbox | gr.File] = [self.text, self.upload, self.identifier]
        self.freshness = Freshness(fields, lambda: self._only(_INVITATION))
        inputs = self.freshness.inputs | {self.chosen, self.aggregator, self.predict_contacts, self.colour}
        blocks = [block for block in vars(self).values() if isinstance(block, gr.blocks.Block)]
        outputs = [block for block in blocks if block not in (*fields, self.run)]

        def on(triggers: list[Any], handler: Callable[[Fields], Updates], *busy: gr.HTML) -> None:
            def unless_edited(values: Fields) -> Updates:
                updates = handler(values)
                return updates if self.freshness.is_current(values) else gr.skip()

            progress = {"show_progress": "minimal", "show_progress_on": list(busy)}
            gr.on(triggers, unless_edited, inputs, outputs, **COMPUTING | progress)

        on(
            [self.chosen.input, self.aggregator.input, self.predict_contacts.input],
            self.show,
            self.answer,
            self.graph_caption,
        )
        on([self.colour.input], self.recolour, self.structure)
        on([self.compare.click], self.show_comparison, self.compare_caption)
        submits = [self.run.click, self.text.submit, self.identifier.submit]
        gr.on(submits, self.predict, inputs, outputs, **COMPUTING)
        for button, example in zip(self.examples, PROTEINS, strict=True):
            filled = self.freshness.fill_on_click(button, example.fields())
            filled.then(self.predict, inputs, outputs, **COMPUTING)

    def predict(self, fields: Fields) -> Iterator[Updates]:
        self.freshness.remember(fields)
        yield self._only(markup.hint("Reading the protein…"))
        updates = self.show(fields | {self.chosen: None, self.predict_contacts: False, self.colour: _WEIGHT})
        yield updates if self.freshness.is_current(fields) else gr.skip()

    def show(self, fields: Fields) -> Updates:
        try:
            reading, index = self._read(fields)
            protein, predict = reading.records[index], fields[self.predict_contacts]
            localizer = self.registry.localizer(fields[self.aggregator])
            result = localizer.localize(protein, predict)
            # A ribosome has eighty chains, so only the chosen one of a large structure is scored.
            others = reading.records if len(reading.records) <= MAX_PAGE_PROTEINS else [protein]
            results = [result if other is protein else localizer.localize(other) for other in others]
            graph = result.graph
            if graph is None or (predict and not localizer.network.reads_contacts):
                graph = localizer.contacts(protein, predict)
        except LocusError as error:
            return self._only(markup.error(error))
        names = [
            (
                f"{other.chain.name if other.chain else other.id[:60]} ({len(other.sequence):,} residues)",
                number,
            )
            for number, other in enumerate(reading.records)
        ]
        return {
            self.answer: protein_view.answer(result, reading.refusals),
            self.pickers: gr.update(visible=True),
            self.chosen: gr.update(
                choices=names,
                value=index,
                visible=len(names) > 1,
                label="Chain" if protein.chain else "Protein",
            ),
            self.overview: protein_view.overview(results),
            self.downloads: protein_view.downloads(result, results),
            self.predict_contacts: gr.update(value=predict, visible=protein.chain is None),
        } | self._evidence(result, graph, fields[self.colour])

    def recolour(self, fields: Fields) -> Updates:
        try:
            reading, index = self._read(fields)
            result = self.registry.localizer(fields[self.aggregator]).localize(reading.records[index])
        except LocusError as error:
            return self._only(markup.error(error))
        return {self.structure: viewer.structure_view(result, fields[self.colour] == _PLDDT)}

    def show_comparison(self, fields: Fields) -> Updates:
        try:
            reading, index = self._read(fields)
            protein, predict = reading.records[index], fields[self.predict_contacts]
            results = [self.registry.localizer(name).localize(protein, predict) for name in self.aggregators]
        except LocusError as error:
            return self._only(markup.error(error))
        return {
            self.compare: gr.update(visible=False),
            self.comparison: gr.update(value=plots.comparison(results), visible=True),
        }

    def _read(self, fields: Fields) -> tuple[Reading[Protein], int]:
        upload = Path(fields[self.upload]) if fields[self.upload] else None
        reading = read_request(fields[self.text] or "", upload, fields[self.identifier] or "", self.databases)
        if (index := fields[self.chosen]) not in range(len(reading.records)):
            index = next((i for i, protein in enumerate(reading.records) if protein.sequence_given), 0)
        return reading, index

    def _evidence(self, result: Localization, graph: ResidueGraph | None, colour: str) -> Updates:
        chain, track = result.protein.chain, plots.weight_track(result)
        return {
            self.evidence: gr.update(visible=True),
            self.weights_caption: protein_view.weights_caption(result),
            self.track: gr.update(value=track, visible=track is not None),
            self.structure_panel: gr.update(visible=chain is not None),
            self.colour: gr.update(value=colour, visible=chain is not None and chain.plddt is not None),
            self.structure: viewer.structure_view(result, colour == _PLDDT),
            self.graph_caption: protein_view.graph_caption(result, graph),
            self.graph_panel: gr.update(visible=graph is not None),
            self.map: plots.graph_map(result, graph) if graph else None,
            self.network: plots.graph_network(result, graph) if graph else None,
            self.compare: gr.update(visible=True),
            self.comparison: gr.update(visible=False),
        }

    def _only(self, message: str) -> Updates:
        return {
            self.answer: message,
            self.pickers: gr.update(visible=False),
            self.evidence: gr.update(visible=False),
        }
