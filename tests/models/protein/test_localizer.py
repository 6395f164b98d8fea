from dataclasses import replace

import numpy as np
import pytest
import torch

from components.examples import PROTEINS
from models.protein.labels import AGGREGATOR_SUMMARIES, COMPARTMENTS
from models.protein.records import Protein
from models.protein.results import GraphKind

PROTEIN = Protein("example", PROTEINS[0].sequence)


@pytest.mark.parametrize("example", PROTEINS, ids=lambda example: example.name)
def test_the_default_head_gets_the_examples_right(registry, example):
    assert (
        registry.localizer().localize(Protein("example", example.sequence)).localizations[0] in example.known
    )


@pytest.mark.parametrize("name", AGGREGATOR_SUMMARIES)
def test_each_aggregator_reports_only_the_evidence_that_it_has(registry, name):
    kinds = {"cls": None, "glot": "attention", "glot_residue": "attention"}
    graphs = {"glot": GraphKind.SIMILARITY, "glot_residue": GraphKind.NEIGHBOURS}
    result = registry.localizer(name).localize(PROTEIN)
    assert result.localizations[0] == "Mitochondrion"
    assert result.weight_kind == kinds.get(name, "contribution")
    assert (result.weights is None) == (name == "cls")
    assert (result.graph and result.graph.kind) == graphs.get(name)


@pytest.mark.parametrize("name", ["mean", "max", "covariance", "ends"])
def test_contributions_add_up_to_the_change_in_the_logit(registry, name):
    localizer = registry.localizer(name)
    result = localizer.localize(PROTEIN)
    label = COMPARTMENTS.index(result.localizations[0])
    average = torch.cat([m(m.standardise.running_mean[None]) for m in localizer.committee.members])[
        :, label
    ].mean()
    change = torch.tensor(result.probabilities[label]).logit() - average.cpu()
    assert result.weights.sum() == pytest.approx(change.item(), rel=0.03)


def test_predicted_contacts_are_used_only_on_request(registry):
    localizer = registry.localizer("glot_residue")
    plain, predicted = localizer.localize(PROTEIN), localizer.localize(PROTEIN, predict_contacts=True)
    assert predicted.graph.kind == GraphKind.PREDICTED
    assert not np.triu(plain.graph.links, 6).any() and np.triu(predicted.graph.links, 6).any()


def test_the_best_class_is_marked_when_none_passes(registry):
    result = replace(registry.localizer().localize(PROTEIN), thresholds=np.ones(10))
    assert result.fallback and result.localizations == ["Mitochondrion"]


def test_strongest_regions_join_and_skip_the_cut(registry):
    weights = np.zeros(100)
    weights[:20], weights[40:60], weights[80:90], weights[95] = 3, np.nan, 4, -50
    result = replace(registry.localizer().localize(PROTEIN), weights=weights)
    assert result.strongest_regions() == [(0, 20, pytest.approx(0.6)), (80, 90, pytest.approx(0.4))]
