"""Telling a grave message, and the tone of a reply, by the examples in tone.toml."""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.embeddings import meanings
from eed_assist.retrieval.encoder import Vectors
from eed_assist.retrieval.meaning import RIDGE, meaning_kernel
from eed_assist.retrieval.terms import terms
from eed_assist.retrieval.vector_index import VectorIndex

_EXAMPLES = tomllib.loads(files(__package__).joinpath("tone.toml").read_text("utf-8"))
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
SENTENCES = 6

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])(?=.)")
_OPENER = re.compile(r"^([^,，.!?]{1,16})[,，]")  # as in "Sure, let me check."


class ToneClassifier:
    """Kernel ridge regression from examples to their classes, with whichever encoder is in use."""

    def __init__(
        self, examples: Mapping[str, Sequence[str]], vector: Callable[[str], bytes]
    ) -> None:
        self.classes = list(examples)
        self._examples = meanings([vector(text) for texts in examples.values() for text in texts])
        self._labels = np.repeat(np.eye(len(examples)), list(map(len, examples.values())), 0)
        self._weights = _solved(self._examples, self._labels, [RIDGE] * len(self._labels))

    def scores(self, vectors: Vectors) -> NDArray[np.floating]:
        """About the probability of each class, a row for each vector."""
        return meaning_kernel(vectors @ self._examples.T) @ self._weights

    def scores_beside(self, vector: Vectors, others: Vectors) -> NDArray[np.floating]:
        """The same for one vector, with further, less certain examples that are of no class."""
        examples = np.vstack([self._examples, others])
        labels = np.pad(self._labels, ((0, len(others)), (0, 0)))
        ridges = [RIDGE] * len(self._labels) + [ROUTINE_RIDGE] * len(others)
        return meaning_kernel(examples @ vector) @ _solved(examples, labels, ridges)


def _solved(examples: Vectors, labels: np.ndarray, ridges: list[float]) -> NDArray[np.floating]:
    return np.linalg.solve(meaning_kernel(examples @ examples.T) + np.diag(ridges), labels)


class Tones:
    def __init__(self, vectors: VectorIndex) -> None:
        self._vectors = vectors
        self._messages = ToneClassifier(MESSAGES, vectors.vector)
        self._replies = ToneClassifier(REPLIES, vectors.vector)

    def is_grave(self, message: str) -> bool:
        """Whether a customer is angry or bereaved, or raises the law."""
        packed, grave = self._vectors.vector(message), self._messages.classes.index("grave")
        vector = meanings([packed])
        if self.gravity(message) < SUSPECTED:
            return False
        nearest = self._vectors.nearest(packed, ROUTINE_QUESTIONS, None)
        routine = meanings([one.vector for one in nearest]) if nearest else vector[:0]
        routine = routine[self._messages.scores(routine)[:, grave] < SURELY_GRAVE]
        return self._messages.scores_beside(vector[0], routine)[grave] > GRAVE

    def gravity(self, message: str) -> float:
        """How grave a message is by the examples alone, from about 0 to 1."""
        scores = self._messages.scores(meanings([self._vectors.vector(message)]))
        return float(scores[0, self._messages.classes.index("grave")])

    def is_solemn(self, message: str) -> bool:
        """Whether it is surely grave, and nearer to death, harm or the law than to anger."""
        if self.gravity(message) < SURELY_GRAVE:
            return False
        vectors = meanings([self._vectors.vector(text) for text in (message, *_ANGRY, *_SOLEMN)])
        return int((vectors[1:] @ vectors[0]).argmax()) >= len(_ANGRY)

    def of_reply(self, text: str) -> list[str]:
        """The tone of each of a reply's first sentences."""
        sentences = _SENTENCE_END.split(_OPENER.sub(r"\1. ", SLOT.sub("", text)))
        worded = [sentence for sentence in sentences[:SENTENCES] if terms(sentence)]
        if not (vectors := [self._vectors.vector(sentence) for sentence in worded]):
            return []
        rows, names = self._replies.scores(meanings(vectors)), self._replies.classes
        return [names[row.argmax()] if row.max() > SURE else "specific" for row in rows]

    def closes(self, text: str) -> bool:
        """Whether a reply ends as if the chat were over."""
        return self.of_reply(_SENTENCE_END.split(text.strip())[-1])[-1:] == ["closing"]
