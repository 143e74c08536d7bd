"""Comparing past replies with what articles and saved replies say today."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.article_index import ArticleIndex, label
from eed_assist.retrieval.passages import sentences
from eed_assist.retrieval.terms import terms
from eed_assist.suggest.quantities import Quantity, quantities
from eed_assist.suggest.rulebook import Rulebook
from eed_assist.suggest.wording import content_stems

PASSAGES = 4  # with most of a reply's words, which it is compared with
QUOTED, QUOTED_PAIRS = 0.5, 5  # the share of a reply's word pairs in its source; the fewest pairs
CLOSE_WORDS = 0.6  # the share of words that makes two sentences say the same thing
RELATED_WORDS, CLOSE_MEANING = 0.25, 0.7  # or this share, with this cosine


class Conflict(NamedTuple):
    old: str  # the reply's figure
    new: str  # today's
    sentence: str  # in which today's stands
    source: str  # the title of the article or the saved reply


class _Statement(NamedTuple):
    """A sentence that holds figures."""

    text: str
    source: str
    figures: list[Quantity]
    bare: str  # without them
    stems: tuple[str, ...]


class CurrentFacts:
    def __init__(self, rules: Rulebook, articles: ArticleIndex | None) -> None:
        self._rules, self._articles = rules, articles
        self._encoder = articles.encoder if articles else None
        self._saved = [
            statement
            for text, title in rules.saved.items()
            for statement in _statements(text, title or "a saved reply")
        ]
        self.known = bool(articles or self._saved)
        self.conflict = lru_cache(maxsize=30_000)(self._conflict)
        self.sources_of = lru_cache(maxsize=4096)(self._sources_of)

    def _nearest(self, text: str) -> list[int]:
        return (
            list(self._articles.matching({1: set(terms(text))}, PASSAGES)) if self._articles else []
        )

    def _sources_of(self, reply: str) -> list[int]:
        """The rows of the passages in whose words a reply is written."""
        pairs = set(pairwise(terms(reply)))
        if not self._articles or len(pairs) < QUOTED_PAIRS:
            return []
        rows = self._nearest(reply)
        return [
            row
            for row, passage in zip(rows, self._articles.passages(rows), strict=True)
            if len(pairs.intersection(pairwise(terms(passage.text)))) >= QUOTED * len(pairs)
        ]

    def _conflict(self, reply: str) -> Conflict | None:
        """A figure in a reply that a closely matching sentence now gives differently."""
        if not self.known:
            return None
        for said in _statements(reply, ""):
            current = [*self._saved, *self._in_articles(said)]
            for figure in said.figures:
                conflict = self._against(said, figure, current)
                if conflict and not self._rules.both_hold(reply, conflict.sentence):
                    return conflict
        return None

    def _in_articles(self, said: _Statement) -> Iterator[_Statement]:
        for passage in self._articles.passages(self._nearest(said.bare)) if self._articles else ():
            if text := self._rules.for_display(passage.text):
                yield from _statements(text, label(passage) or passage.id)

    def _against(
        self, said: _Statement, figure: Quantity, current: list[_Statement]
    ) -> Conflict | None:
        """The closest sentence with a figure of this kind decides."""
        matches = []
        for statement in current:
            rivals = [one for one in statement.figures if one.dimension == figure.dimension]
            if rivals and (closeness := self._closeness(said, statement)):
                agrees = any(one.size == figure.size for one in rivals)
                matches.append((round(closeness, 2), agrees, statement, rivals))
        if not matches:
            return None
        _, agrees, statement, rivals = max(matches, key=lambda match: match[:2])
        unchanged = {one.size for one in said.figures}
        new = next((one for one in rivals if one.size not in unchanged), None)
        if agrees or new is None:
            return None
        old = said.text[figure.start : figure.end]
        return Conflict(old, statement.text[new.start : new.end], statement.text, statement.source)

    def _closeness(self, said: _Statement, statement: _Statement) -> float:
        """How alike two sentences are but for their figures; 0 unless they say the same thing."""
        ours, theirs = set(said.stems), set(statement.stems)
        shared = ours & (theirs | set(content_stems(statement.source)))
        if not shared or _contrasted(said.stems, statement.stems):
            return 0.0
        share = min(2 * len(shared) / (len(ours) + len(theirs)), 1)
        contained = len(shared) > 1 and len(shared) >= min(len(ours), len(theirs))
        if share >= CLOSE_WORDS or contained:
            return share
        if self._encoder and share >= RELATED_WORDS:
            cosine = self._encoder.embed_one(said.bare) @ self._encoder.embed_one(statement.bare)
            return share * bool(cosine >= CLOSE_MEANING)
        return 0.0


def _contrasted(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Whether they open on two kinds of one thing: "express delivery", "standard delivery"."""
    kinds = len(ours) > 1 and ours[1:2] == theirs[1:2]
    return kinds and ours[0] not in theirs and theirs[0] not in ours


@lru_cache(maxsize=2048)
def _statements(text: str, source: str) -> list[_Statement]:
    found = []
    for sentence in map(str.strip, sentences(text)):
        if figures := quantities(sentence):
            bare = sentence
            for figure in reversed(figures):
                bare = bare[: figure.start] + bare[figure.end :]
            bare = SLOT.sub("", bare)
            found.append(_Statement(sentence, source, figures, bare, content_stems(bare)))
    return found
