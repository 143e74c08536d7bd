"""Comparing past replies with what articles and saved replies say today."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from eed_assist.language.quantities import UNITS, Measurement, quantities
from eed_assist.language.terms import terms
from eed_assist.language.words import FUNCTION_WORDS, content_stems
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.articles.index import ArticleIndex, label
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.sentences import sentence_pieces
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.suggest.sources.saved import Postings

PASSAGES = 4  # with most of a reply's words, which it is compared with
SAVED_STATEMENTS = 24  # the same for the sentences of saved replies
CLOSE_WORDS = 0.6  # the share of a sentence's words that shows another to say the same thing
CLOSE_MEANING = 0.62, 0.5  # or this cosine, with one word in common and with more
SAME_UNIT = 0.2  # added to the closeness of a sentence whose figure has the very same unit
ANSWER_PASSAGES = 30  # that are read of the article that answers the question
MAX_RATIO = 15  # between an old figure and the new one


class Conflict(NamedTuple):
    old: str  # the reply's figure
    new: str  # today's
    sentence: str  # in which today's stands
    source: str  # the title of the article or the saved reply
    row: int | None  # of the passage, if it is an article


class _Statement(NamedTuple):
    """A sentence that holds figures."""

    text: str
    source: str
    figures: list[Measurement]
    bare: str  # without them
    stems: tuple[str, ...]
    row: int | None


class CurrentFacts:
    def __init__(self, rules: Rulebook, articles: ArticleIndex | None) -> None:
        self._rules, self._articles = rules, articles
        self._encoder = articles.encoder if articles and articles.encoder is not SPELLING else None
        self._saved, self._saved_stems = _saved_statements(rules)
        self.known = bool(articles or self._saved)
        self.conflict = lru_cache(maxsize=30_000)(self._conflict)

    def _nearest(self, text: str) -> list[int]:
        return (
            list(self._articles.matching({1: set(terms(text))}, PASSAGES)) if self._articles else []
        )

    def _conflict(self, reply: str, article: str | None = None) -> Conflict | None:
        """A figure in a reply that a closely matching sentence now gives differently.

        In the `article` that answers the same question as the reply, a loose match is enough.
        """
        for said in _statements(reply, "") if self.known else ():
            in_articles = list(self._in_articles(said))
            for figure in said.figures:
                current = self._in_saved(said, figure) + in_articles
                match = self._closest(said, figure, current) or self._in_answer(
                    said, figure, article
                )
                conflict = match and _difference(said, figure, match)
                if conflict and not self._rules.both_hold(reply, conflict.sentence):
                    return conflict
        return None

    def _in_saved(self, said: _Statement, figure: Measurement) -> list[_Statement]:
        """Of the sentences with a figure of this kind, those with most words in common."""
        shared = self._saved_stems.counts(said.stems)
        rows = np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)].tolist()
        rivals = (row for row in rows if _rivals(figure, self._saved[row]))
        return [self._saved[row] for row in sorted(islice(rivals, SAVED_STATEMENTS))]

    def _in_articles(self, said: _Statement) -> Iterator[_Statement]:
        if not (index := self._articles):
            return
        rows = self._nearest(said.bare)
        if index.encoder:
            rows += index.nearest(index.encoder.embed_one(said.bare), PASSAGES)
        rows = list(dict.fromkeys(rows))
        for row, passage in zip(rows, index.passages(rows), strict=True):
            if text := self._rules.for_display(passage.text):
                yield from _statements(text, label(passage) or passage.id, row)

    def _closest(
        self, said: _Statement, figure: Measurement, current: list[_Statement]
    ) -> _Statement | None:
        """Of the sentences with a figure of this kind. In a tie, one that agrees."""
        matches = [
            (round(closeness, 2), _agrees(figure, statement), -place)
            for place, statement in enumerate(current)
            if _rivals(figure, statement)
            and (closeness := self._closeness(said, statement, figure))
        ]
        return current[-max(matches)[2]] if matches else None

    def _in_answer(
        self, said: _Statement, figure: Measurement, article: str | None
    ) -> _Statement | None:
        """A sentence that may be about the same thing, unless the figure is there too."""
        passages = self._articles.article(article) if self._articles and article else []
        current = [
            statement
            for passage in passages[:ANSWER_PASSAGES]
            for statement in _statements(
                self._rules.for_display(passage.text) or "", label(passage) or passage.id
            )
        ]
        if any(_agrees(figure, statement) for statement in current):
            return None
        return next((one for one in current if _loosely_same(said, figure, one)), None)

    def _closeness(self, said: _Statement, statement: _Statement, figure: Measurement) -> float:
        """How alike two sentences are but for their figures; 0 unless they say the same thing."""
        ours, title = set(said.stems), set(content_stems(statement.source))
        shared = ours & {*statement.stems, *title}
        if not shared or _contrasted(said.stems, statement.stems):
            return 0.0
        share = len(shared) / len(ours)
        # Periods are everywhere, so one word in common says little unless it is the title's.
        telling = len(shared) > 1 or shared <= title or figure.dimension != "time"
        cosine = 0.0
        if encoder := self._encoder:
            theirs = encoder.embed_one(f"{statement.source}: {statement.bare}")
            cosine = float(encoder.embed_one(said.bare) @ theirs)
        same_unit = any(one.unit == figure.unit for one in statement.figures)
        if (share >= CLOSE_WORDS and telling) or (same_unit and cosine >= CLOSE_MEANING[telling]):
            return cosine + len(shared) / len(ours | set(statement.stems)) + SAME_UNIT * same_unit
        return 0.0


@lru_cache(maxsize=1)
def _saved_statements(rules: Rulebook) -> tuple[list[_Statement], Postings]:
    titled = ((text, title or "a saved reply") for text, title in rules.saved.items())
    found = [statement for text, title in titled for statement in _statements(text, title)]
    return found, Postings((*one.stems, *content_stems(one.source)) for one in found)


def _loosely_same(said: _Statement, figure: Measurement, statement: _Statement) -> bool:
    """The same unit or the same word before it ("within"), and a word in common, if it has any.

    "That would be $120" has no subject but the question's.
    """
    lead = _word_before(said, figure)
    alike = any(
        one.unit == figure.unit or (lead and lead == _word_before(statement, one))
        for one in _rivals(figure, statement)
    )
    heading = content_stems(statement.source.partition(" > ")[2])
    shared = set(said.stems) & {*statement.stems, *heading}
    bare_price = not said.stems and figure.dimension != "time"
    return alike and bool(shared or bare_price) and not _contrasted(said.stems, statement.stems)


def _word_before(statement: _Statement, figure: Measurement) -> list[str]:
    return statement.text[: figure.start].casefold().split()[-1:]


def _rivals(figure: Measurement, statement: _Statement) -> list[Measurement]:
    return [one for one in statement.figures if _comparable(one, figure)]


def _agrees(figure: Measurement, statement: _Statement) -> bool:
    return any(map(figure.agrees, _rivals(figure, statement)))


def _difference(said: _Statement, figure: Measurement, statement: _Statement) -> Conflict | None:
    unchanged = {one.size for one in said.figures}
    new = next((one for one in _rivals(figure, statement) if one.size not in unchanged), None)
    if new is None or _agrees(figure, statement):
        return None
    texts = said.text[figure.start : figure.end], statement.text[new.start : new.end]
    return Conflict(*texts, statement.text, statement.source, statement.row)


def _comparable(one: Measurement, other: Measurement) -> bool:
    """Minutes and months, or $5 and $2,500, are not the old and the new size of one thing."""
    small, large = sorted((one.size[-1], other.size[-1]))
    return one.dimension == other.dimension and (not small or large <= MAX_RATIO * small)


def _contrasted(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Whether they open on two kinds of one thing: "express delivery", "standard delivery"."""
    kinds = len(ours) > 1 and ours[1:2] == theirs[1:2]
    return kinds and ours[0] not in theirs and theirs[0] not in ours


def _has_unit(figure: Measurement) -> bool:
    """Any word may follow a number, as in "7 and 9"."""
    return figure.name in UNITS or figure.unit not in FUNCTION_WORDS


@lru_cache(maxsize=2048)
def _statements(text: str, source: str, row: int | None = None) -> list[_Statement]:
    found = []
    for sentence in map(str.strip, sentence_pieces(text)):
        if figures := [one for one in quantities(sentence) if _has_unit(one)]:
            bare = sentence
            for figure in reversed(figures):
                bare = bare[: figure.start] + bare[figure.end :]
            bare = SLOT.sub("", bare)
            found.append(_Statement(sentence, source, figures, bare, content_stems(bare), row))
    return found
