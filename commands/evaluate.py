"""evaluate protein, signals and physh."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer

from commands.common import (
    Bulk,
    Contacts,
    Heads,
    LabelledFile,
    Model,
    Output,
    Spans,
    Table,
    Vocabulary,
    check_output,
    reports_errors,
    say,
)
from commands.output import resumable
from commands.report import figure_table, markdown_table, mcc_table, titled_tables
from models.cards import Tier
from models.errors import InputError
from models.files import checksum
from models.physh.tags import INTERACTIVE_THRESHOLD
from models.physh.taxonomy import Taxonomy
from models.protein.labels import LEVEL
from models.registry import Registry
from models.thresholds import check_threshold, decide

if TYPE_CHECKING:
    from models.protein.dataset import ProteinTable

app = typer.Typer(help="Measure trained heads on labelled data.", no_args_is_help=True)


@app.command()
@reports_errors
def protein(
    table: Table,
    aggregator: Annotated[list[str] | None, typer.Option(help="May be repeated. Default: all.")] = None,
    model: Model = "fast",
    partition: int = 0,
    sample: Annotated[
        int | None, typer.Option(min=2, help="Only the proteins that train --sample holds out.")
    ] = None,
    contacts: Contacts = None,
    spans: Annotated[
        Path | None, typer.Option(help="Known signals, to see whether the residue weights lie on them.")
    ] = None,
    plastid_check: Annotated[
        bool,
        typer.Option("--plastid-check", help="Give glot_residue predicted contacts for plastid proteins."),
    ] = False,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Measure localization heads on one partition, from sequence alone."""
    check_output(output, [table, contacts, spans])
    from models.metrics import micro_f1_gain
    from models.protein import evaluation
    from models.protein.averaging import AveragedLocalizer, average
    from models.protein.dataset import ProteinTable, pooled_cache_for
    from models.protein.signals.annotations import Annotations

    registry, tier = Registry(heads), Tier(model)
    names = aggregator or [str(head.card.aggregator) for head in registry.checkpoints("protein", tier)]
    localizers = {name: registry.localizer(name, tier) for name in names}
    if tier == Tier.ACCURATE:
        first = localizers[names[0]]
        localizers["fast"] = first.partner if isinstance(first, AveragedLocalizer) else registry.localizer()
    scored, densities, reports = {}, [], []
    for name, localizer in localizers.items():
        card, committee = localizer.card, localizer.committee
        thresholds = np.array(card.thresholds[LEVEL])
        pooled_by = None if spans else pooled_cache_for(card.tier, localizer.aggregator)
        proteins = ProteinTable(table, localizer.backbone, contacts, card.max_residues, sample, pooled_by)
        rows = _partition(proteins, partition)
        scored[name] = evaluation.score_rows(committee, proteins, rows), thresholds
        if spans and (peptides := Annotations(spans, proteins).peptides(rows)):
            density = evaluation.weight_density(committee, thresholds, proteins, peptides)
            densities.append([name, len(peptides), density or "no weights"])
        if committee.reads_contacts and contacts:
            graphs = evaluation.compare_graphs(committee, thresholds, proteins, rows)
            reports.append(figure_table({f"{name}, {graph}": found for graph, found in graphs.items()}))
        if committee.reads_contacts and plastid_check:
            plastids = evaluation.check_plastids(committee, thresholds, proteins, rows)
            header = ["Plastid proteins", "Found", "Of", "Mean probability"]
            reports.append(markdown_table(header, [[graph, *found] for graph, found in plastids.items()]))
    truth = proteins.truth[rows]
    if tier == Tier.ACCURATE:
        for name in names:
            scores, thresholds = map(average, scored[name], scored["fast"])
            scored[f"{name} and fast, averaged"] = scores, thresholds
        calls = {name: decide(*found)[0] for name, found in scored.items()}
        fast = calls.pop("fast")
        gains = [[name, *micro_f1_gain(found, fast, truth)] for name, found in calls.items()]
        reports.append(markdown_table(["Micro-F1 gain over fast, 95% interval", "From", "To"], gains))
    figures = {name: evaluation.evaluate(*found, truth) for name, found in scored.items()}
    if densities:
        reports.append(markdown_table(["", "Peptides", "Density of weights inside, median"], densities))
    _write([figure_table(figures), mcc_table(figures), *reports], output)


@app.command()
@reports_errors
def signals(
    table: Table, spans: Spans, partition: int = 0, output: Output = None, heads: Heads = None
) -> None:
    """Measure the signal head on one partition, with the kinds that are not shown too."""
    check_output(output, [table, spans])
    from models.protein.dataset import ProteinTable
    from models.protein.signals.annotations import Annotations
    from models.protein.signals.evaluation import evaluate

    finder = Registry(heads).signal_finder()
    proteins = ProteinTable(table, finder.backbone)
    tables = evaluate(finder.network, Annotations(spans, proteins), _partition(proteins, partition))
    _write(titled_tables(tables), output)


@app.command()
@reports_errors
def physh(
    papers: LabelledFile,
    vocabulary: Vocabulary,
    threshold: float = INTERACTIVE_THRESHOLD,
    bulk: Bulk = False,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Measure the PhySH head at one threshold, with the top-1 fallback."""
    check_output(output, [papers, vocabulary])
    check_threshold(threshold)
    from models.physh.dataset import read_labelled
    from models.physh.evaluation import evaluate

    labelled = read_labelled(papers, Taxonomy(vocabulary), say)
    tagger = Registry(heads).tagger(Tier.BULK if bulk else Tier.FAST)
    figures, tables = evaluate(tagger.card, tagger.scorer, labelled, tagger.encoder, threshold)
    by_label = [mcc_table({level: found}) for level, found in figures.items()]
    _write([figure_table(figures), *titled_tables(tables), *by_label], output)


def _partition(proteins: ProteinTable, partition: int) -> np.ndarray:
    if len(rows := proteins.rows([partition])) < 2:
        raise InputError(f"The table has fewer than two proteins in partition {partition}.")
    return rows


def _write(tables: list[str], output: Path | None) -> None:
    report = "\n\n".join(tables) + "\n"
    with resumable(output, checksum(report.encode())) as sink:
        if not sink.done:
            sink.add(report)
