"""Comparing a reply's figures with what articles and saved replies say today.

Those trusted texts are compared with each other too. Where two disagree, the newer one stands.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from eed_assist.article import Passage
from eed_assist.language.quantities import UNITS, Measurement, quantities
from eed_assist.language.terms import terms
from eed_assist.language.words import FUNCTION_WORDS, content_stems
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.tokens import proper_names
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
_HOLDING_WORDS = cue_words("holding")


class Conflict(NamedTuple):
    old: str  # the reply's figure
    new: str  # today's
    sentence: str  # in which today's stands
    source: str  # the title of the article or the saved reply
    row: int | None  # of the passage, if it is an article


class _Recency(NamedTuple):
    """Of two trusted texts the greater stands, so at equal times an article does."""

    figures_time: float
    is_article: bool


_OLDEST = _Recency(0, False)


class _SourceText(NamedTuple):
    """A saved reply or an article's passage, as the rules leave it."""

    text: str
    title: str = ""
    recency: _Recency = _OLDEST
    row: int | None = None  # of a passage


class _Statement(NamedTuple):
    """A sentence that holds figures."""

    text: str
    source: _SourceText
    figures: list[Measurement]
    bare: str  # without them
    stems: tuple[str, ...]


class CurrentFacts:
    def __init__(self, rules: Rulebook, articles: ArticleIndex | None) -> None:
        self._rules, self._articles = rules, articles
        self._encoder = articles.encoder if articles and articles.encoder is not SPELLING else None
        self._saved, self._saved_stems = _saved_statements(rules)
        by_recency = sorted(self._saved, key=lambda one: one.source.recency)
        self._saved_sources = {one.text: one.source for one in by_recency}  # the newest of each
        self.known = bool(articles or self._saved)
        self.conflict = lru_cache(maxsize=30_000)(self._conflict)
        self._in_articles = lru_cache(maxsize=1024)(self._article_statements)

    def _nearest(self, text: str) -> list[int]:
        return (
            list(self._articles.matching({1: set(terms(text))}, PASSAGES)) if self._articles else []
        )

    def _conflict(self, reply: str, article: str | None = None) -> Conflict | None:
        """A figure in a reply that a closely matching sentence now gives differently.

        In the `article` that answers the same question as the reply, a loose match is enough. A
        sentence of a saved reply or an article yields only to a newer one.
        """
        for said in _statements(_SourceText(reply)) if self.known else ():
            trusted = self._as_trusted(said)
            for figure in said.figures:
                if trusted:
                    match = self._newer(trusted, figure)
                else:
                    match = self._closest(said, figure, self._related(said, figure))
                    # A loose match must suit the whole reply, whose country may be named elsewhere.
                    scope = said.text if match else reply
                    match = match or self._in_answer(said, figure, article)
                    match = match and self._standing(match, figure)
                    match = match if match and _covers(match.source, said, figure, scope) else None
                conflict = match and _difference(said, figure, match)
                if conflict and not self._rules.both_hold(reply, conflict.sentence):
                    return conflict
        return None

    def _as_trusted(self, said: _Statement) -> _Statement | None:
        """The same sentence as it stands in the newest trusted text that has it, if any does."""
        sources = [saved] if (saved := self._saved_sources.get(said.text)) else []
        for row, passage in self._passages(self._nearest(said.source.text)):
            source = self._source(passage, row)
            # A reply made of a passage may also have its heading, and its title with the link.
            if said.text.removesuffix(f": {passage.url}") in f"{source.title} {source.text}":
                sources.append(source)
        newest = max(sources, key=lambda source: source.recency, default=None)
        return newest and said._replace(source=newest)

    def _newer(self, old: _Statement, figure: Measurement) -> _Statement | None:
        """The sentence of a newer trusted text that overrules a figure of a trusted one."""
        newer = [one for one in self._related(old, figure) if _may_overrule(one, old)]
        match = self._closest(old, figure, newer) or self._in_answer(old, figure, self._topic(old))
        if not match or not _may_overrule(match, old):
            return None
        match = self._standing(match, figure)
        settled = self._rules.both_hold(old.source.text, match.text)
        return match if _difference(old, figure, match) and not settled else None

    def _topic(self, statement: _Statement) -> str | None:
        """For a saved reply, the id of the article most like it, if that one's title fits too."""
        source = statement.source
        rows = [] if source.row is not None else self._nearest(f"{source.title} {source.text}")
        for _, passage in self._passages(rows[:1]):
            if set(content_stems(label(passage))) & set(_titled_stems(statement)):
                return passage.id
        return None

    def _standing(self, statement: _Statement, figure: Measurement) -> _Statement:
        """A trusted sentence, or the newer one that overrules its figure of this kind."""
        rivals = _rivals(figure, statement)
        own = next(filter(figure.agrees, rivals), rivals[0])
        return self._newer(statement, own) or statement

    def _related(self, said: _Statement, figure: Measurement) -> list[_Statement]:
        return self._in_saved(said, figure) + self._in_articles(said.bare)

    def _in_saved(self, said: _Statement, figure: Measurement) -> list[_Statement]:
        """Of the sentences with a figure of this kind, those with most words in common."""
        shared = self._saved_stems.counts(said.stems)
        rows = np.argsort(-shared, kind="stable")[: np.count_nonzero(shared)].tolist()
        rivals = (row for row in rows if _rivals(figure, self._saved[row]))
        return [self._saved[row] for row in sorted(islice(rivals, SAVED_STATEMENTS))]

    def _article_statements(self, bare: str) -> list[_Statement]:
        if not (index := self._articles):
            return []
        rows = self._nearest(bare)
        if self._encoder:
            rows += index.nearest(self._encoder.embed_one(bare), PASSAGES)
        sources = (self._source(passage, row) for row, passage in self._passages(rows))
        return [statement for source in sources for statement in _statements(source)]

    def _passages(self, rows: list[int]) -> Iterator[tuple[int, Passage]]:
        rows = list(dict.fromkeys(rows))
        return zip(rows, self._articles.passages(rows) if self._articles else (), strict=True)

    def _source(self, passage: Passage, row: int | None = None) -> _SourceText:
        text = self._rules.for_display(passage.text) or ""
        # An internal article often says what agents may grant, so it overrules no trusted text.
        recency = _OLDEST if passage.internal else _Recency(passage.figures_time, True)
        return _SourceText(text, label(passage) or passage.id, recency, row)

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
        sources = map(self._source, passages[:ANSWER_PASSAGES])
        current = [statement for source in sources for statement in _statements(source)]
        if any(_agrees(figure, statement) for statement in current):
            return None
        return next((one for one in current if _loosely_same(said, figure, one)), None)

    def _closeness(self, said: _Statement, statement: _Statement, figure: Measurement) -> float:
        """How alike two sentences are but for their figures; 0 unless they say the same thing."""
        ours, title = set(said.stems), set(content_stems(statement.source.title))
        shared = ours & {*statement.stems, *title}
        if not shared or _contrasted(said.stems, statement.stems):
            return 0.0
        share = len(shared) / len(ours)
        # Periods are everywhere, so one word in common says little unless it is the title's.
        telling = len(shared) > 1 or shared <= title or figure.dimension != "time"
        cosine = 0.0
        if encoder := self._encoder:
            theirs = encoder.embed_one(f"{statement.source.title}: {statement.bare}")
            cosine = float(encoder.embed_one(said.bare) @ theirs)
        same_unit = any(one.unit == figure.unit for one in statement.figures)
        if (share >= CLOSE_WORDS and telling) or (same_unit and cosine >= CLOSE_MEANING[telling]):
            return cosine + len(shared) / len(ours | set(statement.stems)) + SAME_UNIT * same_unit
        return 0.0


@lru_cache(maxsize=1)
def _saved_statements(rules: Rulebook) -> tuple[list[_Statement], Postings]:
    sources = (
        _SourceText(
            text, title or "a saved reply", _Recency(rules.saved_rules[text].figures_time, False)
        )
        for text, title in rules.saved.items()
    )
    found = [statement for source in sources for statement in _statements(source)]
    return found, Postings(map(_titled_stems, found))


def _titled_stems(statement: _Statement) -> tuple[str, ...]:
    return *statement.stems, *content_stems(statement.source.title)


def _may_overrule(new: _Statement, old: _Statement) -> bool:
    """A newer article overrules a saved reply as it does any reply. Other pairs must be closer.

    A team has many texts that differ rightly, such as the prices for two countries. So only one of
    the two sentences may have words that the other lacks, and none of those may be a name.
    """
    if new.source.recency <= old.source.recency:
        return False
    if new.source.recency.is_article and not old.source.recency.is_article:
        return True
    extra = [set(one.stems) - set(_titled_stems(other)) for one, other in ((new, old), (old, new))]
    names = content_stems(" ".join(filter(str.istitle, f"{new.bare} {old.bare}".split())))
    return not all(extra) and set(names).isdisjoint(extra[0] | extra[1])


def _covers(source: _SourceText, said: _Statement, figure: Measurement, scope: str) -> bool:
    """Whether a trusted text has the names in `scope`, and nowhere gives a past sentence's figure.

    A price for Norway is not outdated by the one for home deliveries.
    """
    whole = f"{source.title}\n{source.text}"
    stems, own = set(content_stems(whole)), set(said.stems)
    names = content_stems(" ".join(proper_names(scope)))
    related = (one for one in _statements(source) if not own or not own.isdisjoint(one.stems))
    return stems.issuperset(names) and not any(_agrees(figure, one) for one in related)


def _loosely_same(said: _Statement, figure: Measurement, statement: _Statement) -> bool:
    """The same unit or the same word before it ("within"), and a word in common, if it has any.

    "That would be $120" has no subject but the question's.
    """
    lead = _word_before(said, figure)
    alike = any(
        one.unit == figure.unit or (lead and lead == _word_before(statement, one))
        for one in _rivals(figure, statement)
    )
    heading = content_stems(statement.source.title.partition(" > ")[2])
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
    return Conflict(*texts, statement.text, statement.source.title, statement.source.row)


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


def _is_wait(figure: Measurement, sentence: str) -> bool:
    """Whether it is the time that the agent asks for, as in "Allow me two minutes"."""
    return figure.unit in ("second", "minute") and not _HOLDING_WORDS.isdisjoint(terms(sentence))


@lru_cache(maxsize=2048)
def _statements(source: _SourceText) -> list[_Statement]:
    found = []
    for sentence in map(str.strip, sentence_pieces(source.text)):
        if figures := [
            q for q in quantities(sentence) if _has_unit(q) and not _is_wait(q, sentence)
        ]:
            bare = sentence
            for figure in reversed(figures):
                bare = bare[: figure.start] + bare[figure.end :]
            bare = SLOT.sub("", bare)
            found.append(_Statement(sentence, source, figures, bare, content_stems(bare)))
    return found
