"""Building a blend around a trained chain."""

from collections.abc import Collection

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from models.cards import Card, Table
from models.physh.dataset import Corpus, embed
from models.physh.encoder import TextEncoder
from models.physh.evaluation import concept_figures, level_figures
from models.physh.lexical import fit_pruned, fit_ridge
from models.physh.scope import fit_scope
from models.physh.scorer import COLUMNS, LONGEST_NAME, Blend, Ingredient, Scorer, pack
from models.physh.taxonomy import AREAS, CONCEPTS, DISCIPLINES, LEVELS
from models.physh.words import TermWeights, Words, frequent, stems

_MAX_TERMS = 80_000
# About 4 bytes each.
_COEFFICIENTS = {DISCIPLINES: 400_000, AREAS: 1_000_000, CONCEPTS: 800_000}
_SELF_LABELLED_WEIGHT = 0.15
_CATEGORY_WEIGHT = 0.3


def build_blend(
    card: Card, chain: Scorer, corpus: Corpus, encoder: TextEncoder, usual_embedding: np.ndarray
) -> tuple[Blend, dict[str, Table]]:
    words = [Words.of(example.paper) for example in corpus.training.examples]
    unlabelled = [Words.of(example.paper) for example in corpus.unlabelled]
    foreign = [Words.of(example.paper) for example in corpus.not_physics_to_fit]
    arrays, weigh = _vocabulary(words, unlabelled, foreign)
    features, more = weigh(words), weigh(unlabelled) if unlabelled else None
    truth = {level: corpus.training.truth(level, labels) for level, labels in card.labels.items()}
    lexical = {level: fit_pruned(features, truth[level], _COEFFICIENTS[level]) for level in card.labels}
    arrays |= _names(card, corpus, encoder) | {"usual_embedding": usual_embedding}
    arrays["priors"] = _priors(np.hstack(list(truth.values())), corpus)

    validation = corpus.validation
    held_words = [Words.of(example.paper) for example in validation.examples]
    embeddings = embed([example.paper.text for example in validation.examples], encoder, card.prompt)
    held_truth = {level: validation.truth(level, labels) for level, labels in card.labels.items()}

    def assemble() -> tuple[Blend, dict[str, np.ndarray]]:
        blend = Blend(card, arrays | _lexical_arrays(list(lexical.values())))
        blend.load_state_dict(chain.state_dict(), strict=False)
        return blend.eval(), blend.features(embeddings, held_words)

    blend, held_features = assemble()
    plain = chain.logits(embeddings, held_words)
    added: Table = {"The chain alone": _summary(plain, held_truth)}
    for count, ingredient in enumerate(list(Ingredient)[1:], start=2):
        logits = _mix(blend, held_features, held_truth, list(Ingredient)[:count])
        added[f"+ {ingredient}"] = _summary(logits, held_truth)
    if more is not None:
        lexical[DISCIPLINES] = _self_train(features, more, truth[DISCIPLINES], corpus)
        blend, held_features = assemble()
        logits = _mix(blend, held_features, held_truth, list(Ingredient))
        added["+ self-training with arXiv categories"] = _summary(logits, held_truth)
    physics = features if more is None else sparse.vstack([features, more])
    return blend, {"validation: ingredients": added} | fit_scope(blend, physics, foreign, corpus)


def _vocabulary(
    words: list[Words], unlabelled: list[Words], foreign: list[Words]
) -> tuple[dict[str, np.ndarray], TermWeights]:
    at_least = 3 if len(words) >= 1000 else 1
    counts = frequent(map(Words.terms, words), at_least, _MAX_TERMS)
    terms = sorted({*counts, *frequent(map(Words.terms, foreign), at_least, _MAX_TERMS // 4)})
    idf = np.array([1 + np.log(len(words) / (counts[term] + 1)) for term in terms], np.float32)
    everything = (paper.title + paper.abstract for paper in (*words, *unlabelled, *foreign))
    dictionary = sorted(frequent(everything, at_least, _MAX_TERMS))
    return {"terms": pack(terms), "idf": idf, "known_words": pack(dictionary)}, TermWeights(terms, idf)


def _names(card: Card, corpus: Corpus, encoder: TextEncoder) -> dict[str, np.ndarray]:
    labels = [label for level in card.labels.values() for label in level]
    named = [
        (" ".join(name), index)
        for index, label in enumerate(labels)
        for name in map(stems, corpus.taxonomy.names[label.id])
        if 0 < len(name) <= LONGEST_NAME
    ]
    return {
        "names": pack([name for name, _ in named]),
        "named_labels": np.array([index for _, index in named], np.int16),
        "name_vectors": embed([label.name for label in labels], encoder, card.prompt).astype(np.float16),
    }


def _priors(truth: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Each label's log frequency among naturally drawn papers, and how far the training set inflates it."""
    natural = truth[[example.natural for example in corpus.training.examples]]
    usual, trained = (np.log((part.sum(axis=0) + 1) / (len(part) + 1)) for part in (natural, truth))
    return np.stack([usual, trained - usual]).astype(np.float32)


def _self_train(
    features: sparse.csr_matrix, more: sparse.csr_matrix, truth: np.ndarray, corpus: Corpus
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """A teacher that also sees arXiv categories labels the unlabelled papers for a student that doesn't."""
    everything = sparse.vstack([features, more]).tocsr()
    listed = [example.categories for example in (*corpus.training.examples, *corpus.unlabelled)]
    categories = MultiLabelBinarizer(sparse_output=True).fit_transform(listed)
    informed = sparse.hstack([everything, _CATEGORY_WEIGHT * categories]).tocsr()
    coefficients, offsets = fit_ridge(informed[: len(truth)], truth)
    # Ridge scores hedge, and are sharpened about the point where a label is as likely as not.
    guesses = expit(14 * (informed[len(truth) :] @ coefficients + offsets - 0.33))
    weights = np.r_[np.ones(len(truth)), np.full(len(guesses), _SELF_LABELLED_WEIGHT)]
    targets = np.vstack([truth, guesses * (guesses > 0.03)])
    return fit_pruned(everything, targets, _COEFFICIENTS[DISCIPLINES], weights)


def _lexical_arrays(levels: list[tuple[sparse.csr_matrix, np.ndarray]]) -> dict[str, np.ndarray]:
    joined = sparse.hstack([coefficients for coefficients, _ in levels]).tocsr()
    return {
        "lexical_values": joined.data.astype(np.float16),
        "lexical_labels": joined.indices.astype(np.int16),
        "lexical_starts": joined.indptr,
        "lexical_offsets": np.concatenate([offsets for _, offsets in levels]).astype(np.float32),
    }


def _mix(
    blend: Blend, features: dict[str, np.ndarray], truth: dict[str, np.ndarray], used: Collection[Ingredient]
) -> dict[str, np.ndarray]:
    """Fit the blend's weights for these ingredients, and give its logits."""
    columns = np.array([ingredient in used for ingredient in COLUMNS])
    mixture = np.zeros((len(features), len(COLUMNS) + 1), np.float32)
    logits: dict[str, np.ndarray] = {}
    for row, (level, found) in zip(mixture, features.items(), strict=True):
        if level == CONCEPTS:
            blend.set_area_evidence(found, logits[AREAS])
        row[0] = 1  # What stands if the validation papers have nothing to teach.
        if len(np.unique(truth[level])) == 2:
            model = LogisticRegression(C=100, solver="newton-cholesky")
            model.fit(found[..., columns].reshape(-1, columns.sum()).astype(float), truth[level].ravel())
            row[:-1][columns], row[-1] = model.coef_[0], model.intercept_[0]
        logits[level] = found @ row[:-1] + row[-1]
    blend.store({"mixture": mixture})
    return logits


def _summary(logits: dict[str, np.ndarray], truth: dict[str, np.ndarray]) -> dict[str, float]:
    disciplines, areas = (level_figures(expit(logits[level]), truth[level]) for level in LEVELS)
    summary = {"Disciplines": disciplines[0], "Areas": areas[0], "Areas, macro": areas[1]}
    return summary | (concept_figures(logits[CONCEPTS], truth[CONCEPTS]) if CONCEPTS in logits else {})
