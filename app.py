"""Puts the tabs together and launches."""

from typing import Any

import gradio as gr

from components import api, physh_tab, protein_tab, server, viewer
from components.events import KEPT_SECONDS, QUEUE_LENGTH
from components.examples import EXAMPLES
from models.protein.databases import Databases
from models.registry import Registry


def build(registry: Registry, databases: Databases) -> gr.Blocks:
    gr.set_static_paths([viewer.LOCAL_SCRIPT.parent, EXAMPLES])
    sweep = (KEPT_SECONDS // 12, KEPT_SECONDS)
    with gr.Blocks(title="Locus", analytics_enabled=False, delete_cache=sweep) as page:
        gr.HTML(
            "<h1>Locus</h1><p>Where a protein goes in the cell, and where a paper goes in physics.</p>",
            elem_id="masthead",
        )
        with gr.Tab("Protein localization"):
            protein_tab.ProteinTab(registry, databases, page.load)
        with gr.Tab("PhySH tags") as tab:
            physh_tab.PhyshTab(registry, tab.select)
        api.expose(registry)
    return page.queue(max_size=QUEUE_LENGTH, api_open=False)


def serve(registry: Registry, **options: Any) -> None:
    server.launch(build(registry, Databases()), **options)


if __name__ == "__main__":
    serve(Registry())
