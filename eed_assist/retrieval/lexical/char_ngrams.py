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

    def dense(self) -> NDArray[np.float32]:
        vector = np.zeros(1 << BITS, np.float32)
        vector[self.buckets] = self.values
        return vector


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
    buckets, values = _weighted(_hashed(text), idf)
    return SparseVector(buckets, values / (np.linalg.norm(values) or 1))


def hashed_vector(text: str, dimensions: int) -> NDArray[np.floating]:
    """A text's n-grams, unweighted, in so many dimensions. Signs make collisions cancel out."""
    buckets, counts = np.unique(_hashed(text), return_counts=True)
    signs = np.where(buckets >> (BITS - 1), -1, 1)
    return np.bincount(buckets % dimensions, (1 + np.log(counts)) * signs, dimensions).astype(float)


def dots(query: NDArray[np.float32], vectors: Sequence[SparseVector]) -> NDArray[np.float32]:
    """The product of a dense vector with each sparse one."""
    return np.array([query[buckets] @ values for buckets, values in vectors], np.float32)


def _weighted(hashes: NDArray[np.uint32], idf: NDArray[np.float32]) -> SparseVector:
    buckets, counts = np.unique(hashes, return_counts=True)
    return SparseVector(buckets, (1 + np.log(counts, dtype=np.float32)) * idf[buckets])
