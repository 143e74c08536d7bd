"""Refusing stock replies where they would give offence, or show that the message was not read."""

from functools import cached_property

from eed_assist.chat import digest
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.meaning import MeaningMatch
from eed_assist.retrieval.questions import FEWEST_TERMS, Stage, question
from eed_assist.retrieval.terms import terms
from eed_assist.suggest.candidates import Candidate
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.familiarity import familiar

WEAK = 0.7  # with less strength of evidence, the history has nothing for this point of a chat
# The least score by meaning of a reply that answers the message. A saved one has fewer examples.
ANSWERS, SAVED_ANSWERS = 0.2, 0.1
SAME_QUESTION = 0.7  # the cosine at which any reply to a past question answers this one
USUAL = 0.08  # a reply with this share of the weight is what the team says at this point
STOCK_TERMS, LONG_TERMS = 5, 24
STEM = 5  # letters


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
            return not self._is_stock(candidate) or self._familiar
        if not self._grave and not self._unmatched:
            return True
        answers = self._answers(candidate)
        usual = candidate.weight >= USUAL and self._matches.strength >= WEAK
        if answers and not self._grave:
            return True
        tones = self._search.tones.of_reply(candidate.text)
        if "cheerful" in tones:  # an unmatched message may be a grave one that was missed
            return False
        if usual and not self._grave:
            return True
        if answers and len(terms(candidate.text)) > LONG_TERMS:  # it may well end in a courtesy
            return True
        if "closing" in tones:
            return False
        attentive = "acknowledging" in tones or "apologising" in tones
        if "specific" in tones or "apologising" in tones or SLOT.search(candidate.text):
            return answers or usual or self._related(candidate, attentive)
        return attentive

    def offends(self, text: str) -> bool:
        """Whether a courtesy is too cheerful for the message."""
        cheerful = self._reads_tone and "cheerful" in self._search.tones.of_reply(text)
        return bool(cheerful) and self._grave

    @cached_property
    def _grave(self) -> bool:
        return self._search.tones.is_grave(question(self._turns))

    @cached_property
    def _familiar(self) -> bool:
        return familiar(self._search.index, self._matches, self._turns[-1])

    @cached_property
    def _unmatched(self) -> bool:
        if len(terms(question(self._turns))) < FEWEST_TERMS:
            return False
        return (
            self._matches.closest < self._search.tuning.unmatched or self._matches.strength < WEAK
        )

    def _is_stock(self, candidate: Candidate) -> bool:
        """All that tells filler by words: it is short, and takes up nothing from the message."""
        words = terms(candidate.text)
        if candidate.kind.trusted or len(words) > STOCK_TERMS:
            return False
        stems = {word[:STEM] for word in terms(question(self._turns)) if len(word) >= STEM}
        return stems.isdisjoint(word[:STEM] for word in words)

    def _match(self, candidate: Candidate) -> MeaningMatch | None:
        reply = candidate.reply.id if candidate.reply else digest(candidate.template)
        return self._matches.meaning.get(reply)

    def _related(self, candidate: Candidate, attentive: bool) -> bool:
        """Whether it was the reply to a like message. One that shows attention may be less near."""
        least = self._search.tuning.unmatched if attentive else SAME_QUESTION
        return bool((match := self._match(candidate)) and match.cosine >= least)

    def _answers(self, candidate: Candidate) -> bool:
        match = self._match(candidate)
        least = SAVED_ANSWERS if candidate.kind.trusted else ANSWERS
        if not match or match.lone:
            return False
        # Many wordings of one answer split its score.
        return match.score >= least or (match.cosine >= SAME_QUESTION and not self._grave)
