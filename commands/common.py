"""Options, output and exit statuses that the subcommands share."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Annotated, Literal, ParamSpec

import typer
from tqdm import tqdm

from models.errors import InputError, LocusError

Arguments = ParamSpec("Arguments")

Heads = Annotated[
    Path | None,
    typer.Option(envvar="LOCUS_HEADS", help="A folder of your own heads, used before the shipped ones."),
]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", dir_okay=False, help="Write here, not to standard output.")
]
Model = Annotated[Literal["fast", "accurate"], typer.Option(help="Which set of protein heads.")]
Bulk = Annotated[
    bool, typer.Option("--bulk", help="Use the small encoder: quicker, and a little less right.")
]
Spans = Annotated[Path, typer.Option(help="Known sorting signals: accession, signal, start, end.")]
LabelledFile = Annotated[
    Path, typer.Argument(help="Labelled papers: our JSON Lines, APS Harvest JSON or aps-physh ground truth.")
]
Table = Annotated[Path, typer.Argument(help="Labelled proteins in DeepLoc's table format.")]
Contacts = Annotated[Path | None, typer.Option(help="Known contacts (.npz), for glot_residue.")]
Vocabulary = Annotated[Path, typer.Option(help="The PhySH vocabulary in JSON-LD.")]


def reports_errors(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except (LocusError, OSError) as error:
            say(f"Error: {error}")
            raise typer.Exit(2) from error

    return run


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def check_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    if output and output.resolve() in {path.resolve() for path in inputs if path}:
        raise InputError(f"{output.name} is an input, and writing the results there would destroy it.")
