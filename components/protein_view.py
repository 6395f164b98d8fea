"""A localization as HTML: the answer, and the words around the evidence."""

from collections.abc import Sequence
from functools import cache
from html import escape

from components import markup
from components.examples import PROTEINS
from models.cards import Card
from models.files import ASSETS
from models.protein import export
from models.protein.labels import AGGREGATOR_SUMMARIES, COMPARTMENTS, LEVEL
from models.protein.results import GraphKind, Localization, Region, ResidueGraph, WeightKind

_GRAPH_MEANINGS = {
    GraphKind.CONTACTS: "Residues whose Cα atoms are in contact in the structure.",
    GraphKind.PREDICTED: "These contacts are ESM-2's prediction, not a measured structure.",
    GraphKind.NEIGHBOURS: "With no structure, each residue is linked to its neighbours along the sequence.",
    GraphKind.SIMILARITY: "Residues whose embeddings are alike, wherever they lie.",
}


def aggregator_label(card: Card) -> str:
    test = card.figures.get("test", {}).get(LEVEL)
    held_out = f" (test micro-F1 {test.micro_f1:.3f})" if test else ""
    return f"{card.aggregator}{held_out}: {AGGREGATOR_SUMMARIES.get(str(card.aggregator), '')}"


def answer(result: Localization, refusals: Sequence[str] = ()) -> str:
    protein, called = result.protein, result.localizations
    names = markup.listed([f'<strong class="c{COMPARTMENTS.index(name)}">{name}</strong>' for name in called])
    sentence = (
        f"No compartment passes its threshold. Best guess: {names}"
        if result.fallback
        else f"Predicted location: {names}"
    )
    facts = [protein.id[:80], f"{len(protein.sequence):,} residues"]
    facts += [
        f"known location: {', '.join(known.known)}"
        for known in PROTEINS
        if known.sequence == protein.sequence
    ]
    bars = "".join(
        markup.bar(name, result.probabilities[i], result.thresholds[i], name in called, f"c{i}")
        for i, name in sorted(enumerate(COMPARTMENTS), key=lambda item: -result.probabilities[item[0]])
    )
    shading = ";".join(f"--p{i}:{probability:.0%}" for i, probability in enumerate(result.probabilities))
    return (
        f'<h2 class="answer">{sentence}</h2>{markup.note(" · ".join(facts))}'
        f'<div class="picture"><div class="cell" style="{shading}">{_cell()}</div><div class="bars">{bars}'
        f"{markup.note('Bars are probabilities; marks are thresholds.')}</div></div>"
        + markup.notices([*result.notices, *(f"Skipped {refusal}" for refusal in refusals)])
    )


def overview(results: Sequence[Localization]) -> str:
    """One line for each protein, where there are several."""
    if len(results) < 2:
        return ""
    rows = "".join(
        f"<tr><td>{escape(result.protein.id[:80])}</td><td>{len(result.protein.sequence):,}</td>"
        f"<td>{', '.join(result.localizations)}{' (best guess)' if result.fallback else ''}</td></tr>"
        for result in results
    )
    header = "<tr><th>Protein</th><th>Residues</th><th>Predicted location</th></tr>"
    return f'<table class="overview">{header}{rows}</table>'


def weights_caption(result: Localization) -> str:
    if result.weight_kind is None:
        return markup.section(
            "No residue weights",
            f"{result.aggregator} reads one summary token, so it has no weight for each residue. "
            "Choose another aggregator to see which residues matter.",
        )
    if result.weight_kind == WeightKind.ATTENTION:
        caption = markup.section(
            "Attention along the sequence",
            f"How much of {result.aggregator}'s readout each residue gets, for all compartments together.",
        )
    else:
        caption = markup.section(
            "Contribution of each residue",
            f"{result.aggregator} has no attention. This is how far each residue moves the score for "
            f"{result.localizations[0]}: orange towards it, blue away.",
        )
    regions = "".join(_region(result, region) for region in result.strongest_regions())
    return caption + (
        f'<ul class="regions"><li class="note">Strongest regions</li>{regions}</ul>' if regions else ""
    )


def graph_caption(result: Localization, graph: ResidueGraph | None) -> str:
    if graph is None:
        return markup.section("No residue graph", f"{result.aggregator} uses none; glot and glot_residue do.")
    used = graph is result.graph
    text = _GRAPH_MEANINGS[graph.kind]
    if used and graph.kind == GraphKind.CONTACTS and -1 in result.protein.chain_index:
        text += " Those without coordinates are linked to their sequence neighbours."
    usage = (
        f"{result.aggregator} used this graph."
        if used
        else f"For reference: {result.aggregator} does not use it."
    )
    return markup.section(f"Residue graph: {graph.kind}", f"{text} {usage}")


def downloads(result: Localization, results: Sequence[Localization]) -> str:
    protein = result.protein
    links = [markup.download("Table (CSV)", "localizations", "csv", export.localization_table(results))]
    if result.weights is not None:
        stem = f"{protein.id[:50]}_{result.aggregator}_weights"
        links.append(markup.download("Residue weights (CSV)", stem, "csv", export.weight_table(result)))
        if protein.chain:
            text, suffix = export.weighted_structure(protein.chain, protein.along_chain(result.weights))
            links.append(markup.download("Structure with weights as B-factors", stem, suffix, text))
    return f'<h3 class="section">Downloads</h3><p class="downloads">{"".join(links)}</p>'


def _region(result: Localization, region: Region) -> str:
    numbers = result.protein.file_numbers()[region.start : region.stop]
    renumbered = numbers[0] and numbers[-1] and numbers[0] != str(region.start + 1)
    in_file = f" (file {escape(numbers[0])}–{escape(numbers[-1])})" if renumbered else ""
    whole = "attention" if result.weight_kind == WeightKind.ATTENTION else "support"
    return (
        f"<li><b>{region.start + 1}–{region.stop}</b>{in_file} "
        f"<code>{result.protein.sequence[region.start : region.stop]}</code> "
        f"{region.share:.0%} of the {whole}</li>"
    )


@cache
def _cell() -> str:
    return (ASSETS / "cell.svg").read_text(encoding="utf-8")
