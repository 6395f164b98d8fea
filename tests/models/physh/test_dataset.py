import json

import pytest

from models.errors import InputError
from models.physh.dataset import read_labelled
from models.physh.taxonomy import Taxonomy
from tests.helpers import shared, write_vocabulary

CONDENSED_MATTER, JOSEPHSON = "a48f173e-6459-4642-a711-a6e731807625", "1aba4855-3b5e-41d4-b42f-99812a5d1e84"


def harvest_article(disciplines, concepts):
    return {
        "id": "10.1103/x",
        "title": {"value": "<i>Weak</i> links", "format": "html"},
        "classificationSchemes": {"physh": {"disciplines": disciplines, "concepts": concepts}},
    }


def test_every_layout_of_real_labels_reads_alike(tmp_path):
    taxonomy = Taxonomy(shared("physh/physh.json.gz"))
    (areas,), (systems,) = (taxonomy.find(name, False) for name in ("Research Areas", "Physical Systems"))
    concepts = [
        {"id": JOSEPHSON, "facet": {"id": areas}, "primary": True},
        {"id": taxonomy.find("Magnetism", False)[0], "facet": {"id": systems}, "primary": False},
    ]
    articles = [
        harvest_article([CONDENSED_MATTER], concepts),
        harvest_article([{"id": CONDENSED_MATTER}], concepts),
    ]
    ground_truth = [
        {"doi": "x", "title": "Weak links", "disciplines": [discipline], "concepts": [concept]}
        for discipline, concept in [
            ("Condensed Matter, Materials & Applied Physics", "josephson effect"),
            (CONDENSED_MATTER.replace("-", ""), JOSEPHSON.upper()),
        ]
    ]
    untagged, notices = {"title": {"value": "An old paper"}, "classificationSchemes": {}}, []
    for text in (
        json.dumps({"data": [*articles, untagged]}),
        json.dumps({"data": articles}, indent=2),
        "\n".join(json.dumps({"data": article}) for article in articles),
        "\n".join(map(json.dumps, ground_truth)),
    ):
        (tmp_path / "labels.json").write_text(text)
        papers = read_labelled(tmp_path / "labels.json", taxonomy, notices.append)
        found = [(example.paper.title, example.headings) for example in papers.examples]
        assert found == [("Weak links", {CONDENSED_MATTER, JOSEPHSON})] * 2
    assert notices == ["labels.json: 1 papers have no PhySH label, and were left out."]


def test_labels_from_another_vocabulary_are_refused(tmp_path):
    line = json.dumps({"title": "Weak links", "disciplines": ["astro"], "concepts": ["Cooking"]})
    (tmp_path / "labels.jsonl").write_text(f"{line}\n{line}")
    with pytest.raises(InputError, match="'Cooking'"):
        read_labelled(tmp_path / "labels.jsonl", Taxonomy(write_vocabulary(tmp_path / "v.json")), print)
