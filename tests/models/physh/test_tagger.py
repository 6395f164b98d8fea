import gzip
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logit
from sklearn.linear_model import Ridge

from components.examples import PAPERS
from models.cards import Tier
from models.physh.lexical import fit_pruned
from models.physh.papers import make_paper
from models.physh.tags import Objection
from tests.helpers import shared


def test_the_ridge_solver_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features = sparse.random(60, 90, density=0.1, random_state=0, format="csr", dtype=np.float32)
    targets, weights = random.random((60, 300)) < 0.2, random.uniform(0.2, 1, 60)
    coefficients, offsets = fit_pruned(features, targets, budget=10**6, weights=weights)
    expected = Ridge(fit_intercept=False).fit(features.toarray(), targets - offsets, weights).coef_.T
    np.testing.assert_allclose(coefficients.toarray(), expected, atol=1e-3)
    assert fit_pruned(features, targets, budget=1000)[0].nnz == pytest.approx(1000, abs=5)


def test_the_shipped_heads_reach_their_figures(registry):
    card, bulk = (registry.checkpoints("physh", tier)[0].card for tier in (Tier.FAST, Tier.BULK))
    disciplines, areas = (card.figures["validation"][level] for level in ("disciplines", "research_areas"))
    assert disciplines.micro_f1 >= 0.875 and areas.micro_f1 >= 0.72 and areas.macro_f1 >= 0.56
    for level, figures in card.figures["validation"].items():
        assert figures.calibration_error < 0.03
        assert figures.micro_f1 - bulk.figures["validation"][level].micro_f1 < 0.03
    flagged = card.tables["out of scope"]
    assert flagged["cs, q-fin, econ"]["Flagged"] >= 0.85 and flagged["Validation papers"]["Flagged"] <= 0.02


def test_a_concept_lies_under_its_area(registry):
    paper = make_paper(
        "The Josephson effect in superconducting junctions", "We measure the critical current."
    )
    record = registry.tagger().score(paper).record(0.35)
    area, concept = record["research_areas"][0], record["concepts"][0]
    assert area["label"] == "Superconductivity" and concept["label"] == "Josephson effect"
    assert area["id"] in concept["research_areas"] and record["out_of_scope"] is None


@pytest.mark.parametrize(
    ("title", "abstract", "objection"),
    [
        (
            "Pricing options",
            "We derive prices and calibrate them to stock market data.",
            Objection.NOT_PHYSICS,
        ),
        (
            "Ondes gravitationnelles",
            "Nous analysons les signaux de fusion de trous noirs.",
            Objection.NOT_ENGLISH,
        ),
        ("引力波与黑洞", "我们分析了地面激光干涉仪记录的双黑洞信号。", Objection.NOT_ENGLISH),
        ("asdf qwer zxcv", "lkjh poiu", Objection.NOT_ENGLISH),
        ("Hello world", "", Objection.TOO_SHORT),
    ],
)
def test_text_out_of_scope_gets_no_confident_tag(registry, title, abstract, objection):
    record = registry.tagger().score(make_paper(title, abstract)).record(0.05)
    assert record["out_of_scope"] == objection and record["notices"][0] == objection.sentence
    assert [tag["fallback"] for level in ("disciplines", "research_areas") for tag in record[level]] == [
        True
    ] * 2


def test_a_paper_out_of_a_pdf_scores_as_the_clean_one_and_either_part_will_do(registry):
    tagger, (title, abstract) = registry.tagger(), PAPERS[1].fields()
    broken = abstract.replace("superconducting", "super-\nconducting").replace("specific", "speciﬁc")
    clean, pasted = (tagger.score(make_paper(title, text)) for text in (abstract, f"Abstract: {broken}"))
    assert pasted.record(0.05) == clean.record(0.05)
    for part in (make_paper(title, ""), make_paper("", abstract)):
        assert tagger.score(part).tags("research_areas", 0.35)[0].label == "Superconductivity"
    assert "first 384 of" in tagger.score(make_paper(title, abstract * 8)).notices[0]


def test_really_deleting_the_highlighted_words_lowers_the_score_more_than_deleting_others(registry):
    tagger, random = registry.tagger(Tier.BULK), np.random.default_rng(0)
    with gzip.open(shared("physh/model_labelled_validation.jsonl.gz")) as lines:
        records = [json.loads(next(lines)) for _ in range(20)]
    falls = []
    for record in records:
        scored = tagger.score(make_paper(record["title"], record["abstract"]), explain=True)
        paper, area = scored.paper, scored.tags("research_areas", 0.35)[0]
        support = scored.support.falls[area.id]
        after = []
        for words in (np.argsort(-support)[:3], random.permutation(len(support))[:3]):
            spellings = "|".join(paper.text[a:b] for a, b, word in scored.support.places if word in words)
            title, abstract = (
                re.sub(rf"\b({spellings})\b", "", text) for text in (paper.title, paper.abstract)
            )
            after.append(
                tagger.score(replace(paper, title=title, abstract=abstract)).scores["research_areas"]
            )
        falls.append(
            logit(scored.scores["research_areas"][area.index]) - logit(np.array(after)[:, area.index])
        )
    highlighted, other = np.transpose(falls)
    assert (highlighted > other).mean() >= 0.9 and highlighted.mean() > 5 * abs(other.mean())
