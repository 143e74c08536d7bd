"""Tf-idf vectors of a text's character n-grams, which match word forms and typos in any script."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SHORTEST, LONGEST = 2, 5
BITS = 18  # n-grams are hashed, so there is no vocabulary to store
_MULTIPLIER = np.uint32(2654435761)  # Knuth's, for multiplicative hashing
_GAP = re.compile(r"[\s!-/:-@\[-`{-~]+")


class SparseVector(NamedTuple):
    buckets: NDArray[np.uint32]
    values: NDArray[np.float32]

    def dense(self) -> NDArray[np.float32]:
        vector = np.zeros(1 << BITS, np.float32)
        vector[self.buckets] = self.values
        return vector


def _spaced(text: str) -> str:
    return _GAP.sub(" ", f" {text.casefold()} ")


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


def dots(query: NDArray[np.float32], vectors: Sequence[SparseVector]) -> NDArray[np.float32]:
    """The product of a dense vector with each sparse one."""
    return np.array([query[buckets] @ values for buckets, values in vectors], np.float32)


def length(text: str, idf: NDArray[np.float32]) -> float:
    """What `vectorise` divides by."""
    return float(np.linalg.norm(_weighted(_hashed(text), idf).values)) or 1.0


def overlaps(
    queries: Sequence[SparseVector], texts: Sequence[str], idf: NDArray[np.float32]
) -> NDArray[np.float32]:
    """The product of each vector with each text's, not yet divided by the text's `length`.

    It is several times quicker than vectorising the texts, as it counts only the queries' n-grams.
    """
    wanted = np.unique(np.concatenate([query.buckets for query in queries]))
    columns = np.zeros(1 << BITS, np.int32)  # column 0 gathers all the other n-grams
    columns[wanted] = np.arange(1, width := len(wanted) + 1)
    spaced = [_spaced(text) + "|" for text in texts]
    offsets = np.repeat(np.arange(len(texts)) * width, [len(text) for text in spaced])
    cells = [
        offsets[: len(buckets)] + columns.take(buckets) for buckets in _by_size("".join(spaced))
    ]
    counts = np.bincount(np.concatenate(cells), minlength=len(texts) * width).reshape(-1, width)
    frequencies = (counts > 0) + np.log(np.maximum(counts, 1), dtype=np.float32)
    return np.array(
        [frequencies[:, columns[buckets]] @ (values * idf[buckets]) for buckets, values in queries]
    )


def _weighted(hashes: NDArray[np.uint32], idf: NDArray[np.float32]) -> SparseVector:
    buckets, counts = np.unique(hashes, return_counts=True)
    return SparseVector(buckets, (1 + np.log(counts, dtype=np.float32)) * idf[buckets])
