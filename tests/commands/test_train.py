import json

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import Gemma3TextConfig, Gemma3TextModel, PreTrainedTokenizerFast

from models.physh.papers import make_paper
from models.protein.backbone import Backbone
from models.registry import Registry
from tests.helpers import (
    IL2,
    PAPER_TOPICS,
    SMALL_ESM,
    SMALL_TEXT_ENCODER,
    json_lines,
    run,
    write_papers,
    write_vocabulary,
)

GEMMA = "google/embeddinggemma-300m"


def test_a_trained_head_records_its_making_and_evaluate_repeats_its_figures(small_heads, protein_table):
    card = Registry(small_heads).checkpoints("protein")[0].card
    assert card.training.command == f"locus train protein proteins.csv --encoder {SMALL_ESM} --epochs 30"
    test = card.figures["test"]["compartments"]
    assert test.micro_f1 > 0.9
    report = run("evaluate", "protein", protein_table, "--aggregator", "mean", "--heads", small_heads).stdout
    figures = " | ".join(
        f"{value:.3f}" for value in (test.exact_match, test.jaccard, test.micro_f1, test.macro_f1)
    )
    assert f"| mean | 30 | {figures} |" in report and f"| Nucleus | {test.mcc['Nucleus']:.3f} |" in report


def test_a_second_run_encodes_nothing_and_gives_the_same_weights(
    small_heads, protein_table, tmp_path, monkeypatch
):
    monkeypatch.setattr(Backbone, "_embed", lambda *_: pytest.fail("encoded again"))
    command = ["train", "protein", protein_table, "--encoder", SMALL_ESM, "--heads", tmp_path, "--epochs", 30]
    assert run(*command).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(
        path.name for path in small_heads.iterdir()
    )
    refused = run(*command)
    assert refused.exit_code == 2 and "--overwrite" in refused.stderr


def train_physh(folder, *options):
    vocabulary = ["--vocabulary", write_vocabulary(folder / "vocabulary.json")]
    papers, validation = (
        write_papers(folder / "train.jsonl", 40, 0),
        write_papers(folder / "held.jsonl", 10, 1),
    )
    heads = ["--heads", folder / "heads"]
    result = run(
        "train", "physh", papers, "--validation", validation, *vocabulary, *heads, "--epochs", 40, *options
    )
    assert result.exit_code == 0, result.output
    return run("evaluate", "physh", validation, *vocabulary, *heads).stdout


def test_train_evaluate_and_tag_papers_with_focal_loss(tmp_path):
    report = train_physh(tmp_path, "--encoder", SMALL_TEXT_ENCODER, "--focal-gamma", 2)
    assert (
        "| research_areas | 10 | 1.000 | 1.000 | 1.000 | 1.000 |" in report and "| Stars | 1.000 |" in report
    )
    records = json_lines(run("tag", tmp_path / "held.jsonl", "--heads", tmp_path / "heads").stdout)
    assert [record["research_areas"][0]["id"] for record in records] == ["stars", "flow"] * 5


def test_the_accurate_path_caches_one_vector_a_protein_and_is_compared_with_the_fast_head(
    protein_table, tmp_path, monkeypatch
):
    monkeypatch.setenv("LOCUS_CACHE", str(tmp_path / "cache"))
    common = [protein_table, "--model", "accurate", "--sample", 20, "--heads", tmp_path / "heads"]
    assert (
        run(
            "train", "protein", *common, "--encoder", SMALL_ESM, "--max-residues", 16, "--epochs", 60
        ).exit_code
        == 0
    )
    assert {np.load(path).shape for path in tmp_path.rglob("*.npy")} == {(3, 320)}
    report = run("evaluate", "protein", *common, "--aggregator", "mean").stdout
    assert "| mean | 5 | 1.000 |" in report and "| mean and fast, averaged | 5 |" in report
    (tmp_path / "in.fa").write_text(IL2)
    (record,) = json_lines(
        run("localize", tmp_path / "in.fa", *common[1:3], *common[5:], "--format", "jsonl").stdout
    )
    assert sum(weight is not None for weight in record["residue_weights"]) == 16
    assert record["signals"][0]["type"] == "SP"


def test_titles_with_named_labels_train_in_one_command(tmp_path):
    rows = [
        {"title": words, "disciplines": [name], "concepts": [concept.title()]}
        for name, (_, concept, words) in zip(["Astrophysics", "Fluids"], PAPER_TOPICS, strict=True)
    ]
    (tmp_path / "truth.jsonl").write_text("\n".join(map(json.dumps, rows * 30)))
    options = ["--vocabulary", write_vocabulary(tmp_path / "v.json"), "--heads", tmp_path / "heads", "--bulk"]
    assert (
        "| validation: research_areas | 6 | 1.000 |"
        in run("train", "physh", tmp_path / "truth.jsonl", *options).stdout
    )
    record = json_lines(run("tag", tmp_path / "truth.jsonl", *options[2:]).stdout)[1]
    assert record["concepts"][0]["label"] == "Eddies"


def tiny_gemma(folder):
    """EmbeddingGemma's pipeline, untrained: Gemma 3, mean pooling, two Dense layers, normalisation."""
    words = [
        "<pad>",
        "<unk>",
        "task",
        "classification",
        "query",
        *" ".join(t[2] for t in PAPER_TOPICS).split(),
    ]
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="<pad>").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "head_dim": 8, "num_hidden_layers": 1}
    config = Gemma3TextConfig(vocab_size=len(words), use_bidirectional_attention=True, **sizes)
    Gemma3TextModel(config).save_pretrained(folder)
    dense = [
        modules.Dense(a, b, bias=False, activation_function=torch.nn.Identity())
        for a, b in [(32, 96), (96, 24)]
    ]
    stages = [
        modules.Transformer(str(folder), max_seq_length=64),
        modules.Pooling(32),
        *dense,
        modules.Normalize(),
    ]
    return SentenceTransformer(modules=stages)


def test_naming_embeddinggemma_brings_its_prompt_and_dense_layers(tmp_path, monkeypatch):
    pipeline = tiny_gemma(tmp_path / "transformer")
    # A folder with the hub's name takes the gated model's place.
    monkeypatch.chdir(tmp_path)
    pipeline.save(GEMMA)
    assert "| disciplines | 10 | 1.000" in train_physh(tmp_path, "--encoder", GEMMA, "--method", "chain")
    card = json.loads((tmp_path / "heads" / "physh.json").read_text())
    assert (card["encoder"], card["prompt"], card["embedding_size"]) == (
        GEMMA,
        "task: classification | query: ",
        24,
    )

    tagger = Registry(tmp_path / "heads").tagger()
    embedding = pipeline.encode("task: classification | query: star [SEP] pipe flow", convert_to_tensor=True)
    scores = tagger.score(make_paper("star", "pipe flow")).scores["disciplines"]
    np.testing.assert_allclose(scores, tagger.scorer(embedding.clone())[0].sigmoid().cpu(), rtol=1e-3)
