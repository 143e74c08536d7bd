"""Tf-idf vectors of a text's character n-grams, which match word forms and typos in any script."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.text import UNSPACED

SHORTEST, LONGEST = 2, 5
BITS = 18  # n-grams are hashed, so there is no vocabulary to store
_MULTIPLIER = np.uint32(2654435761)  # Knuth's, for multiplicative hashing
_UNSPACED = re.compile(f"[{UNSPACED}]")
_GAP = re.compile(r"[\s!-/:-@\[-`{-~]+")


class SparseVector(NamedTuple):
    buckets: NDArray[np.uint32]
    values: NDArray[np.float32]


class SparseMatrix:
    """Some vectors as its rows, to be compared with one query after another."""

    def __init__(self, rows: Sequence[SparseVector]) -> None:
        sizes = np.array([len(row.buckets) for row in rows])
        self._filled, self._starts = sizes > 0, (np.cumsum(sizes) - sizes)[sizes > 0]
        self._buckets = np.concatenate([row.buckets for row in rows])
        self._values = np.concatenate([row.values for row in rows])
        self._query = np.zeros(1 << BITS, np.float32)

    def dots(self, query: SparseVector) -> NDArray[np.float32]:
        self._query[query.buckets] = query.values
        products = self._query.take(self._buckets) * self._values
        self._query[query.buckets] = 0
        sums = np.zeros(len(self._filled), np.float32)
        sums[self._filled] = np.add.reduceat(products, self._starts)
        return sums


def _spaced(text: str) -> str:
    """The words of an unspaced script are too short for n-grams, so each character stands apart."""
    spread = text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)
    return _GAP.sub(" ", f" {spread.casefold()} ")


def _by_size(spaced: str) -> Iterator[NDArray[np.uint32]]:
    """For each size, the bucket of the n-gram that starts at each character."""
    codes = np.frombuffer(spaced.encode("utf-32-le", "replace"), np.uint32)
    hashes = codes * _MULTIPLIER
    for size in range(SHORTEST, LONGEST + 1):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> 15) ^ codes[size - 1 :]) * _MULTIPLIER
        yield hashes >> np.uint32(32 - BITS)


def _hashed(text: str) -> NDArray[np.uint32]:
    return np.concatenate(list(_by_size(_spaced(text))))


def inverse_frequencies(texts: Iterable[str]) -> NDArray[np.float32]:
    counts, total = np.zeros(1 << BITS, np.float32), 0
    for text in texts:
        counts[_hashed(text)] += 1  # once a text, however often it stands there
        total += 1
    return np.log((total + 1) / (counts + 1)) + 1


def vectorise(text: str, idf: NDArray[np.float32]) -> SparseVector:
    """A unit vector, or an empty one for a text without letters."""
    buckets, values = _counted(text)
    values *= idf[buckets]
    return SparseVector(buckets, values / (np.sqrt(values @ values) or 1))


def hashed_vector(text: str, dimensions: int) -> NDArray[np.floating]:
    """A text's n-grams, unweighted, in so many dimensions. Signs make collisions cancel out."""
    buckets, values = _counted(text)
    signs = np.where(buckets >> (BITS - 1), -1, 1)
    return np.bincount(buckets % dimensions, values * signs, dimensions).astype(float)


def _counted(text: str) -> SparseVector:
    """Each n-gram of a text once, with 1 plus the logarithm of its count."""
    hashes = _hashed(text)
    hashes.sort()
    changes = np.ones(len(hashes) + 1, bool)
    changes[1:-1] = hashes[1:] != hashes[:-1]
    edges = changes.nonzero()[0]
    return SparseVector(hashes[edges[:-1]], 1 + np.log(edges[1:] - edges[:-1], dtype=np.float32))
