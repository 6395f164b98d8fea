"""train protein and train physh. torch is imported late, so that --help is quick."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from commands.common import Contacts, Model, Table, Vocabulary, reports_errors, say
from commands.report import figure_table
from models.cards import Card, Label, Provenance, Task, Tier, head_name
from models.checkpoints import find_checkpoints, save_checkpoint
from models.errors import InputError
from models.files import checksum
from models.physh.tags import INTERACTIVE_THRESHOLD
from models.physh.taxonomy import Taxonomy
from models.protein.labels import COMPARTMENTS, DEFAULT_BACKBONE, LEVEL
from models.registry import Registry

app = typer.Typer(help="Train a head. A killed run resumes from its embedding cache.", no_args_is_help=True)

Destination = Annotated[Path, typer.Option(envvar="LOCUS_HEADS", help="The folder that gets the head.")]
Encoder = Annotated[str, typer.Option(help="A model's name on Hugging Face, or its folder.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Default: as for the shipped head.")]
Seed = Annotated[int, typer.Option(min=0)]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a head of the same kind in the folder.")
]
LabelSource = Annotated[str, typer.Option(help="Who or what labelled the data; the page shows it.")]

_KNOWN_PROMPTS = {"google/embeddinggemma-300m": "task: classification | query: "}


@app.command()
@reports_errors
def protein(
    context: typer.Context,
    table: Table,
    heads: Destination,
    aggregator: str = "mean",
    encoder: Encoder = DEFAULT_BACKBONE,
    model: Model = Tier.FAST,
    contacts: Contacts = None,
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Also hold out each partition.")
    ] = False,
    label_source: LabelSource = "",
    epochs: Epochs = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a localization head. Partition 0 is only ever tested on."""
    _check_destination(heads, "protein", head_name("protein", model, aggregator), overwrite)
    from models.protein import evaluation, training
    from models.protein.dataset import TEST_PARTITION, ProteinTable

    proteins = ProteinTable(table, Registry().backbone(encoder), contacts)
    trained = training.train(proteins, aggregator, TEST_PARTITION, seed, epochs)
    card = Card(
        task="protein",
        tier=model,
        aggregator=aggregator,
        encoder=encoder,
        embedding_size=proteins.backbone.size,
        training=_provenance(context, seed, label_source, [table, contacts]),
        labels={LEVEL: [Label(id=name, name=name) for name in COMPARTMENTS]},
        thresholds={LEVEL: trained.thresholds.tolist()},
        figures={"validation": {LEVEL: trained.validation}},
    )
    # Saved before the test set is encoded too, so that a kill from here on loses no training.
    saved = save_checkpoint(heads, card, trained.network)
    if len(test := proteins.rows([TEST_PARTITION])):
        scores = evaluation.score_rows(trained.network, proteins, test)
        card.figures["test"] = {LEVEL: evaluation.evaluate(scores, trained.thresholds, proteins.truth[test])}
    if cross_validate:
        card.figures["cross-validation"] = {
            LEVEL: training.cross_validate(proteins, aggregator, seed, epochs)
        }
    save_checkpoint(heads, card, trained.network)
    _announce(card, saved.path)


@app.command()
@reports_errors
def physh(
    context: typer.Context,
    papers: Annotated[
        Path, typer.Argument(help="JSON Lines with title, abstract, disciplines and concepts.")
    ],
    validation: Annotated[Path, typer.Option(help="Held-out papers, for the figures that the page shows.")],
    vocabulary: Vocabulary,
    heads: Destination,
    test: Annotated[Path | None, typer.Option(help="More held-out papers to record figures for.")] = None,
    encoder: Encoder = "sentence-transformers/all-mpnet-base-v2",
    prompt: Annotated[
        str | None, typer.Option(help="Put before each text. Default: the encoder's own.")
    ] = None,
    focal_gamma: Annotated[float, typer.Option(min=0, help="Above 0, focal loss replaces BCE.")] = 0,
    abstract_characters: Annotated[
        int | None,
        typer.Option(min=1, help="Train on this much of each abstract, if the labels came from no more."),
    ] = None,
    label_source: LabelSource = "",
    epochs: Epochs = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train the discipline and research-area chain."""
    _check_destination(heads, "physh", head_name("physh"), overwrite)
    from models.physh import training
    from models.physh.dataset import LabelledPapers

    taxonomy = Taxonomy(vocabulary)
    labelled = LabelledPapers(papers, taxonomy, abstract_characters)
    paths = {"validation": validation, "test": test}
    held_out = {split: LabelledPapers(path, taxonomy) for split, path in paths.items() if path}
    text_encoder = Registry().text_encoder(encoder)
    card = Card(
        task="physh",
        encoder=encoder,
        prompt=_KNOWN_PROMPTS.get(encoder, "") if prompt is None else prompt,
        embedding_size=text_encoder.size,
        training=_provenance(context, seed, label_source, [papers, validation, test, vocabulary]),
        labels=taxonomy.labels,
        thresholds={
            level: [INTERACTIVE_THRESHOLD] * len(labels) for level, labels in taxonomy.labels.items()
        },
    )
    chain = training.train(card, labelled, text_encoder, focal_gamma, epochs)
    for split, split_papers in held_out.items():
        card.figures[split] = training.evaluate(
            card, chain, split_papers, text_encoder, INTERACTIVE_THRESHOLD
        )
    _announce(card, save_checkpoint(heads, card, chain).path)


def _check_destination(folder: Path, task: Task, name: str, overwrite: bool) -> None:
    """Fails now what would otherwise fail after hours."""
    folder.mkdir(parents=True, exist_ok=True)
    find_checkpoints(folder, task)
    if (folder / f"{name}.json").exists() and not overwrite:
        raise InputError(f"{folder} already has the head {name}. Choose another folder, or pass --overwrite.")


def _provenance(context: typer.Context, seed: int, label_source: str, data: list[Path | None]) -> Provenance:
    """Files go by name alone: a head gets shared, and the paths on its author's machine should not."""
    words = ["locus", "train", str(context.info_name)]
    names = {str(path): path.name for path in data if path}
    for parameter in context.command.params:
        value = context.params[str(parameter.name)]
        if value != parameter.default and parameter.name not in ("heads", "overwrite"):
            words += [option for option in parameter.opts if option.startswith("--")]
            if value is not True:
                words.append(names.get(str(Path(str(value))), str(value)))
    checksums = {path.name: checksum(path.read_bytes()) for path in data if path}
    return Provenance(command=shlex.join(words), seed=seed, data_sha256=checksums, label_source=label_source)


def _announce(card: Card, path: Path) -> None:
    say(f"Wrote {path}")
    rows = {
        f"{split}: {level}": found
        for split, levels in card.figures.items()
        for level, found in levels.items()
    }
    print(figure_table(rows))
