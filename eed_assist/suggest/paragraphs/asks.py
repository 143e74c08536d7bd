"""Splitting a message into the things that it asks."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations, groupby, starmap
from typing import NamedTuple

import numpy as np

from eed_assist.language.clauses import Clause
from eed_assist.retrieval.paragraphs.alignment import ASKS_NOTHING
from eed_assist.retrieval.paragraphs.search import AnswerMatch, ParagraphSearch
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.suggest.paragraphs import weights
from eed_assist.suggest.paragraphs.skimming import stems_of, words_of_clause

SPAN = 4  # clauses that are read together, at most
AGREEING = 3  # a clause bears out an answer that is among so many of its own best
BRIEF = 2  # clauses. A paragraph with more may be a story, whose every "not" is no complaint
LEANING_WORDS = 2  # the most that a question about "it" adds, to be about the same thing
SUBJECT_WORDS = 2  # a question with fewer, such as "Why is that?", leans on what came before


class Ask(NamedTuple):
    """One thing that a message asks."""

    clauses: range
    matches: Sequence[AnswerMatch] = ()  # best first
    answered: bool = False  # the first of them is good enough
    asks: bool = True  # it needs an answer, whether or not there is one

    @property
    def certainty(self) -> float:
        return _certainty(self.matches)


class _Run(NamedTuple):
    places: list[int]
    vector: Vectors
    matches: list[AnswerMatch]

    @property
    def best(self) -> int:
        return self.matches[0].family if self.matches else ASKS_NOTHING

    @property
    def score(self) -> float:
        return self.matches[0].score if self.matches else 0.0


def _certainty(matches: Sequence[AnswerMatch]) -> float:
    if not matches:
        return 0.0
    rival = matches[1].score if len(matches) > 1 else 0
    return matches[0].score + weights.RIVAL * rival + weights.NEARNESS * matches[0].cosine


def _answers(matches: list[AnswerMatch]) -> list[AnswerMatch]:
    return [match for match in matches if match.family != ASKS_NOTHING]


def has_subject(clause: Clause) -> bool:
    return len(stems_of(clause)) >= SUBJECT_WORDS


def asks_by_wording(clauses: Sequence[Clause]) -> list[Ask]:
    """Each question with what leads up to it, where no past letters tell more."""
    starts: list[int] = []
    asked = False
    for place, clause in enumerate(clauses):
        ahead = next((one for one in clauses[place:] if one.asks), clause)
        moves_on = asked and has_subject(clause) and has_subject(ahead) and not clause.refers_back
        if not place or clause.new_subject or moves_on:
            starts, asked = [*starts, place], False
        asked |= clause.asks

    def raises(place: int) -> bool:
        clause = clauses[place]
        return clause.asks or (place > 0 and clause.new_subject and has_subject(clause))

    spans = map(range, starts, [*starts[1:], len(clauses)])
    return [
        Ask(span, asks=any(map(raises, span)))
        for span in spans
        if any(words_of_clause(clauses[place]) for place in span)
    ]


class LearnedAsks:
    """The stretches of a message that call for an answer, as past messages did."""

    def __init__(
        self, clauses: Sequence[Clause], places: list[int], search: ParagraphSearch
    ) -> None:
        """Only the clauses at the `places` are read."""
        self._clauses, self._search = clauses, search
        self._bars = weights.ASK_BARS[search.by_meaning]
        self._sections = list(accumulate(clause.new_subject for clause in clauses))
        self._skipped = [n for n, one in enumerate(clauses) if n not in places and stems_of(one)]
        self._idle: dict[int, float] = {}
        self._singles: dict[int, _Run] = {}
        self._spans: list[_Run] = []
        if places:
            self._read(places)

    def _read(self, places: list[int]) -> None:
        search = self._search
        meanings, spellings = search.vectors([self._clauses[place].text for place in places])
        found = search.answers(meanings, spellings)
        for place, vector, matches in zip(places, meanings, found, strict=True):
            self._idle[place] = sum(
                match.score for match in matches if match.family == ASKS_NOTHING
            )
            if self._idle[place] < weights.IDLE:
                self._singles[place] = _Run([place], vector, _answers(matches))
        self._spans = list(self._singles.values())
        if runs := list(self._runs()):
            mix = np.array(
                [[self._share(place) * (place in run) for place in places] for run in runs],
                np.float32,
            )
            mixed = [_unit(mix @ vectors) for vectors in (meanings, spellings)]
            for run, vector, matches in zip(runs, mixed[0], search.answers(*mixed), strict=True):
                self._spans.append(_Run(run, vector, _answers(matches)))

    def _share(self, place: int) -> float:
        """How much a clause counts among those that it is read with."""
        span = self._singles.get(place)
        return (1 - self._idle[place]) * (weights.EVEN + span.score) if span else 0

    def _runs(self) -> Iterator[list[int]]:
        for _, group in groupby(self._singles, self._sections.__getitem__):
            section = list(group)
            for size in range(2, SPAN + 1):
                for start in range(len(section) - size + 1):
                    run = section[start : start + size]
                    close = sum(run[0] < place < run[-1] for place in self._skipped) <= 1
                    if close and not any(starmap(self._differ, combinations(run, 2))):
                        yield run

    def _differ(self, first: int, second: int) -> bool:
        """Whether a clause is a question of its own, beside an earlier one."""
        one, other, bars = self._singles[first], self._singles[second], self._bars
        if not self._clauses[second].asks or one.best == other.best:
            return False
        cosine = float(one.vector @ other.vector)
        if min(one.score, other.score) >= bars.alone:
            return cosine < bars.together
        return self._raises(first) and not self._leans(second) and cosine < bars.apart

    def _leans(self, place: int) -> bool:
        """Whether it is a question about what came just before, such as "Where is it?"."""
        clause = self._clauses[place]
        vague = not stems_of(clause) or (
            clause.refers_back and len(stems_of(clause)) <= LEANING_WORDS
        )
        return clause.asks and not clause.new_subject and vague

    def _followed(self, place: int) -> bool:
        return place + 1 < len(self._clauses) and self._leans(place + 1)

    def _raises(self, place: int) -> bool:
        return self._clauses[place].asks or self._followed(place)

    def asks(self) -> list[Ask]:
        """In the message's order. The best-matched stretches are taken first."""
        taken: list[_Run] = []
        for span in sorted(self._spans, key=lambda span: -self._merit(span)):
            free = all(set(span.places).isdisjoint(other.places) for other in taken)
            if free and _certainty(span.matches) >= self._needed(span, taken):
                taken.append(span)
        found = [Ask(range(s.places[0], s.places[-1] + 1), s.matches, True) for s in taken]
        for place, span in self._singles.items():
            if not any(place in ask.clauses for ask in found) and self._stands_apart(span, taken):
                covered = any(place + 1 in ask.clauses for ask in found)
                end = place + 1 + (self._followed(place) and not covered)
                needs = self._clauses[place].asks or end > place + 1 or self._troubles(span, taken)
                found.append(Ask(range(place, end), span.matches, asks=needs))
        return sorted(found, key=lambda ask: ask.clauses.start)

    def _troubles(self, span: _Run, taken: list[_Run]) -> bool:
        """Whether a statement wants an answer, in a paragraph that has got none."""
        place, cosine = span.places[0], span.matches[0].cosine if span.matches else 0
        brief = self._sections.count(self._sections[place]) <= BRIEF
        complaint = self._clauses[place].complains and (brief or cosine >= self._bars.together)
        return not self._beside(span, taken) and (complaint or cosine >= self._bars.known)

    def _merit(self, span: _Run) -> float:
        alone = (self._singles[place].matches[:AGREEING] for place in span.places)
        agreeing = sum(span.best in (match.family for match in matches) for matches in alone)
        return span.score + weights.BORNE_OUT * agreeing + weights.LONGER * len(span.places)

    def _beside(self, span: _Run, taken: list[_Run]) -> list[_Run]:
        section = self._sections[span.places[0]]
        return [other for other in taken if self._sections[other.places[0]] == section]

    def _needed(self, span: _Run, taken: list[_Run]) -> float:
        """More certainty is needed of an aside, and of what may go on with a taken subject."""
        bars, beside = self._bars, self._beside(span, taken)
        needed = bars.least
        if not any(map(self._raises, span.places)):
            section = self._sections[span.places[0]]
            read = sum(self._sections[place] == section for place in self._singles)
            size = read + sum(self._sections[place] == section for place in self._skipped)
            needed += bars.statement * min((size - len(span.places)) / (SPAN - 1), 1)
        if beside:
            if span.best in (other.best for other in beside):
                return bars.least
            nearest = max(float(span.vector @ other.vector) for other in beside)
            needed += bars.further + bars.alike * max(nearest - bars.apart, 0)
        return needed

    def _stands_apart(self, span: _Run, taken: list[_Run]) -> bool:
        """Whether a clause with no answer is about something of its own."""
        place, beside = span.places[0], self._beside(span, taken)
        clause = self._clauses[place]
        if self._idle[place] >= weights.HALF_IDLE or not stems_of(clause):
            return False
        if clause.refers_back and any(0 < place - other.places[-1] <= 2 for other in beside):
            return False
        own = clause.asks and has_subject(clause) and span.best not in (one.best for one in beside)
        limit = self._bars.together if own else self._bars.apart
        return all(span.vector @ other.vector < limit for other in beside)


def _unit(rows: Vectors) -> Vectors:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
