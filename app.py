"""Puts the tabs together and launches."""

import gradio as gr

from components import api, physh_tab, protein_tab, viewer
from components.examples import EXAMPLES
from components.theme import THEME
from models.files import ASSETS
from models.protein.databases import Databases
from models.protein.inputs import MAX_UPLOAD_MEGABYTES
from models.registry import Registry

HOUR = 3600


def build(registry: Registry, databases: Databases) -> gr.Blocks:
    gr.set_static_paths([viewer.LOCAL_SCRIPT.parent, EXAMPLES])
    with gr.Blocks(title="Locus", analytics_enabled=False, delete_cache=(HOUR, HOUR)) as page:
        gr.HTML(
            "<h1>Locus</h1><p>Where a protein goes in the cell, and where a paper goes in physics.</p>",
            elem_id="masthead",
        )
        with gr.Tab("Protein localization"):
            protein_tab.ProteinTab(registry, databases, page.load)
        with gr.Tab("PhySH tags") as tab:
            physh_tab.PhyshTab(registry, tab.select)
        api.expose(registry)
    return page.queue(max_size=64)


if __name__ == "__main__":
    build(Registry(), Databases()).launch(
        theme=THEME,
        css_paths=ASSETS / "style.css",
        max_file_size=f"{MAX_UPLOAD_MEGABYTES}mb",
        footer_links=["api"],
        ssr_mode=False,
        run_history=False,
        enable_monitoring=False,
    )
