"""/localize and /tag, which return the command line's JSON records."""

from typing import Any

import gradio as gr

from components.events import MODEL_QUEUE
from models.cards import Tier
from models.errors import InputError, LocusError
from models.limits import API_PROTEINS
from models.physh.papers import make_paper
from models.physh.tags import INTERACTIVE_THRESHOLD
from models.protein.export import record
from models.protein.inputs import read_pasted
from models.registry import Registry
from models.thresholds import check_threshold


def expose(registry: Registry) -> None:
    def localize(sequence: str, aggregator: str = "", model: str = "fast") -> list[dict[str, Any]]:
        """Compartments and sorting signals for a sequence, or for each protein in FASTA text."""
        try:
            if not isinstance(sequence, str):
                raise InputError("The sequence must be text.")
            if model not in (Tier.FAST, Tier.ACCURATE):
                raise InputError("The model must be fast or accurate.")
            reading = read_pasted(sequence, API_PROTEINS)
            if reading.refusals:
                raise InputError(" ".join(reading.refusals))
            localizer = registry.localizer(aggregator, Tier(model))
            return [record(localizer.localize(protein)) for protein in reading.records]
        except LocusError as error:
            raise gr.Error(str(error), print_exception=False) from error

    def tag(title: str, abstract: str, threshold: float = INTERACTIVE_THRESHOLD) -> dict[str, Any]:
        """PhySH disciplines, research areas and concepts for a paper."""
        try:
            paper, threshold = make_paper(title, abstract), check_threshold(threshold)
            return registry.tagger().score(paper).record(threshold)
        except LocusError as error:
            raise gr.Error(str(error), print_exception=False) from error

    gr.api(localize, api_name="localize", **MODEL_QUEUE)
    gr.api(tag, api_name="tag", **MODEL_QUEUE)
