"""Refusing stock replies where they would give offence, or show that the message was not read."""

import re
from functools import cached_property

from eed_assist.chat import digest
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.questions import FEWEST_TERMS, Stage, question
from eed_assist.retrieval.terms import terms
from eed_assist.suggest.candidates import Candidate
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.familiarity import familiar, unknown_words

# A message is grave when "grave" outscores "ordinary" by this much: a whole one, or a short one or
# a clause, which are judged less surely. Below the last figure its clauses are not looked at.
GRAVE, GRAVE_IF_SHORT, ORDINARY = -0.1, 0.2, -0.35
UNMATCHED = 0.5  # with no past question at this cosine, the history has nothing on the subject
ANSWERS = 0.2  # the least score by meaning of a reply that answers the message
STOCK_TERMS, SHORT_TERMS, LONG_TERMS = 5, 8, 24
MOST_CLAUSES = 6
SURE = 0.45  # a sentence that scores less for every tone says something of its own

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CLAUSE_END = re.compile(r"[.!?,;]\s+|[。！？，\n]")
_OPENER = re.compile(r"^([^,，.!?]{1,16})[,，]")  # as in "Sure, let me check."


class Suitability:
    """Judges the candidates for one chat by what the customer last wrote."""

    def __init__(self, evidence: Evidence) -> None:
        self._search, self._matches = evidence.context.search, evidence.ranked.matches
        self._turns = evidence.context.masked.turns
        language, vectors = evidence.ranked.language, self._search.vectors
        english = language == "en" if language else self._search.index.metadata.english >= 0.5
        self._reads_tone = vectors and (english or vectors.encoder.name != "english")

    def suits(self, candidate: Candidate) -> bool:
        # A candidate with a probability of its own was matched to this very message.
        if self._matches.stage == Stage.FOLLOW_UP or candidate.probability is not None:
            return True
        if not self._reads_tone:
            # All that tells filler without an encoder for the language is its length.
            stock = len(terms(candidate.text)) <= STOCK_TERMS and not candidate.kind.trusted
            return not stock or self._familiar
        if not self._grave and not self._unmatched:
            return True
        if (answers := self._answers(candidate)) and not self._grave:
            return True
        tones = self._tones(candidate.text)
        if self._grave and "cheerful" in tones:
            return False
        if answers and len(terms(candidate.text)) > LONG_TERMS:  # it may well end in a courtesy
            return True
        if "closing" in tones:
            return False
        if "specific" in tones or SLOT.search(candidate.text):
            return answers
        return "acknowledging" in tones

    @cached_property
    def _grave(self) -> bool:
        """Whether the customer is angry or bereaved, or raises the law."""
        asked = question(self._turns)
        score = self._gravity(asked)
        if score > (GRAVE if len(terms(asked)) >= SHORT_TERMS else GRAVE_IF_SHORT):
            return True
        clauses = [clause for clause in _CLAUSE_END.split(asked) if len(terms(clause)) > 2]
        some = clauses[:MOST_CLAUSES] if score > ORDINARY and len(clauses) > 1 else ()
        return any(self._gravity(clause) > GRAVE_IF_SHORT for clause in some)

    def _gravity(self, text: str) -> float:
        scores = self._search.message_tone.scores(text)
        return scores["grave"] - scores["ordinary"]

    @cached_property
    def _familiar(self) -> bool:
        return familiar(self._search.index, self._matches, self._turns[-1])

    @cached_property
    def _unmatched(self) -> bool:
        if len(terms(question(self._turns))) < FEWEST_TERMS:
            return False
        return self._matches.closest < UNMATCHED or unknown_words(
            self._search.index, self._turns[-1]
        )

    def _answers(self, candidate: Candidate) -> bool:
        reply = candidate.reply.id if candidate.reply else digest(candidate.template)
        match = self._matches.meaning.get(reply)
        return bool(match and match.score >= ANSWERS and not match.lone)

    def _tones(self, text: str) -> set[str]:
        """Those of a reply's first sentences."""
        sentences = _SENTENCE_END.split(_OPENER.sub(r"\1. ", SLOT.sub("", text)))
        found = (self._search.reply_tone.scores(s) for s in sentences[:MOST_CLAUSES] if terms(s))
        return {max(s, key=s.__getitem__) if max(s.values()) > SURE else "specific" for s in found}
