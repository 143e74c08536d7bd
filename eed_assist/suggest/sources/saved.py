"""Finding saved replies by their words and their meaning, without reading each of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from eed_assist.chat import digest
from eed_assist.language.likeness import similarities
from eed_assist.language.terms import terms
from eed_assist.retrieval.lexical.ngrams import NgramTable
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import Neighbour, VectorIndex, largest, trusted_examples
from eed_assist.suggest.completion import weights
from eed_assist.text import folded

NEIGHBOURS = 10
NEAR, COMPARED = 0.5, 3  # the least similarity to a past reply, of so many with most of its words
MISSPELT_CHARS = 4  # a typed word this long may be a slip for another,
MISSPELT = 75  # if they are this alike, of 100
Column = NDArray[np.floating]  # a number for each text


class Postings:
    """The texts that hold each term."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        rows, lengths = defaultdict(list), []
        for row, words in enumerate(map(set, texts)):
            lengths.append(sum(map(len, words)))
            for word in words:
                rows[word].append(row)
        self._rows = {word: np.array(found) for word, found in rows.items()}
        self._lengths, self._vocabulary = np.array(lengths), sorted(rows)

    def counts(self, wanted: Iterable[str], by_length: bool = False) -> Column:
        """How many of the terms each text holds."""
        known = self._rows.keys() & wanted
        found = [self._rows[word] for word in known]
        each = np.repeat(list(map(len, known)), list(map(len, found))) if by_length else None
        rows = np.concatenate([np.zeros(0, int), *found])
        return np.bincount(rows, each, len(self._lengths)).astype(float, copy=False)

    def overlaps(self, words: Iterable[str]) -> Column:
        """Dice's coefficient with each text. Longer words count for more, as they say more."""
        words = set(words)
        return 2 * self.counts(words, True) / (self._lengths + sum(map(len, words))).clip(1)

    def holding(self, typed: str, misspelt: bool = False) -> NDArray[np.bool_]:
        """Whether each text has a word that starts as typed, or that may be the one meant."""
        known = self._vocabulary
        words = known[bisect_left(known, typed) : bisect_left(known, typed + "\U0010ffff")]
        if misspelt:
            words += meant_words(typed, known)
        return self.counts(words) > 0


def meant_words(typed: str, words: Sequence[str]) -> list[str]:
    if len(typed) < MISSPELT_CHARS:
        return []
    found = process.extract(typed, words, scorer=fuzz.ratio, score_cutoff=MISSPELT, limit=None)
    return [word for word, _, _ in found]


def best_rows(scores: Column, limit: int) -> list[int]:
    """The places of the highest scores above 0, in their own order. Of equals, the first win."""
    rows = np.flatnonzero(scores > 0)
    if len(rows) > limit:
        rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
        rows = np.sort(rows[np.argsort(-scores[rows], kind="stable")[:limit]])
    return rows.tolist()


class SavedReplies:
    def __init__(self, titles: Mapping[str, str], vectors: VectorIndex) -> None:
        """`titles` has each saved reply's, by its text."""
        self._titles, self._vectors, self.texts = titles, vectors, list(titles)
        self.rows = {digest(text): row for row, text in enumerate(titles)}  # by reply id
        self._folded = list(map(folded, titles))
        self.by_text = Postings(map(terms, titles))
        self.by_title = Postings(map(terms, titles.values()))
        self.near = lru_cache(maxsize=8192)(self._near)

    def nearest(self, text: str) -> list[Neighbour]:
        """The titles and texts that are nearest to a text, as examples for the regression."""
        if not self.texts:
            return []
        examples, matrix = self._examples
        nearest = largest(matrix @ meanings([self._vectors.vector(text)])[0], NEIGHBOURS)
        # Among many titles that read alike, such as "Plan 24", only the words tell the right one.
        named = (
            self.texts[row] for row in best_rows(self.by_title.overlaps(terms(text)), COMPARED)
        )
        wanted = set(map(digest, named))
        rows = {*nearest.tolist(), *(row for reply in wanted for row in self._example_rows[reply])}
        return [examples[row] for row in sorted(rows)]

    @cached_property
    def _example_rows(self) -> dict[int, list[int]]:
        """By reply id, the places of its examples."""
        found = defaultdict(list)
        for row, example in enumerate(self._examples[0]):
            for use in example.uses:
                found[use.reply].append(row)
        return found

    @cached_property
    def _examples(self) -> tuple[list[Neighbour], Vectors]:
        titled = ((digest(text), title, text) for text, title in self._titles.items())
        examples = trusted_examples(self._vectors, titled)
        return examples, meanings([example.vector for example in examples])

    def text_of(self, reply: int) -> str | None:
        return self.texts[self.rows[reply]] if reply in self.rows else None

    def _near(self, reply: str) -> list[int]:
        """The rows of those that read much like a folded past reply."""
        rows = best_rows(self.by_text.overlaps(terms(reply)), COMPARED)
        alike = similarities([reply], [self._folded[row] for row in rows], NEAR)[0]
        return [row for row, similarity in zip(rows, alike, strict=True) if similarity]

    def like_draft(self, draft: str, words: Sequence[str], limit: int) -> list[str]:
        """Those that start as a draft does, and then those with most of its words."""
        typed = folded(draft)
        scores = np.array([text.startswith(typed) for text in self._folded], float)
        scores += sum(map(self.by_text.holding, words))
        return [self.texts[row] for row in best_rows(scores, limit)]

    def holding(self, words: Sequence[str], limit: int) -> list[str]:
        """The first that hold every typed word in their text or title, typos forgiven."""
        held = np.ones(len(self.texts), bool)
        for word in words:
            held &= self.by_text.holding(word, True) | self.by_title.holding(word, True)
        return [self.texts[row] for row in np.flatnonzero(held)[: max(limit, 0)]]

    @cached_property
    def ngrams(self) -> NgramTable:
        return NgramTable.of((text, weights.SAVED_COMPLETION) for text in self.texts)
