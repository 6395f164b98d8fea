"""evaluate protein and evaluate physh."""

from pathlib import Path
from typing import Annotated

import typer

from commands.common import (
    Contacts,
    Heads,
    Model,
    Output,
    Table,
    Vocabulary,
    check_output,
    reports_errors,
    write,
)
from commands.report import figure_table, markdown_table, mcc_table
from models.cards import Tier
from models.errors import InputError
from models.physh.tags import INTERACTIVE_THRESHOLD
from models.physh.taxonomy import Taxonomy
from models.registry import Registry
from models.thresholds import check_threshold

app = typer.Typer(help="Measure trained heads on labelled data.", no_args_is_help=True)


@app.command()
@reports_errors
def protein(
    table: Table,
    aggregator: Annotated[list[str] | None, typer.Option(help="May be repeated. Default: all.")] = None,
    model: Model = Tier.FAST,
    partition: int = 0,
    contacts: Contacts = None,
    plastid_check: Annotated[
        bool,
        typer.Option("--plastid-check", help="Give glot_residue predicted contacts for plastid proteins."),
    ] = False,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Measure localization heads on one partition, from sequence alone."""
    check_output(output, [table, contacts])
    from models.protein import evaluation
    from models.protein.dataset import ProteinTable

    registry = Registry(heads)
    names = aggregator or [str(head.card.aggregator) for head in registry.checkpoints("protein", model)]
    tables: dict[str, ProteinTable] = {}
    figures, graph_reports = {}, []
    for name in names:
        localizer = registry.localizer(name, model)
        network, thresholds, backbone = localizer.network, localizer.thresholds, localizer.backbone
        proteins = tables[backbone.name] = tables.get(backbone.name) or ProteinTable(
            table, backbone, contacts
        )
        if len(rows := proteins.rows([partition])) < 2:
            raise InputError(f"{table.name} has fewer than two proteins in partition {partition}.")
        scores = evaluation.score_rows(network, proteins, rows)
        figures[name] = evaluation.evaluate(scores, thresholds, proteins.truth[rows])
        if network.reads_contacts and contacts:
            graphs = evaluation.compare_graphs(network, thresholds, proteins, rows)
            graph_reports.append(figure_table({f"{name}, {graph}": found for graph, found in graphs.items()}))
        if network.reads_contacts and plastid_check:
            plastids = evaluation.check_plastids(network, thresholds, proteins, rows)
            header = ["Plastid proteins", "Found", "Of", "Mean probability"]
            graph_reports.append(
                markdown_table(header, [[graph, *found] for graph, found in plastids.items()])
            )
    write("\n\n".join([figure_table(figures), mcc_table(figures), *graph_reports]) + "\n", output)


@app.command()
@reports_errors
def physh(
    papers: Annotated[
        Path, typer.Argument(help="JSON Lines with title, abstract, disciplines and concepts.")
    ],
    vocabulary: Vocabulary,
    threshold: float = INTERACTIVE_THRESHOLD,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Measure the PhySH head at one threshold, with the top-1 fallback."""
    check_output(output, [papers, vocabulary])
    check_threshold(threshold)
    from models.physh.dataset import LabelledPapers
    from models.physh.training import evaluate

    labelled = LabelledPapers(papers, Taxonomy(vocabulary))
    tagger = Registry(heads).tagger()
    figures = evaluate(tagger.card, tagger.chain, labelled, tagger.encoder, threshold)
    tables = [figure_table(figures), *(mcc_table({level: found}) for level, found in figures.items())]
    write("\n\n".join(tables) + "\n", output)
