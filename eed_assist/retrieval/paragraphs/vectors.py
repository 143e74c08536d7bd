"""A sentence as a vector, with the encoder or without it."""

import numpy as np
from numpy.typing import NDArray

from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors.encoder import Vectors

DIMENSIONS = 1024  # into which tf-idf vectors are folded, to stand in for the encoder's


def by_words(text: str, idf: NDArray[np.float32]) -> bytes:
    return embeddings.packed(text, embeddings.folded(text, idf, DIMENSIONS))


def joint(vectors: list[bytes], spelling_weight: float) -> Vectors:
    """Unit vectors of meaning and spelling together."""
    parts = embeddings.meanings(vectors), spelling_weight * embeddings.spellings(vectors)
    return np.concatenate(parts, 1) / np.float32(np.hypot(1, spelling_weight))
