"""Teaching a blend to recognise text that is not physics or not English."""

from collections import defaultdict

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from models.cards import Table
from models.physh.dataset import Corpus, Example
from models.physh.papers import Paper
from models.physh.scorer import Blend
from models.physh.words import Words

# The share of validation papers, all of them physics, that may be doubted.
FALSE_ALARMS = 0.015
_MIN_COVERAGE = 0.7
_FAR_FIELDS = ("cs", "q-fin", "econ")


def fit_scope(
    blend: Blend, physics: sparse.csr_matrix, foreign: list[Words], corpus: Corpus
) -> dict[str, Table]:
    papers = [example.paper for example in corpus.validation.examples]
    titles = [Paper(paper.id, paper.title, "") for paper in papers if paper.title] or papers
    weights = np.zeros(physics.shape[1], np.float32)
    if foreign:
        model = LogisticRegression(C=10, solver="liblinear", class_weight="balanced")
        is_foreign = np.arange(physics.shape[0] + len(foreign)) >= physics.shape[0]
        weights[:] = model.fit(sparse.vstack([physics, blend.weigh(foreign)]), is_foreign).coef_[0]
    blend.store({"scope_weights": weights})
    # A title alone scores less surely, and has a limit of its own.
    limits = [
        np.quantile(blend.foreignness(list(map(Words.of, part))), 1 - FALSE_ALARMS)
        for part in (papers, titles)
    ]
    # A head trained on few papers knows few words.
    coverages = [blend.dictionary.coverage(f"{paper.title} {paper.abstract}") for paper in papers]
    coverage = min(_MIN_COVERAGE, np.quantile(coverages, 0.01) - 0.15)
    blend.store({"scope_limits": np.array([coverage, *limits], np.float32)})

    groups = {"Validation papers": papers, "Their titles alone": titles} | _by_field(
        corpus.not_physics_to_test
    )
    flagged: Table = {
        name: {
            "Papers": len(group),
            "Flagged": round(
                sum(bool(blend.objection(paper, Words.of(paper))) for paper in group) / len(group), 4
            ),
        }
        for name, group in groups.items()
    }
    return {"out of scope": flagged}


def _by_field(examples: list[Example]) -> dict[str, list[Paper]]:
    fields = defaultdict(list)
    for example in examples:
        field = example.categories[0].partition(".")[0] if example.categories else "other"
        fields[", ".join(_FAR_FIELDS) if field in _FAR_FIELDS else field].append(example.paper)
    return dict(sorted(fields.items()))
