"""Locus on the command line."""

import typer

from commands import evaluate, predict, serve, train

app = typer.Typer(
    help="Where in the cell a protein goes, and which PhySH headings fit a paper.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(predict.localize)
app.command()(predict.tag)
app.add_typer(train.app, name="train")
app.add_typer(evaluate.app, name="evaluate")

if __name__ == "__main__":
    app()
