import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from models import checkpoints
from models.cards import Tier
from models.errors import InputError, ModelError
from models.protein import backbone
from models.protein.labels import AGGREGATOR_SUMMARIES
from models.protein.records import Protein
from models.registry import Registry
from tests.helpers import IL2, ROOT, SMALL_ESM

CARD = "protein-fast-mean.json"


@pytest.fixture
def folder(small_heads, tmp_path):
    return shutil.copytree(small_heads, tmp_path / "heads")


def edit_card(folder, change):
    card = json.loads((folder / CARD).read_text())
    change(card)
    (folder / CARD).write_text(json.dumps(card))


def test_the_shipped_heads_reach_their_figures_and_the_default_is_best_on_validation(registry):
    cards = [head.card for head in registry.checkpoints("protein")]
    tested = {card.aggregator: card.figures["test"]["compartments"].micro_f1 for card in cards}
    assert set(tested) == set(AGGREGATOR_SUMMARIES)
    assert min(tested.values()) >= 0.61 and tested["mean"] >= 0.65 and max(tested.values()) >= 0.67
    validated = {card.aggregator: card.figures["validation"]["compartments"] for card in cards}
    best = max(validated, key=lambda name: validated[name].micro_f1 + validated[name].macro_f1)
    assert registry.localizer().aggregator == best
    default = registry.localizer().card.figures["cross-validation"]["compartments"]
    assert default.micro_f1 >= 0.72 and default.macro_f1 >= 0.62 and default.calibration_error < 0.03


def test_all_aggregators_share_one_backbone_pass(registry):
    embed = registry.localizer().backbone.embed
    before = embed.cache_info().misses
    for name in AGGREGATOR_SUMMARIES:
        registry.localizer(name).localize(Protein("new", IL2[:77]))
    assert embed.cache_info().misses == before + 1


def test_a_users_head_comes_first_under_any_file_name(folder):
    (folder / CARD).rename(folder / "mine.json")
    (folder / "unrelated.json").write_text("[not a head")
    heads = Registry(folder).checkpoints("protein")
    assert heads[0].card.encoder == SMALL_ESM
    assert sorted(head.card.aggregator for head in heads) == sorted(AGGREGATOR_SUMMARIES)


def test_concurrent_requests_load_the_encoder_once_and_agree(folder, monkeypatch):
    loads, load = [], backbone.load_esm
    monkeypatch.setattr(backbone, "load_esm", lambda name, offline: loads.append(name) or load(name))
    registry = Registry(folder)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda _: registry.localizer().localize(Protein("a", IL2)), range(6)))
    assert loads == [SMALL_ESM]
    assert all(np.array_equal(result.probabilities, results[0].probabilities) for result in results)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda card: card.update(format_version=3), "format version 3"),
        (lambda card: card.update(embedding_size=480), "size 480"),
        (
            lambda card: card.update(encoder="facebook/esm2_t12_35M_UR50D", embedding_size=480),
            "other encoder",
        ),
        (lambda card: card.update(encoder=str(ROOT / "no-such-model")), "can't be loaded"),
        (lambda card: card.update(aggregator="max"), "other aggregator"),
        (lambda card: card["labels"]["compartments"].reverse(), "labels"),
        (lambda card: card["thresholds"]["compartments"].pop(), "thresholds"),
        (lambda card: card.update(weights="../other.safetensors"), "beside the card"),
        (lambda card: card.update(weights="gone.safetensors"), "missing or damaged"),
        (lambda card: card.pop("training"), "training"),
    ],
)
def test_a_head_that_does_not_fit_is_refused_and_the_other_task_is_unaffected(folder, change, reason):
    edit_card(folder, change)
    registry = Registry(folder)
    with pytest.raises(ModelError, match=reason):
        registry.localizer()
    assert registry.checkpoints("physh")


@pytest.mark.parametrize("pattern", ["*.json", "*.safetensors"])
def test_a_truncated_head_is_not_replaced_by_a_shipped_one(folder, pattern):
    path = next(folder.glob(pattern))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(ModelError, match=CARD):
        Registry(folder).localizer()


def test_asking_for_what_is_not_installed_says_so(registry, tmp_path):
    with pytest.raises(InputError, match="Choose from"):
        registry.localizer("median")
    with pytest.raises(ModelError, match="No accurate protein head"):
        Registry(shipped=tmp_path).localizer(tier=Tier.ACCURATE)
    with pytest.raises(ModelError, match="does not exist"):
        Registry(tmp_path / "typo").localizer()


def test_an_interrupted_save_keeps_the_old_head_and_a_finished_one_removes_it(folder, monkeypatch):
    old = Registry(folder).localizer()
    before = old.localize(Protein("a", IL2)).probabilities
    old.committee.stored.classifier.net[-1].bias.add_(1)
    write = checkpoints.write_atomically
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            checkpoints, "write_atomically", lambda p, data: 1 / 0 if p.name == CARD else write(p, data)
        )
        checkpoints.save_checkpoint(folder, old.card, old.committee.stored)
    assert np.array_equal(Registry(folder).localizer().localize(Protein("a", IL2)).probabilities, before)
    saved = checkpoints.save_checkpoint(folder, old.card, old.committee.stored)
    assert {path.name for path in folder.iterdir()} == {CARD, saved.card.weights}
