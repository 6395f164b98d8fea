"""localize and tag."""

import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from tqdm import tqdm

from commands.common import Heads, Model, Output, check_output, reports_errors, say, write
from models.cards import Tier
from models.errors import InputError, Reading
from models.files import read_text
from models.physh.papers import read_papers
from models.physh.tags import BATCH_THRESHOLD, tag_table
from models.protein import export
from models.protein.inputs import read_file
from models.protein.records import Protein
from models.protein.results import Localization
from models.registry import Registry
from models.thresholds import check_threshold


class Format(StrEnum):
    CSV = "csv"
    JSONL = "jsonl"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False)]


@reports_errors
def localize(
    files: Annotated[list[Path], typer.Argument(help="FASTA, PDB or mmCIF, plain or gzipped.")],
    model: Model = Tier.FAST,
    aggregator: Annotated[str | None, typer.Option(help="Default: the best on validation data.")] = None,
    chain: Annotated[str | None, typer.Option(help="Only this chain of a structure.")] = None,
    sequence: Annotated[
        Path | None, typer.Option(help="FASTA with the full sequences of the chains.")
    ] = None,
    output_format: FormatOption = Format.CSV,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Predict the compartments of eukaryotic proteins."""
    check_output(output, [*files, sequence])
    given = read_file(sequence) if sequence else Reading()
    if given.refusals:
        raise InputError(" ".join(given.refusals))
    reading: Reading[Protein] = Reading()
    for path in files:
        try:
            found = read_file(path, given.records, chain)
        except InputError as error:
            found = Reading(refusals=[str(error)])
        reading.records += found.records
        reading.refusals += found.refusals
    _report_refusals(reading)
    localizer = Registry(heads).localizer(aggregator, model)

    def results() -> Iterator[Localization]:
        for protein in tqdm(reading.records, desc="Localizing", disable=None):
            result = localizer.localize(protein)
            for notice in result.notices:
                say(f"{protein.id}: {notice}")
            yield result

    as_csv = output_format == Format.CSV
    write(
        export.localization_table(results()) if as_csv else _json_lines(map(export.record, results())), output
    )
    raise typer.Exit(1 if reading.refusals else 0)


@reports_errors
def tag(
    file: Annotated[
        Path, typer.Argument(help="JSON Lines, JSON or CSV with title, abstract and optionally id.")
    ],
    threshold: float = BATCH_THRESHOLD,
    output_format: FormatOption = Format.JSONL,
    output: Output = None,
    heads: Heads = None,
) -> None:
    """Suggest PhySH disciplines and research areas for papers."""
    check_output(output, [file])
    check_threshold(threshold)
    reading = read_papers(read_text(file))
    _report_refusals(reading)
    tagger = Registry(heads).tagger()
    papers = [tagger.score(paper) for paper in tqdm(reading.records, desc="Tagging", disable=None)]
    for paper in papers:
        for notice in paper.notices:
            say(f"{paper.id}: {notice}")
    as_csv = output_format == Format.CSV
    write(
        tag_table(papers, threshold) if as_csv else _json_lines(paper.record(threshold) for paper in papers),
        output,
    )
    raise typer.Exit(1 if reading.refusals else 0)


def _report_refusals(reading: Reading[Any]) -> None:
    for refusal in reading.refusals:
        say(f"Refused: {refusal}")
    if not reading.records:
        raise InputError("There is no usable record in the input.")


def _json_lines(records: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps(record) + "\n" for record in records)
