"""Counts of a text's n-grams. They are hashed, so a model keeps none of them as text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import add
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

MOST_CHARACTERS = 1000
"""How much of a text gives n-grams of characters. Words tell enough of a longer one."""

_BUCKETS = 2**20
_LONGEST_OF_CHARACTERS, _LONGEST_OF_WORDS = 4, 2


def count_ngrams(texts: Sequence[str], words: Sequence[Sequence[str]]) -> tuple[Any, Any]:
    """Two matrices of shape (texts, buckets): runs of 1 to 4 characters, and of 1 or 2 `words`."""
    return hashed(list(map(_of_characters, texts))), hashed(list(map(_of_words, words)))


def hashed(tokens: Sequence[Iterable[str]], buckets: int = _BUCKETS) -> Any:
    """A CSR matrix that counts each row's `tokens`."""
    if not tokens:
        return sparse.csr_matrix((0, buckets), dtype=np.float32)
    hasher = FeatureHasher(buckets, input_type="pair", dtype=np.float32, alternate_sign=False)
    return sparse.csr_matrix(hasher.transform(zip(row, repeat(1)) for row in tokens))


def word_runs(words: Sequence[str], length: int) -> Iterator[str]:
    """Each run of so many `words`."""
    return map(" ".join, zip(*(words[start:] for start in range(length)), strict=False))


def _of_characters(text: str) -> Iterator[str]:
    start = text[:MOST_CHARACTERS].encode(errors="replace").decode()
    text = f" {' '.join(start.lower().split())} "
    runs: Sequence[str] = text
    yield from runs
    for length in range(1, _LONGEST_OF_CHARACTERS):
        # To lengthen each run by a character is quicker than to slice the text again.
        runs = list(map(add, runs, text[length:]))
        yield from runs


def _of_words(words: Sequence[str]) -> Iterator[str]:
    """The first word counts once more in its place, since it often tells the kind of sentence."""
    return chain(*(word_runs(["^", *words], n) for n in range(1, _LONGEST_OF_WORDS + 1)))
