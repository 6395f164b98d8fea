"""localize and tag."""

import json
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from commands.common import Bulk, Heads, Model, Output, check_output, reports_errors, say
from commands.streaming import checked
from models.cards import Tier
from models.errors import InputError, Reading
from models.files import csv_text
from models.physh.papers import Paper, stream_papers
from models.physh.tags import BATCH_THRESHOLD, TABLE_HEADER
from models.protein import export
from models.protein.inputs import read_file, stream_file
from models.protein.records import Protein
from models.registry import Registry
from models.thresholds import check_threshold


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False)]


@reports_errors
def localize(
    files: Annotated[list[Path], typer.Argument(help="FASTA, PDB or mmCIF, plain or gzipped.")],
    model: Model = "fast",
    aggregator: Annotated[str | None, typer.Option(help="Default: the best on validation data.")] = None,
    chain: Annotated[str | None, typer.Option(help="Only this chain of a structure.")] = None,
    sequence: Annotated[
        Path | None, typer.Option(help="FASTA with the full sequences of the chains.")
    ] = None,
    threshold: Annotated[float | None, typer.Option(help="Default: each compartment's own.")] = None,
    output_format: FormatOption = Format.CSV,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Predict the compartments and sorting signals of eukaryotic proteins."""
    check_output(output, [*files, sequence])
    if threshold is not None:
        check_threshold(threshold)
    given = read_file(sequence) if sequence else Reading()
    if given.refusals:
        raise InputError(" ".join(given.refusals))
    as_csv = output_format == Format.CSV
    with checked(files, lambda path: stream_file(path, given.records, chain)) as source:
        localizer = Registry(heads).localizer(aggregator, Tier(model))

        def render(protein: Protein) -> str:
            result = localizer.localize(protein, explain=not as_csv).at(threshold)
            _report(protein.id, result.notices)
            return (
                csv_text([export.table_row(result)]) if as_csv else json.dumps(export.record(result)) + "\n"
            )

        cards = localizer.card, localizer.finder and localizer.finder.card
        settings = cards, chain, threshold, [protein.sequence for protein in given.records]
        source.write(csv_text([export.TABLE_HEADER]) if as_csv else "", render, output, settings)


@reports_errors
def tag(
    file: Annotated[
        Path, typer.Argument(help="CSV, TSV, xlsx, JSON, JSON Lines or BibTeX, with titles and abstracts.")
    ],
    threshold: float = BATCH_THRESHOLD,
    bulk: Bulk = False,
    concepts: Annotated[
        bool, typer.Option("--concepts", help="In CSV, add rows for specific concepts.")
    ] = False,
    output_format: FormatOption = Format.JSONL,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Suggest PhySH disciplines, research areas and concepts for papers."""
    check_output(output, [file])
    check_threshold(threshold)
    as_csv = output_format == Format.CSV
    with checked([file], stream_papers) as source:
        tagger = Registry(heads).tagger(Tier.BULK if bulk else Tier.FAST)

        def render(paper: Paper) -> str:
            scores = tagger.score(paper)
            _report(paper.id, scores.all_notices)
            return (
                csv_text(scores.rows(threshold, concepts))
                if as_csv
                else json.dumps(scores.record(threshold)) + "\n"
            )

        source.write(
            csv_text([TABLE_HEADER]) if as_csv else "", render, output, (tagger.card, threshold, concepts)
        )


def _report(name: object, notices: Sequence[str]) -> None:
    for notice in notices:
        say(f"{name}: {notice}")
