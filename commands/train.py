"""train protein, signals and physh. torch is imported late, so that --help is quick."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from commands.common import Contacts, LabelledFile, Model, Spans, Table, Vocabulary, reports_errors, say
from commands.report import figure_table, titled_tables
from models.cards import Card, Label, Provenance, Task, Tier, head_name
from models.checkpoints import find_checkpoints, save_checkpoint
from models.errors import InputError
from models.files import file_checksum
from models.protein.labels import ACCURATE_BACKBONE, COMPARTMENTS, DEFAULT_BACKBONE, LEVEL
from models.protein.sequences import MAX_RESIDUES, MIN_RESIDUES
from models.registry import Registry

app = typer.Typer(help="Train a head. A killed run resumes from its embedding cache.", no_args_is_help=True)

Destination = Annotated[Path, typer.Option(envvar="LOCUS_HEADS", help="The folder that gets the head.")]
Encoder = Annotated[str | None, typer.Option(help="A model's name on Hugging Face, or its folder.")]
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
    encoder: Encoder = None,
    model: Model = "fast",
    contacts: Contacts = None,
    committee: Annotated[
        bool, typer.Option("--committee", help="Average a network for each training partition, calibrated.")
    ] = False,
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Also hold out each partition.")
    ] = False,
    sample: Annotated[
        int | None, typer.Option(min=2, help="Train on this many proteins, rich in rare classes.")
    ] = None,
    max_residues: Annotated[
        int, typer.Option(min=MIN_RESIDUES, max=MAX_RESIDUES, help="Longer proteins lose their middle.")
    ] = MAX_RESIDUES,
    average_with: Annotated[
        str | None, typer.Option(help="Answer with the average of this head and that fast aggregator's.")
    ] = None,
    label_source: LabelSource = "",
    epochs: Epochs = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a localization head. Partition 0 is only ever tested on."""
    _check_destination(heads, "protein", head_name("protein", Tier(model), aggregator), overwrite)
    if sample and (committee or cross_validate):
        raise InputError("A sample's training partitions are too skewed to validate on. Use it alone.")
    if average_with and (model == "fast" or cross_validate):
        raise InputError("--average-with needs --model accurate, and can't be cross-validated.")
    from models.protein import evaluation
    from models.protein.averaging import average, check_partner
    from models.protein.dataset import TEST_PARTITION, ProteinTable, pooled_cache_for
    from models.protein.training import Trainer

    registry = Registry()
    if partner := registry.partner(average_with, heads) if average_with else None:
        check_partner(aggregator, max_residues, partner.card)
    backbone = registry.backbone(encoder or (DEFAULT_BACKBONE if model == "fast" else ACCURATE_BACKBONE))
    pooled_by = pooled_cache_for(Tier(model), aggregator)
    proteins = ProteinTable(table, backbone, contacts, max_residues, sample, pooled_by)
    trainer = Trainer(proteins, aggregator, seed, epochs, committee)
    trained = trainer.train(TEST_PARTITION)
    card = Card(
        task="protein",
        tier=Tier(model),
        aggregator=aggregator,
        members=len(trained.committee.members),
        max_residues=max_residues,
        averaged_with=average_with,
        encoder=backbone.name,
        embedding_size=backbone.size,
        training=_provenance(context, seed, label_source, [table, contacts]),
        labels={LEVEL: [Label(id=name, name=name) for name in COMPARTMENTS]},
        thresholds={LEVEL: trained.thresholds.tolist()},
        figures={"validation": {LEVEL: trained.validation}},
    )
    # Saved before the test set is encoded too, so that a kill from here on loses no training.
    save_checkpoint(heads, card, trained.committee.stored)
    if len(test := proteins.rows([TEST_PARTITION])):
        scores, thresholds = evaluation.score_rows(trained.committee, proteins, test), trained.thresholds
        if partner:
            whole = ProteinTable(table, partner.backbone, None, partner.card.max_residues, sample)
            scores = average(scores, evaluation.score_rows(partner.committee, whole, test))
            thresholds = average(thresholds, partner.thresholds)
        card.figures["test"] = {LEVEL: evaluation.evaluate(scores, thresholds, proteins.truth[test])}
    if cross_validate:
        card.figures["cross-validation"] = {LEVEL: trainer.cross_validate()}
    _announce(card, save_checkpoint(heads, card, trained.committee.stored).path)


@app.command()
@reports_errors
def signals(
    context: typer.Context,
    table: Table,
    spans: Spans,
    heads: Destination,
    encoder: Encoder = None,
    label_source: LabelSource = "",
    epochs: Epochs = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train the head that finds sorting signals and tells membrane from soluble."""
    _check_destination(heads, "signals", head_name("signals"), overwrite)
    from models.protein.dataset import TEST_PARTITION, ProteinTable
    from models.protein.signals import evaluation, training
    from models.protein.signals.annotations import Annotations
    from models.protein.signals.kinds import KINDS, SIGNALS

    proteins = ProteinTable(table, Registry().backbone(encoder or DEFAULT_BACKBONE))
    known = Annotations(spans, proteins)
    network, thresholds, validation = training.train(known, TEST_PARTITION, seed, epochs)
    card = Card(
        task="signals",
        encoder=proteins.backbone.name,
        embedding_size=proteins.backbone.size,
        training=_provenance(context, seed, label_source, [table, spans]),
        labels={SIGNALS: [Label(id=code, name=name) for code, name in KINDS.items()]},
        thresholds={SIGNALS: thresholds},
        tables={f"validation: {title}": found for title, found in validation.items()},
    )
    test = evaluation.evaluate(network, known, proteins.rows([TEST_PARTITION]))
    card.tables |= {f"test: {title}": found for title, found in test.items()}
    _announce(card, save_checkpoint(heads, card, network).path)


@app.command()
@reports_errors
def physh(
    context: typer.Context,
    papers: LabelledFile,
    vocabulary: Vocabulary,
    heads: Destination,
    validation: Annotated[
        Path | None, typer.Option(help="Held-out papers, for calibration and curves. Default: a tenth.")
    ] = None,
    test: Annotated[Path | None, typer.Option(help="More held-out papers to record figures for.")] = None,
    test_source: Annotated[str, typer.Option(help="What the --test papers are; the page shows it.")] = "",
    method: Annotated[
        Literal["blend", "chain"], typer.Option(help="chain is the two MLPs alone, with no words.")
    ] = "blend",
    unlabelled: Annotated[
        Path | None, typer.Option(help="More physics papers, with any arXiv categories, for blend.")
    ] = None,
    not_physics: Annotated[
        Path | None, typer.Option(help="Papers from other fields, for blend to recognise.")
    ] = None,
    bulk: Annotated[bool, typer.Option("--bulk", help="Train the quicker head of tag --bulk.")] = False,
    encoder: Encoder = None,
    prompt: Annotated[
        str | None, typer.Option(help="Put before each text. Default: the encoder's own.")
    ] = None,
    focal_gamma: Annotated[float, typer.Option(min=0, help="Above 0, focal loss replaces BCE.")] = 0,
    abstract_characters: Annotated[
        int | None,
        typer.Option(
            min=1, help="Encode this much of each training abstract, if the labels came from no more."
        ),
    ] = None,
    label_source: LabelSource = "",
    epochs: Epochs = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a head for disciplines, research areas and specific concepts."""
    tier = Tier.BULK if bulk else Tier.FAST
    _check_destination(heads, "physh", head_name("physh", tier), overwrite)
    from models.physh import evaluation, training
    from models.physh.dataset import Corpus, read_labelled
    from models.physh.encoder import BULK_ENCODER, DEFAULT_ENCODER
    from models.physh.tags import INTERACTIVE_THRESHOLD
    from models.physh.taxonomy import Taxonomy

    taxonomy = Taxonomy(vocabulary)
    corpus = Corpus.read(papers, validation, unlabelled, not_physics, taxonomy, say)
    held_out = {"validation": corpus.validation} | (
        {"test": read_labelled(test, taxonomy, say)} if test else {}
    )
    text_encoder = Registry().text_encoder(encoder or (BULK_ENCODER if bulk else DEFAULT_ENCODER))
    labels = corpus.labels(with_concepts=method == "blend")
    data = [papers, validation, test, unlabelled, not_physics, vocabulary]
    card = Card(
        task="physh",
        tier=tier,
        method=method,
        encoder=text_encoder.name,
        prompt=_KNOWN_PROMPTS.get(text_encoder.name, "") if prompt is None else prompt,
        embedding_size=text_encoder.size,
        training=_provenance(context, seed, label_source, data).model_copy(
            update={"test_source": test_source}
        ),
        labels=labels,
        thresholds={level: [INTERACTIVE_THRESHOLD] * len(found) for level, found in labels.items()},
    )
    settings = training.Settings(focal_gamma, epochs, abstract_characters)
    scorer, card.tables = training.train(card, corpus, text_encoder, settings)
    for split, labelled in held_out.items():
        card.figures[split], tables = evaluation.evaluate(card, scorer, labelled, text_encoder)
        card.tables |= {f"{split}: {title}": found for title, found in tables.items()}
    _announce(card, save_checkpoint(heads, card, scorer).path)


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
    checksums = {path.name: file_checksum(path) for path in data if path}
    return Provenance(command=shlex.join(words), seed=seed, data_sha256=checksums, label_source=label_source)


def _announce(card: Card, path: Path) -> None:
    say(f"Wrote {path}")
    rows = {
        f"{split}: {level}": found
        for split, levels in card.figures.items()
        for level, found in levels.items()
    }
    print("\n\n".join([*([figure_table(rows)] if rows else []), *titled_tables(card.tables)]))
