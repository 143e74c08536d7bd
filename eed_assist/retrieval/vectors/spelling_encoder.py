"""The stand-in for the sentence encoder, where none is installed or none knows the language."""

from collections.abc import Sequence

import numpy as np

from eed_assist.language.words import subject_words
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.retrieval.vectors.encoder import Encoder, Vectors

DIMENSIONS = 512
MOSTLY_ENGLISH = 0.5  # the least share of English texts at which an English encoder is used


class SpellingEncoder(Encoder):
    """Texts are near each other if the words that tell their subject are spelt alike."""

    def __init__(self) -> None:
        self.name = self.identity = "spelling"
        self.english_only, self.dimensions, self.overconfidence = False, DIMENSIONS, 0.0

    def prefetch(self, text: str) -> None:
        """There is nothing to wait for."""

    def embed_one(self, text: str) -> Vectors:
        words = " ".join(subject_words(text[:2000])) or text[:200]
        vector = char_ngrams.hashed_vector(words, DIMENSIONS).astype(np.float32)
        return vector / (np.linalg.norm(vector) or 1)

    def embed(self, texts: Sequence[str], threads: int | None = None) -> Vectors:
        return np.array(list(map(self.embed_one, texts)), np.float32).reshape(-1, DIMENSIONS)


SPELLING = SpellingEncoder()


def suited_encoder(encoder: Encoder | None, english: float) -> Encoder:
    """`english` is its share of the texts. To an English encoder, all others mean much the same."""
    return (
        encoder if encoder and (not encoder.english_only or english >= MOSTLY_ENGLISH) else SPELLING
    )
