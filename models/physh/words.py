"""A paper as words and word pairs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.preprocessing import normalize

from models.physh.papers import Paper

# A lone letter counts (d-wave, W boson), unless it follows an apostrophe.
WORD = re.compile(r"[^\W_]{2,}|(?<![\w'])[^\W\d_]")
# These mean something in physics: top quark, thin film, two dimensions.
STOP_WORDS = ENGLISH_STOP_WORDS - {
    "top",
    "bottom",
    "thin",
    "thick",
    "two",
    "three",
    "many",
    "few",
    "front",
    "fire",
}

_TITLE_REPEATS = 2
_PAIR_WEIGHT = 0.7


class Words(NamedTuple):
    """Stems in order, without stop words. An empty one holds the place of a word that was left out."""

    title: list[str]
    abstract: list[str]

    @staticmethod
    def of(paper: Paper) -> "Words":
        return Words(stems(paper.title), stems(paper.abstract))

    def without(self, unwanted: str) -> "Words":
        return Words(*(["" if word == unwanted else word for word in part] for part in self))

    def terms(self) -> list[str]:
        title, abstract = ([*part, *map(" ".join, pairwise(part))] for part in self)
        return title * _TITLE_REPEATS + abstract


def stem(word: str) -> str:
    """Lower case and singular, which is all the stemming that helps here."""
    word = word.lower()
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] not in "su" else word


def stems(text: str) -> list[str]:
    return [stem(word) for word in WORD.findall(text) if word.lower() not in STOP_WORDS]


class Dictionary:
    """The words of English, as far as the training papers show them."""

    def __init__(self, known_stems: Iterable[str]) -> None:
        self._stems = frozenset(known_stems)

    def __contains__(self, word: object) -> bool:
        return bool(self._stems) and (str(word).lower() in STOP_WORDS or stem(str(word)) in self._stems)

    def coverage(self, text: str) -> float:
        """The share of known words. One unknown word is forgiven, and formulas and acronyms don't count."""
        words = [word for word in WORD.findall(text) if word.isalpha() and not re.search("[a-z][A-Z]", word)]
        words = words if text.isupper() else [word for word in words if not word.isupper()]
        # A script with no spaces makes one word of a whole sentence.
        unknown = sum(
            1 + len(word) // 20 * 9 if word.isascii() else len(word) / 6 for word in words if word not in self
        )
        return 1 - max(unknown - 1, 0) / max(len(words), 1)


def frequent(documents: Iterable[Iterable[str]], at_least: int, limit: int) -> Counter[str]:
    """In how many documents each of the commonest terms occurs."""
    counts = Counter(term for document in documents for term in dict.fromkeys(document))
    return Counter({term: count for term, count in counts.most_common(limit) if count >= at_least})


class TermWeights:
    """TF-IDF over a fixed list of terms."""

    def __init__(self, terms: Sequence[str], idf: np.ndarray) -> None:
        self._counter = CountVectorizer(analyzer=Words.terms, vocabulary=terms, dtype=np.float32)
        self._weights = (idf * [_PAIR_WEIGHT if " " in term else 1 for term in terms]).astype(np.float32)

    def __call__(self, papers: Iterable[Words]) -> sparse.csr_matrix:
        counts = self._counter.transform(papers)
        counts.data = (1 + np.log(counts.data)) * self._weights[counts.indices]
        return normalize(counts)
