"""Telling a grave message, and the tone of a reply, by the examples in tone.toml."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from eed_assist.language.terms import terms
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.vectors.embeddings import meanings, packed_spelling, spellings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.regression import RIDGE, meaning_kernel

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
SENTENCES, CACHED_SENTENCES = 6, 16_384
STORED_SENTENCES, SHORT_CHARS = 10_000, 60  # so many are embedded with the history
# In English, stock phrases of one tone share their words. A sentence of more than a few terms,
# spelt less like every example of a tone than this cosine, does not have that tone.
FEW_TERMS, SPELT_ALIKE = 4, 0.28

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])(?=.)")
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
        self._spellings = {
            tone: spellings(list(map(vectors.vector, texts))) for tone, texts in REPLIES.items()
        }
        self._tone = lru_cache(CACHED_SENTENCES)(self._tone_of)
        self._possible = lru_cache(CACHED_SENTENCES)(self._possible_tones)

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

    def has(self, reply: str, *tones: str) -> bool:
        """Whether any of a reply's first sentences has one of the tones."""
        cheapest_first = sorted(_sentences(reply), key=lambda one: bool(self._possible(one)))
        return any(self._tone(sentence) in tones for sentence in cheapest_first)

    def only_acknowledges(self, reply: str) -> bool:
        """Whether it shows attention, and says nothing else but neutral words."""
        sentences, allowed = _sentences(reply), {"acknowledging", "neutral"}
        return (
            all(allowed & self._possible(sentence) for sentence in sentences)
            and any("acknowledging" in self._possible(sentence) for sentence in sentences)
            and all(self._tone(sentence) in allowed for sentence in sentences)
            and self.has(reply, "acknowledging")
        )

    def takes_leave(self, reply: str) -> bool:
        return any(map(self._is_closing, _sentences(reply))) and not self.has(reply, "specific")

    def closes(self, reply: str) -> bool:
        """Whether a reply ends as if the chat were over."""
        return any(map(self._is_closing, _last_sentence(reply)))

    def prefetch_closes(self, reply: str) -> None:
        for sentence in _last_sentence(reply):
            if "closing" in self._possible(sentence):
                self._vectors.prefetch(sentence)

    def _is_closing(self, sentence: str) -> bool:
        return "closing" in self._possible(sentence) and self._tone(sentence) == "closing"

    def _tone_of(self, sentence: str) -> str:
        if not self._possible(sentence):
            return "specific"
        scores = self._replies.scores(meanings([self._vectors.vector(sentence)]))[0]
        return self._replies.classes[scores.argmax()] if scores.max() > SURE else "specific"

    def _possible_tones(self, sentence: str) -> set[str]:
        """Ruling tones out by spelling takes a twentieth of the time that embedding does."""
        if not self._vectors.encoder.english_only or len(terms(sentence)) <= FEW_TERMS:
            return set(REPLIES)
        spelling = spellings([packed_spelling(sentence)])[0]
        return {t for t, rows in self._spellings.items() if (rows @ spelling).max() >= SPELT_ALIKE}


@lru_cache(maxsize=256)
def _sentences(reply: str) -> list[str]:
    found = _SENTENCE_END.split(_OPENER.sub(r"\1. ", SLOT.sub("", reply)), SENTENCES)
    return [sentence for sentence in found[:SENTENCES] if terms(sentence)]


def common_sentences(index: Index) -> list[str]:
    """Of the commonest replies, those that recur or are short: the guards ask for their tone."""
    uses = Counter[str]()
    for reply in index.commonest(STORED_SENTENCES):
        uses.update(dict.fromkeys(_sentences(reply.text), reply.uses))
    kept = (one for one, count in uses.most_common() if count > 1 or len(one) <= SHORT_CHARS)
    return list(islice(kept, STORED_SENTENCES))


def _last_sentence(reply: str) -> list[str]:
    return _sentences(_SENTENCE_END.split(reply.strip())[-1])[-1:]
