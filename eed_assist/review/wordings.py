"""Proposing one wording for a topic, from its past answers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from eed_assist.language.letters import GAP, OWN_NAMES
from eed_assist.language.quantities import UNITS, figures, has_number, quantities
from eed_assist.language.references import starts_mid_thought
from eed_assist.language.words import (
    cue,
    holds_answer,
    subject_stems,
    wording_key,
)
from eed_assist.privacy.detectors.claims import claim_of
from eed_assist.privacy.detectors.values import find_values
from eed_assist.privacy.filling.repair import without_sentences
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.tokens import tokenised, words_in
from eed_assist.privacy.wording import Stretch
from eed_assist.review.session import ReviewSession
from eed_assist.store import history
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.guards.one_offs import general_part, story_words
from eed_assist.topics.grouping import Topic
from eed_assist.topics.questions import FIGURE_SLOTS, PastQuestion
from eed_assist.topics.team_values import team_values, with_team_values

COMPARED = 12  # of a topic's most typical answers
SHARED_TERMS = 0.3  # the least share of a first or last sentence's terms that other answers have
# A term earns a wording 1 if all the other answers have it, and 1 more if all the questions do.
# The next three were set by reading what is proposed for `cycles` and `rotas` in benchmarks/teams.
OWN_TERM_COST = 0.25  # of a term that no other has
CASE_COST = 3  # of each sign that the wording was fitted to one customer
FIGURE_TERMS = 3  # a figure counts as this many words
_LONG_NUMBER = re.compile(r"\d{4,}")
_ONE_CASE = re.compile(rf"{cue('one_case')}\b", re.IGNORECASE)


class Wording(NamedTuple):
    text: str
    source: PastQuestion
    signs: int = 0  # how many things in it suggest that it was fitted to one customer
    uncut: bool = False  # it is the whole reply, since too little was left without what is amiss

    @property
    def stands_alone(self) -> bool:
        return not (self.uncut or self.signs or self.source.follows_answer)

    def is_unfinished(self, unshared: Sequence[Stretch]) -> bool:
        """Whether it is uncut, or has a marked number that may be a code."""
        measures = [(one.start, one.end) for one in quantities(self.text) if one.name in UNITS]
        numbers = (found.start() for found in _LONG_NUMBER.finditer(self.text))
        has_code = any(_within(at, unshared) and not _within(at, measures) for at in numbers)
        return self.uncut or has_code


class WordingChooser:
    def __init__(self, review: ReviewSession) -> None:
        self._review, self._index = review, review.index
        self._nobody = Masker(review.index.lexicon).read(())  # a chat that fills no slot

    @cached_property
    def _team_values(self) -> set[str]:
        return team_values(self._review.db, self._index, self._review.book.approved_texts)

    def reply_to(self, question: PastQuestion) -> str:
        """Its reply, with the team's own phone number or code in place of a slot."""
        has_slot = bool(open_slots(question.reply))
        if not (record := has_slot and history.record(self._review.db, question.chat)):
            return question.reply
        written = "\n".join(turn.text for turn in record.chat.turns if turn.role == "agent")
        return with_team_values(question.reply, written, self._team_values, self._index)

    def wordings(self, topic: Topic, catalog: ReplyCatalog) -> list[Wording]:
        """Best first: those that name the subject and say what the others say, and little else."""
        answers = {
            one: text
            for one in topic.answered[:COMPARED]
            if (text := catalog.rules.for_display(self.reply_to(one)))
            and not any(map(catalog.rules.withdraws, text.split(GAP)))
        }
        told = Counter(term for text in answers.values() for term in _terms(text))
        asked = Counter(term for one in answers for term in _terms(one.text))

        def score(wording: Wording) -> tuple[bool, float]:
            earned = -CASE_COST * float(wording.signs)
            for term in _terms(wording.text):
                shared = max(told[term] - 1, 0) + max(asked[term] - 1, 0)
                weight = 1 if isinstance(term, str) else FIGURE_TERMS
                earned += weight * (shared / (len(answers) - 1) if shared else -OWN_TERM_COST)
            return not wording.uncut, round(earned, 6)

        found = (self._wording(*one, told, catalog, len(answers)) for one in answers.items())
        best = sorted(filter(None, found), key=score, reverse=True)
        short = (one for one in topic.questions if one.short_answer and not one.is_about_one_case)
        for one in islice(short, COMPARED):
            if text := catalog.rules.for_display(self.reply_to(one)):
                best.append(Wording(text, one, uncut=True))
        return list({wording.text: wording for wording in best}.values())

    def _wording(
        self,
        question: PastQuestion,
        answer: str,
        told: Counter[object],
        catalog: ReplyCatalog,
        answers: int,
    ) -> Wording | None:
        """One of so many `answers`, without its customer's case. None if that is all it holds."""
        if question.lost_a_figure:
            return Wording(answer, question, uncut=True)
        story = story_words(self._index, question.chat, question.position)
        unshared, customers = catalog.wording.unshared(answer), self._index.customers_told
        text, _ = general_part(answer, unshared, story, customers, self._nobody)
        is_fragment = 2 * len(text) < len(answer) or figures(text) != figures(answer)
        may_be_general = not any(claim_of(one, surely=True) for one in _sentences(answer))
        if may_be_general and (not holds_answer(text) or (answers == 1 and is_fragment)):
            return Wording(answer, question, uncut=True)
        if not holds_answer(text):
            return None
        if unshared and holds_answer(trimmed := _trimmed(text, told)):
            text = trimmed
        claims = (claim_of(one, surely=not unshared) for one in _sentences(text))
        signs = question.looked_up + sum(map(bool, claims))
        if unshared:
            echoed = story.keys() | filter(has_number, words_in(question.text))
            signs += len(words_in(text) & echoed) + len(_ONE_CASE.findall(text))
            signs += starts_mid_thought(text) + is_fragment
        elif terms := _terms(text):  # many chats share it, but it may be a step of any chat
            signs += 2 * sum(told[term] for term in terms) < answers * len(terms)
        return Wording(text, question, signs)


def open_slots(text: str) -> list[str]:
    """The names of its slots, but for the customer's and the agent's own names."""
    return [name for name in dict.fromkeys(SLOT.findall(text)) if name not in OWN_NAMES]


@lru_cache(maxsize=8192)
def without_figures(text: str) -> str:
    """It is equal for texts that differ only in their prices, dates and times, masked or not."""
    for span in reversed(find_values(text)[0]):
        if span.kind in ("amount", "date", "time"):
            text = text[: span.start] + text[span.end :]
    return wording_key(SLOT.sub(lambda found: found[0] * (found[1] not in FIGURE_SLOTS), text))


def disputed_figures(text: str, others: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each figure of a text with one that another answer gives in its place.

    That answer lacks the text's figure, and has one of the same kind that the text lacks.
    """
    own, theirs = quantities(text), [(other, quantities(other)) for other in others]
    for figure in own:
        for other, found in theirs:
            rivals = [one for one in found if one.dimension == figure.dimension]
            new = (one for one in rivals if not any(map(one.agrees, own)))
            if not any(map(figure.agrees, rivals)) and (rival := next(new, None)):
                yield text[figure.start : figure.end], other[rival.start : rival.end]


def _trimmed(text: str, told: Counter[object]) -> str:
    """Without the sentences at either end that the other answers do not have, such as "We do."."""
    sentences = _sentences(text)
    kept = [
        place
        for place, terms in enumerate(map(_terms, sentences))
        if terms and sum(told[term] > 1 for term in terms) >= SHARED_TERMS * len(terms)
    ]
    places = range(kept[0], kept[-1] + 1) if kept else ()
    return without_sentences(text, [s if n in places else None for n, s in enumerate(sentences)])


def _within(place: int, stretches: Sequence[Stretch]) -> bool:
    return any(start <= place < end for start, end in stretches)


def _sentences(text: str) -> list[str]:
    return [text[one.start : one.end] for one in tokenised(text)]


def _terms(text: str) -> frozenset[object]:
    return subject_stems(text) | figures(text)
