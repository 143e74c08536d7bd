"""Telling a grave message, and the tone of a reply, by the examples in tone.toml."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from eed_assist.language.terms import terms
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.regression import RIDGE, meaning_kernel
from eed_assist.sentences import sentences
from eed_assist.word_lists import read_word_lists

_EXAMPLES = read_word_lists(__package__, "tone")
_ANGRY, _SOLEMN, _ORDINARY = map(_EXAMPLES["messages"].get, ("angry", "solemn", "ordinary"))
MESSAGES: dict[str, list[str]] = {"grave": _ANGRY + _SOLEMN, "ordinary": _ORDINARY}
REPLIES: dict[str, list[str]] = _EXAMPLES["replies"]
TONE_TEXTS = [text for texts in (*MESSAGES.values(), *REPLIES.values()) for text in texts]

# By the examples alone, a message under the first score is ordinary, and one over the second grave.
# The examples know no team's trade, so its own nearest questions then count as ordinary ones too.
SUSPECTED, SURELY_GRAVE = 0.27, 0.5
ROUTINE_QUESTIONS, ROUTINE_RIDGE = 16, 1.0
GRAVE = 0.22  # the least score beside those
SURE = 0.45  # a sentence that scores less for every tone says something of its own
SENTENCES, CACHED_SENTENCES = 6, 4096  # of a reply that are read, and in all that are cached

_OPENER = re.compile(r"^([^,，.!?]{1,16})[,，]")  # as in "Sure, let me check."


class ToneClassifier:
    """Kernel ridge regression from examples to their classes, with whichever encoder is in use."""

    def __init__(
        self, examples: Mapping[str, Sequence[str]], vector: Callable[[str], bytes]
    ) -> None:
        self.classes = list(examples)
        self._examples = meanings([vector(text) for texts in examples.values() for text in texts])
        labels = np.repeat(np.eye(len(examples)), list(map(len, examples.values())), 0)
        kernel = meaning_kernel(self._examples @ self._examples.T)
        self._inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(labels)))
        self._weights = self._inverse @ labels

    def scores(self, vectors: Vectors) -> NDArray[np.floating]:
        """About the probability of each class, a row for each vector."""
        return meaning_kernel(vectors @ self._examples.T) @ self._weights

    def scores_beside(self, vector: Vectors, others: Vectors) -> NDArray[np.floating]:
        """The same for one vector, with further, less certain examples that are of no class."""
        # The regression over both, by the Schur complement: only the others are solved for.
        rows = np.vstack([vector, others])
        known = meaning_kernel(rows @ self._examples.T)
        left = meaning_kernel(rows @ rows.T) - known @ self._inverse @ known.T
        scores, ridge = known @ self._weights, ROUTINE_RIDGE * np.eye(len(others))
        return scores[0] - left[0, 1:] @ np.linalg.solve(left[1:, 1:] + ridge, scores[1:])


class Tones:
    def __init__(self, vectors: VectorIndex) -> None:
        self._vectors = vectors
        self._messages = ToneClassifier(MESSAGES, vectors.vector)
        self._replies = ToneClassifier(REPLIES, vectors.vector)
        self._tone = lru_cache(CACHED_SENTENCES)(self._tone_of)

    def is_grave(self, message: str, without_courtesies: str = "") -> bool:
        """Whether a customer is angry or bereaved, or raises the law."""
        packed, grave = self._vectors.vector(message), self._messages.classes.index("grave")
        vector = meanings([packed])
        if self.gravity(message) < SUSPECTED:
            return False
        if without_courtesies and self.gravity(without_courtesies) >= SURELY_GRAVE:
            return True
        nearest = self._vectors.nearest(packed, ROUTINE_QUESTIONS, None)
        routine = meanings([one.vector for one in nearest]) if nearest else vector[:0]
        routine = routine[self._messages.scores(routine)[:, grave] < SURELY_GRAVE]
        return self._messages.scores_beside(vector[0], routine)[grave] > GRAVE

    def gravity(self, message: str) -> float:
        """How grave a message is by the examples alone, from about 0 to 1."""
        scores = self._messages.scores(meanings([self._vectors.vector(message)]))
        return float(scores[0, self._messages.classes.index("grave")])

    def has(self, reply: str, *tones: str) -> bool:
        """Whether any of the sentences at a reply's start or end has one of the tones."""
        return any(self._tone(sentence) in tones for sentence in _sentences(reply))

    def are_all(self, reply: str, *tones: str) -> bool:
        """Whether all of them have. One sentence often settles it, and the rest is not embedded."""
        return all(self._tone(sentence) in tones for sentence in _sentences(reply))

    def of(self, reply: str) -> set[str]:
        return set(map(self._tone, _sentences(reply)))

    def _tone_of(self, sentence: str) -> str:
        scores = self._replies.scores(meanings([self._vectors.vector(sentence)]))[0]
        return self._replies.classes[scores.argmax()] if scores.max() > SURE else "specific"


@lru_cache(maxsize=256)
def _sentences(reply: str) -> list[str]:
    found = [one[0] for one in sentences(_OPENER.sub(r"\1. ", SLOT.sub("", reply)))]
    ends = found if len(found) <= SENTENCES else found[: SENTENCES - 2] + found[-2:]
    return [sentence for sentence in ends if terms(sentence)]
