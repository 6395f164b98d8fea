"""The lower half of the protein tab: weights, structure, graph, mutations and downloads."""

import gradio as gr
import plotly.graph_objects as go

from components import markup, plots, protein_view, viewer
from components.events import Updates
from models.protein.results import Localization, ResidueGraph

WEIGHT, PLDDT = "Residue weight", "pLDDT"


class Evidence:
    def __init__(self) -> None:
        # Never shown. It makes the browser load Plotly now, and not in the visitor's first wait.
        gr.Plot(go.Figure(go.Bar(), {"template": "none"}), elem_id="plotly-preload")
        with gr.Column(visible=False, elem_id="evidence", elem_classes="evidence") as self.panel:
            self.weights_caption = gr.HTML(elem_id="weights-caption")
            self.track = gr.Plot(show_label=False, elem_id="track")
            with gr.Column() as self.structure_panel:
                gr.HTML(markup.section("Structure", "Drag to turn, scroll to zoom."))
                self.colour = gr.Radio([WEIGHT, PLDDT], value=WEIGHT, label="Colour by", container=False)
                self.structure = gr.HTML(elem_id="structure")
            gr.HTML(
                markup.section(
                    "What if it were different?", "Mutate or delete residues, and see both predictions."
                )
            )
            with gr.Row(elem_id="mutation"):
                self.change = gr.Textbox(
                    label="Mutation or deletion", placeholder="K12A, del 1-25", container=False, max_lines=1
                )
                self.mutate = gr.Button("Predict the variant", size="md")
            self.variant = gr.HTML(elem_id="variant")
            self.graph_caption = gr.HTML(elem_id="graph-caption")
            self.predict_contacts = gr.Checkbox(label="Predict contacts with ESM-2", container=False)
            with gr.Row() as self.graph_panel:
                self.map = gr.Plot(show_label=False, min_width=300, elem_id="graph-map")
                self.network = gr.Plot(show_label=False, min_width=300, elem_id="graph-network")
            question = markup.section("Do the aggregators agree?", "Brackets mark what each one calls.")
            self.compare_caption = gr.HTML(question)
            self.compare = gr.Button("Compare aggregators", elem_id="compare")
            self.comparison = gr.Plot(show_label=False, visible=False, elem_id="comparison")
            gr.HTML('<h3 class="section">Downloads</h3>')
            self.downloads = gr.HTML()

    def show(self, result: Localization, graph: ResidueGraph | None, colour: str, predicted: bool) -> Updates:
        chain, track = result.protein.chain, plots.weight_track(result)
        return {
            self.panel: gr.update(visible=True),
            self.weights_caption: protein_view.weights_caption(result),
            self.track: gr.update(value=track, visible=track is not None),
            self.structure_panel: gr.update(visible=chain is not None),
            self.colour: gr.update(value=colour, visible=chain is not None and chain.plddt is not None),
            self.structure: viewer.structure_view(result, colour == PLDDT),
            self.graph_caption: protein_view.graph_caption(result, graph),
            self.predict_contacts: gr.update(value=predicted, visible=chain is None),
            self.graph_panel: gr.update(visible=graph is not None),
            self.map: plots.graph_map(result, graph) if graph else None,
            self.network: plots.graph_network(result, graph) if graph else None,
            self.compare: gr.update(visible=True),
            self.comparison: gr.update(visible=False),
        }
