"""Proposing one wording for a topic, from its past answers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eed_assist.language.clauses import clauses
from eed_assist.language.letters import GAP, OWN_NAMES
from eed_assist.language.quantities import quantities
from eed_assist.language.references import starts_mid_thought
from eed_assist.language.words import content_stems, cue, holds_answer, subject_words
from eed_assist.privacy.detectors.claims import claim_of
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.repair import without_sentences
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.tokens import tokenised
from eed_assist.retrieval.index import Index
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.guards.one_offs import general_part, story_words
from eed_assist.topics.grouping import Topic, figures
from eed_assist.topics.questions import PastQuestion

COMPARED = 12  # of a topic's most typical answers
BORNE_OUT = 0.3  # the least share of a first or last sentence's terms that other answers have too
# A term earns a wording 1 if all the other answers have it, and 1 if all the questions do.
OWN_TERM_COST = 0.25  # if no other has it
CASE_COST = 3  # of each sign that the wording needs its own chat around it
FIGURE_TERMS = 3  # a figure counts as this many words
TITLE_CHARS = 70
_ONE_CASE = re.compile(rf"{cue('one_case')}\b", re.IGNORECASE)


class Wording(NamedTuple):
    text: str
    source: PastQuestion
    is_general: bool = True  # otherwise nothing was left of it, and this is the whole answer


class WordingChooser:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._nobody = Masker(index.lexicon).read(())  # a chat that fills no slot

    def wordings(self, topic: Topic, catalog: ReplyCatalog) -> list[Wording]:
        """Best first: those that say what the other answers say, and little else."""
        answers = {
            one: text
            for one in topic.answered[:COMPARED]
            if (text := catalog.rules.for_display(one.answer))
            and not any(map(catalog.rules.withdraws, text.split(GAP)))
        }
        told = Counter(term for text in answers.values() for term in _terms(text))
        asked = Counter(term for one in answers for term in _terms(one.text))
        others = len(answers) - 1

        def score(wording: Wording) -> tuple[bool, float]:
            earned = -CASE_COST * _signs_of_one_case(wording.text)
            for term in _terms(wording.text):
                shared = max(told[term] - 1, 0) + max(asked[term] - 1, 0)
                weight = 1 if isinstance(term, str) else FIGURE_TERMS
                earned += weight * (shared / others if shared else -OWN_TERM_COST)
            return wording.is_general, round(earned, 6)

        found: dict[str, Wording] = {}
        for question, text in answers.items():
            general = self._general(question, text, catalog)
            if holds_answer(general):
                trimmed = _trimmed(general, told) if others else ""
                best = trimmed if holds_answer(trimmed) else general
                found.setdefault(best, Wording(best, question))
            elif not any(claim_of(one, surely=True) for one in _sentences(text)):
                found.setdefault(text, Wording(text, question, is_general=False))
        return sorted(found.values(), key=score, reverse=True)

    def _general(self, question: PastQuestion, text: str, catalog: ReplyCatalog) -> str:
        """Without what belongs to its customer's case, as agents are offered it."""
        story = story_words(self._index, question.chat, question.position)
        unshared, told = catalog.wording.unshared(text), self._index.customers_told
        return general_part(text, unshared, story, told, self._nobody)[0]

    def title(self, topic: Topic, answer: str) -> str:
        """A typical subject line or question that holds nothing of one customer's own, or "".

        Each of its words must stand in the answer, or in the questions of two customers.
        """
        questions = topic.questions[:COMPARED]
        asked = Counter(stem for one in questions for stem in set(content_stems(one.text)))
        known = {stem for stem, count in asked.items() if count > 1} | set(content_stems(answer))
        fitting = {
            text: sum(asked[stem] for stem in stems)
            for one in questions
            for text in short_forms(one.text)
            if len(text) <= TITLE_CHARS
            and not (SLOT.search(text) or any(map(str.isdigit, text)))
            and (stems := set(content_stems(text)))
            and stems <= known
        }
        return max(fitting, key=fitting.__getitem__, default="")


def short_forms(question: str) -> Iterator[str]:
    """Its clauses that ask something, and then its first paragraph, which may be a subject line."""
    found = (*(one.text for one in clauses(question) if one.asks), question.partition(GAP)[0])
    return (" ".join(text.split()).strip(",;") for text in found if subject_words(text))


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


def has_open_slot(text: str) -> bool:
    return not OWN_NAMES.issuperset(SLOT.findall(text))


def _signs_of_one_case(text: str) -> int:
    claims = sum(bool(claim_of(sentence)) for sentence in _sentences(text))
    return claims + len(_ONE_CASE.findall(text)) + starts_mid_thought(text)


def _trimmed(text: str, told: Counter[object]) -> str:
    """Without the sentences at either end that no other answer bears out, such as "Yes, we do."."""
    sentences = _sentences(text)
    kept = [
        place
        for place, terms in enumerate(map(_terms, sentences))
        if terms and sum(told[term] > 1 for term in terms) >= BORNE_OUT * len(terms)
    ]
    places = range(kept[0], kept[-1] + 1) if kept else ()
    return without_sentences(text, [s if n in places else None for n, s in enumerate(sentences)])


def _sentences(text: str) -> list[str]:
    return [text[one.start : one.end] for one in tokenised(text)]


def _terms(text: str) -> frozenset[object]:
    return frozenset((*content_stems(" ".join(subject_words(text))), *figures(text)))
