"""A localization as HTML: the answer, and the words around the evidence."""

from functools import cache
from html import escape

from components import markup, tradeoff
from components.batch import Digest
from components.examples import PROTEINS
from components.theme import SIGNAL_COLOURS
from models.cards import Card
from models.files import ASSETS
from models.protein import export
from models.protein.labels import AGGREGATOR_SUMMARIES, COMPARTMENTS, LEVEL
from models.protein.results import GraphKind, Localization, Region, ResidueGraph, WeightKind

BATCH_COLUMNS = {"Protein": "22%", "Location": "30%", "Score": "13%", "Signals": "26%"}

_NOUNS = tradeoff.Nouns("compartments", "protein")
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


def answer(result: Localization) -> str:
    protein = result.protein
    lead = "No compartment passes its threshold. Best guess" if result.fallback else "Predicted location"
    facts = [protein.id[:80], f"{len(protein.sequence):,} residues"]
    facts += [
        f"known location: {', '.join(known.known)}"
        for known in PROTEINS
        if known.sequence == protein.sequence
    ]
    shading = ";".join(f"--p{i}:{probability:.0%}" for i, probability in enumerate(result.probabilities))
    return (
        f'<h2 class="answer">{lead}: {_calls(result)}</h2>{markup.note(" · ".join(facts))}{_traits(result)}'
        f'<div class="picture"><div class="cell" style="{shading}">{_cell()}</div>'
        f'<div class="bars">{_bars(result, result)}'
        f"{markup.note('Bars are probabilities; marks are thresholds.')}"
        f"</div></div>{markup.notices(result.notices)}"
    )


def variant(original: Localization, changed: Localization) -> str:
    shifts = changed.probabilities - original.probabilities
    most = int(abs(shifts).argmax())
    before, after = original.probabilities[most], changed.probabilities[most]
    effect = f"{COMPARTMENTS[most]} goes from {before:.2f} to {after:.2f}"
    sentence = f"{effect}." if abs(shifts[most]) >= 0.01 else "No probability moves by as much as 0.01."
    sides = "".join(
        f"<div><h4>{escape(title)}: {_calls(result)}{' (best guess)' * result.fallback}</h4>"
        f"{_bars(result, original)}{_traits(result)}</div>"
        for title, result in (("As given", original), (changed.protein.id[:80], changed))
    )
    return (
        f'<p class="in-words">{sentence}</p><div class="sides">{sides}</div>'
        + markup.note(
            "The variant is predicted from its sequence alone. The model was not trained on mutants."
        )
        + markup.notices(changed.notices)
    )


def curves(card: Card, threshold: float) -> str:
    # The fast head has seen the validation proteins, so an average is measured on the test ones alone.
    split = "test" if card.averaged_with else "validation"
    if not (figures := card.figures.get(split, {}).get(LEVEL)):
        return ""
    source = f" Labels: {card.training.label_source}." if card.training.label_source else ""
    measured = markup.note(f"With one threshold for all, on {figures.count:,} held-out proteins.{source}")
    words = f'<p class="in-words">{tradeoff.in_words(figures, threshold, _NOUNS)}</p>'
    return (
        f'<div class="beside"><div>{words}{measured}</div>{tradeoff.chart(figures, threshold, _NOUNS)}</div>'
    )


def digest(results: list[Localization], threshold: float | None) -> Digest:
    results = [result.at(threshold) for result in results]
    rows: list[list[object]] = [
        [
            result.protein.id[:80],
            ", ".join(result.localizations) + " (best guess)" * result.fallback,
            round(float(result.probabilities[COMPARTMENTS.index(result.localizations[0])]), 2),
            ", ".join(signal.name for signal in result.signals),
        ]
        for result in results
    ]
    table = markup.download("All proteins (CSV)", "localizations", "csv", export.localization_table(results))
    return Digest(
        rows, [name for result in results for name in result.localizations], markup.download_row(table)
    )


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
            f"How far each residue moves the score for {result.explained}: orange towards it, blue away.",
        )
    regions = "".join(_region(result, region) for region in result.strongest_regions())
    return caption + (
        f'<ul class="regions"><li class="note">Strongest regions</li>{regions}</ul>' if regions else ""
    )


def graph_caption(result: Localization, graph: ResidueGraph | None) -> str:
    if graph is None:
        return markup.section(
            "No residue graph",
            f"The {result.aggregator} aggregator uses none; glot and glot_residue, under Settings, do.",
        )
    used = graph is result.graph
    text = _GRAPH_MEANINGS[graph.kind]
    if used and graph.kind == GraphKind.CONTACTS and -1 in result.protein.chain_index:
        text += " Those without coordinates are linked to their sequence neighbours."
    usage = (
        f"{result.aggregator} used this graph."
        if used
        else f"For reference: the {result.aggregator} aggregator does not use it."
    )
    return markup.section(f"Residue graph: {graph.kind}", f"{text} {usage}")


def weight_downloads(result: Localization) -> str:
    if result.weights is None:
        return ""
    protein = result.protein
    stem = f"{protein.id[:50]}_{result.aggregator}_weights"
    links = markup.download("Residue weights (CSV)", stem, "csv", export.weight_table(result))
    if protein.chain:
        text, suffix = export.weighted_structure(protein.chain, protein.along_chain(result.weights))
        links += markup.download("Structure with weights as B-factors", stem, suffix, text)
    return links


def downloads(result: Localization, weight_links: str) -> str:
    table = markup.download("Table (CSV)", result.protein.id, "csv", export.localization_table([result]))
    return markup.download_row(table, weight_links)


def _calls(result: Localization) -> str:
    return markup.listed(
        [f'<strong class="c{COMPARTMENTS.index(name)}">{name}</strong>' for name in result.localizations]
    )


def _bars(result: Localization, ordered_as: Localization) -> str:
    called = result.localizations
    return "".join(
        markup.bar(
            COMPARTMENTS[i], result.probabilities[i], result.thresholds[i], COMPARTMENTS[i] in called, f"c{i}"
        )
        for i in (-ordered_as.probabilities).argsort()
    )


def _traits(result: Localization) -> str:
    if result.membrane is None:
        return ""
    traits = [
        f'<li style="border-color:{SIGNAL_COLOURS[signal.kind]}">'
        f"{signal.name} <b>{signal.start + 1}–{signal.stop}</b></li>"
        for signal in result.signals
    ] or ["<li>None of the signals that Locus detects</li>"]
    membrane = f"<li>{result.membrane_call} <b>{max(result.membrane, 1 - result.membrane):.2f}</b></li>"
    return f'<ul class="traits">{"".join(traits)}{membrane}</ul>'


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
