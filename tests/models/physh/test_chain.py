import numpy as np
import pytest
import torch

from models.cards import Label
from models.physh.chain import ClassifierChain, focal_loss
from models.physh.papers import Paper
from models.physh.tags import PaperScores
from models.physh.taxonomy import Taxonomy
from tests.helpers import shared, write_vocabulary


def test_the_second_stage_reads_the_embedding_and_discipline_probabilities():
    chain, embeddings = ClassifierChain(768, 17, 193).eval(), torch.randn(2, 768)
    shapes = [tuple(weight.shape) for weight in chain.parameters() if weight.ndim == 2]
    assert shapes == [(1024, 768), (512, 1024), (17, 512), (1024, 785), (512, 1024), (193, 512)]
    disciplines, areas = chain(embeddings)
    torch.testing.assert_close(areas, chain.areas(torch.cat([embeddings, disciplines.sigmoid()], dim=1)))


@pytest.mark.parametrize("gamma", [0, 0.5, 2])
def test_focal_loss_by_hand_and_its_gradient_at_saturation(gamma):
    loss = focal_loss(torch.tensor([0.9, 0.2]).logit(), torch.tensor([1.0, 0]), gamma)
    assert loss.item() == pytest.approx(-(0.1**gamma * np.log(0.9) + 0.2**gamma * np.log(0.8)) / 2, rel=1e-4)
    saturated = torch.tensor([40.0], requires_grad=True)
    focal_loss(saturated, torch.ones(1), gamma).backward()
    assert saturated.grad.isfinite().all()


def test_each_level_falls_back_on_its_own():
    labels = [Label(id="1", name="a"), Label(id="2", name="b")]
    scores = {"disciplines": np.array([0.4, 0.9]), "research_areas": np.array([0.2, 0.1])}
    record = PaperScores(Paper("p", "", ""), dict.fromkeys(scores, labels), scores, ()).record(0.35)
    assert [(tag["label"], tag["fallback"]) for tag in record["disciplines"]] == [("b", False), ("a", False)]
    assert record["research_areas"] == [{"id": "1", "label": "a", "score": 0.2, "fallback": True}]


def test_concepts_roll_up_through_links_in_either_direction(tmp_path):
    taxonomy = Taxonomy(write_vocabulary(tmp_path / "physh.json"))
    assert [label.id for label in taxonomy.labels["disciplines"]] == ["astro", "fluid"]
    assert taxonomy.with_ancestors(["pulsars", "eddies"]) == {"pulsars", "stars", "eddies", "flow"}


def test_the_shipped_labels_are_those_of_the_real_vocabulary(registry):
    shipped = registry.checkpoints("physh")[0].card.labels
    assert [len(labels) for labels in shipped.values()][:2] == [17, 193]
    for level, labels in Taxonomy(shared("physh/physh.json.gz")).labels.items():
        assert labels == [label.model_copy(update={"examples": None}) for label in shipped[level]]
