"""From a paper's embedding and words to a logit for each label: the chain alone, or the blend."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum

import numpy as np
import torch
from scipy import sparse

from models.cards import Card
from models.checkpoints import Checkpoint
from models.physh.chain import ClassifierChain
from models.physh.papers import Paper
from models.physh.tags import Objection
from models.physh.taxonomy import AREAS, CONCEPTS, LEVELS
from models.physh.words import Dictionary, TermWeights, Words

MIN_CONTENT_WORDS = 3
LONGEST_NAME = 5


class Ingredient(StrEnum):
    CHAIN = "the chain"
    PRIOR = "label frequencies, corrected for the coverage sample"
    LEXICAL = "the lexical model"
    NAMES = "names and synonyms found in the text"
    LIKENESS = "likeness to the names' embeddings"


# The ingredient behind each column of `Blend.features`.
COLUMNS = (
    *[Ingredient.CHAIN, Ingredient.PRIOR, Ingredient.PRIOR],
    *[Ingredient.LEXICAL] * 3,
    *[Ingredient.NAMES, Ingredient.NAMES, Ingredient.LIKENESS],
)


class Scorer(ClassifierChain):
    """The chain alone, which reads no words."""

    def __init__(self, card: Card) -> None:
        super().__init__(card.embedding_size, *(len(card.labels[level]) for level in LEVELS))
        self.dictionary = Dictionary(())
        parents = [label.parents for label in card.labels.get(CONCEPTS, [])]
        widest = max(map(len, parents), default=1)
        self.concept_areas = np.array([(areas * widest)[:widest] for areas in parents], int).reshape(
            -1, widest
        )

    @torch.no_grad()
    def logits(self, embeddings: np.ndarray, words: Sequence[Words]) -> dict[str, np.ndarray]:
        both = self(torch.from_numpy(embeddings).to(next(self.parameters())))
        return {level: values.cpu().numpy() for level, values in zip(LEVELS, both, strict=True)}

    def objection(self, paper: Paper, words: Words) -> Objection | None:
        return Objection.TOO_SHORT if len({*words.title, *words.abstract}) < MIN_CONTENT_WORDS else None


class Blend(Scorer):
    """For each level, one logistic regression over what each ingredient says about a label.

    Its few weights are shared by all labels, so that a score means the same for each.
    """

    def __init__(self, card: Card, arrays: Mapping[str, np.ndarray]) -> None:
        super().__init__(card)
        self.arrays: dict[str, np.ndarray] = {}
        self.store(arrays)
        self.levels = list(card.labels)
        bounds = np.cumsum([0, *map(len, card.labels.values())])
        self.columns = {level: slice(bounds[i], bounds[i + 1]) for i, level in enumerate(self.levels)}
        self.dictionary = Dictionary(unpack(arrays["known_words"]))
        terms = unpack(arrays["terms"])
        self.weigh = TermWeights(terms, arrays["idf"])
        parts = (
            arrays["lexical_values"].astype(np.float32),
            arrays["lexical_labels"],
            arrays["lexical_starts"],
        )
        self._lexical = sparse.csr_matrix(parts, shape=(len(terms), bounds[-1]))
        self._name_vectors = arrays["name_vectors"].astype(np.float32)
        self._named: dict[str, list[int]] = defaultdict(list)
        for name, label in zip(unpack(arrays["names"]), arrays["named_labels"].tolist(), strict=True):
            self._named[name].append(label)

    def store(self, arrays: Mapping[str, np.ndarray]) -> None:
        """As buffers too, which puts them in the checkpoint."""
        self.arrays |= arrays
        for name, array in arrays.items():
            self.register_buffer(name, torch.from_numpy(np.ascontiguousarray(array)))

    def logits(self, embeddings: np.ndarray, words: Sequence[Words]) -> dict[str, np.ndarray]:
        features = self.features(embeddings, words)
        logits: dict[str, np.ndarray] = {}
        for level, mixture in zip(self.levels, self.arrays["mixture"], strict=True):
            if level == CONCEPTS:
                self.set_area_evidence(features[level], logits[AREAS])
            logits[level] = features[level] @ mixture[:-1] + mixture[-1]
        return logits

    def features(self, embeddings: np.ndarray, words: Sequence[Words]) -> dict[str, np.ndarray]:
        """[papers, labels, COLUMNS] by level."""
        chain = super().logits(embeddings, words)
        lexical = (self.weigh(words) @ self._lexical).toarray() + self.arrays["lexical_offsets"]
        hits = [np.stack([self._name_hits(part) for part in parts]) for parts in zip(*words, strict=True)]
        likeness = (embeddings - self.arrays["usual_embedding"]) @ self._name_vectors.T
        features = {}
        for level, own in self.columns.items():
            # A ridge score is near a probability, and its root near enough to a logit.
            root = np.sqrt(lexical[:, own].clip(min=0))
            columns = [
                chain.get(level, 0),
                *self.arrays["priors"][:, own],
                *(lexical[:, own], root, root - root.max(axis=1, keepdims=True)),
                *(np.log1p(found[:, own]) for found in hits),
                likeness[:, own],
            ]
            features[level] = np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
        return features

    def set_area_evidence(self, concept_features: np.ndarray, area_logits: np.ndarray) -> None:
        """The chain knows no concepts, so each takes the logit of its best area in that column."""
        concept_features[..., 0] = area_logits[:, self.concept_areas].max(axis=-1)

    def objection(self, paper: Paper, words: Words) -> Objection | None:
        min_coverage, *limits = self.arrays["scope_limits"]
        if self.dictionary.coverage(f"{paper.title} {paper.abstract}") < min_coverage:
            return Objection.NOT_ENGLISH
        if found := super().objection(paper, words):
            return found
        return Objection.NOT_PHYSICS if self.foreignness([words])[0] > limits[not paper.abstract] else None

    def foreignness(self, words: Sequence[Words]) -> np.ndarray:
        """Higher for text that is more like that of other fields than physics."""
        return self.weigh(words) @ self.arrays["scope_weights"]

    def _name_hits(self, words: list[str]) -> np.ndarray:
        """For each label, how many names of it or of concepts below it the text has."""
        phrases = {" ".join(words[i : i + n]) for i in range(len(words)) for n in range(1, LONGEST_NAME + 1)}
        hits = np.zeros(self.columns[CONCEPTS].stop, np.float32)
        for label in {label for phrase in phrases & self._named.keys() for label in self._named[phrase]}:
            hits[label] += 1
            if (concept := label - self.columns[CONCEPTS].start) >= 0:
                hits[self.columns[AREAS]][self.concept_areas[concept]] += 1
        return hits


def load_scorer(checkpoint: Checkpoint) -> Scorer:
    card = checkpoint.card
    levels = [*LEVELS, CONCEPTS] if card.method == "blend" else list(LEVELS)
    if set(card.labels) != set(levels):
        raise checkpoint.refusal(f"its labels are not {' and '.join(levels)}")
    if card.method == "chain":
        scorer = Scorer(card)
    else:
        # The chain's own tensors have dotted names.
        arrays = {name: tensor.numpy() for name, tensor in checkpoint.tensors().items() if "." not in name}
        try:
            scorer = Blend(card, arrays)
        except (KeyError, ValueError) as error:
            raise checkpoint.refusal("its weights are not those of a blend") from error
    checkpoint.load_into(scorer)
    return scorer


def pack(texts: Sequence[str]) -> np.ndarray:
    return np.frombuffer("\n".join(texts).encode(), np.uint8).copy()


def unpack(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().splitlines()
