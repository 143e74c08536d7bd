"""Refusing stock replies where they would give offence, or show that the message was not read."""

from functools import cached_property

from eed_assist.chat import digest
from eed_assist.language.questions import FEWEST_TERMS, Stage, question
from eed_assist.language.terms import terms
from eed_assist.language.words import CLOSINGS, DEFERRAL, THANKS_FOR, telling_words
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.tone import SURELY_GRAVE, SUSPECTED
from eed_assist.retrieval.vectors.regression import MeaningMatch
from eed_assist.suggest import weights
from eed_assist.suggest.candidates import ARTICLE, Candidate
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.familiarity import familiar

WEAK = 0.7  # with less strength of evidence, the history has nothing for this point of a chat
# The least score by meaning of a reply that answers the message. A saved one has fewer examples.
ANSWERS, SAVED_ANSWERS = 0.2, 0.1
CLEARLY_ANSWERS = 0.3  # the same after grave news; the reply is then marked
SAME_QUESTION = 0.7  # the cosine at which any reply to a past question answers this one
USUAL = 0.08  # a reply with this share of the weight is what the team says at this point
UPSET = 0.38  # the gravity from which a bare statement is marked; mere problems score less
ROUTINE = 0.4  # a reply with this share of the weight is how the team opens any chat
NEAR_COSINE, NEAR_SCORE = 0.4, 0.04  # with less, a reply to a past question is on another subject
STOCK_TERMS, LONG_TERMS = 5, 24
STEM = 5  # letters


class Suitability:
    """Judges the candidates for one chat by what the customer last wrote."""

    def __init__(self, evidence: Evidence) -> None:
        self._search, self._matches = evidence.context.search, evidence.ranked.matches
        self._evidence, self._turns = evidence, evidence.context.masked.turns
        language, vectors = evidence.ranked.language, self._search.vectors
        english = language == "en" if language else self._search.index.metadata.english >= 0.5
        self._reads_tone = vectors and (english or not vectors.encoder.english_only)

    def suits(self, candidate: Candidate) -> bool:
        if candidate.kind is ARTICLE:
            return (candidate.probability or 0) >= weights.SOLEMN_FLOOR or not self._solemn
        # A candidate with a probability of its own was matched to this very message.
        if self._matches.stage == Stage.FOLLOW_UP or candidate.probability is not None:
            return True
        if not self._reads_tone:
            return not self._is_stock(candidate) or self._familiar
        if self._is_beside_the_point(candidate):
            return False
        if not self._grave and not self._unmatched:
            return True
        answers = self._answers(candidate)
        usual = candidate.weight >= USUAL and self._matches.strength >= WEAK
        if answers and not self._grave:
            return True
        if usual and self._grave and self._states(candidate):
            usual = self._familiar
        if not (answers or usual or self._related(candidate, attentive=True)):
            is_open = SLOT.search(candidate.text)
            return not is_open and self._search.tones.only_acknowledges(candidate.template)
        if self._has(candidate, "cheerful"):  # an unmatched message may be a missed grave one
            return False
        if usual and not self._grave:
            return True
        if answers and len(terms(candidate.text)) > LONG_TERMS:  # it may well end in a courtesy
            return True
        attentive = self._has(candidate, "acknowledging", "apologising")
        # Its tone is missed where a goodbye has a twist of the team's own: "and drive safely!"
        courteous = self._grave and not attentive and CLOSINGS.search(candidate.text.casefold())
        if courteous or self._has(candidate, "closing"):
            return False
        if self._has(candidate, "specific", "apologising") or SLOT.search(candidate.text):
            return answers or usual or self._related(candidate, attentive)
        return attentive

    def needs_care(self, candidate: Candidate) -> bool:
        """Whether it gives an upset customer facts or terms, and no word of sympathy."""
        if (self._matches.stage == Stage.FOLLOW_UP and not candidate.title) or not self._grave:
            return False
        if self._search.tones.gravity(question(self._turns)) < UPSET:
            return False
        return self._states(candidate) and not self._has(candidate, "acknowledging", "apologising")

    def _is_beside_the_point(self, candidate: Candidate) -> bool:
        """In a small history every reply has a large share, whatever was asked.

        Later in a chat, what went before may call for a statement. At its opening, or after grave
        news, only the message can.
        """
        match, stage = self._match(candidate), self._matches.stage
        if self._solemn:
            if match and (match.cosine >= SAME_QUESTION or match.score >= CLEARLY_ANSWERS):
                return False
            cold = self._states(candidate) and not self._has(candidate, "acknowledging")
            return cold or (self._has(candidate, "apologising") and self._states(candidate))
        if stage == Stage.OPENING and not candidate.kind.trusted:
            asks = telling_words(THANKS_FOR.sub("", question(self._turns)))
            near = match and _is_near(match) and (asks or match.cosine >= SAME_QUESTION)
            if candidate.weight >= ROUTINE or near:
                return False
            if DEFERRAL.search(candidate.text):  # it suits any question that has no answer
                return not asks or self._article_answers
            return self._states(candidate) or self._takes_leave(candidate)
        # A name or an id was given, and the question before it still waits for its answer.
        return stage == Stage.REMARK and self._article_answers and self._takes_leave(candidate)

    @cached_property
    def _article_answers(self) -> bool:
        passages = self._evidence.passages
        return any(one.answers and one.probability >= weights.LIKELY for one in passages)

    def _has(self, candidate: Candidate, *tones: str) -> bool:
        # By its template, whose sentences were embedded with the history.
        return self._search.tones.has(candidate.template, *tones)

    def _states(self, candidate: Candidate) -> bool:
        asks = any(mark in candidate.text for mark in "?？؟") or DEFERRAL.search(candidate.text)
        return candidate.kind is ARTICLE or (
            not asks and self._has(candidate, "specific", "apologising")
        )

    def _takes_leave(self, candidate: Candidate) -> bool:
        thanked = CLOSINGS.search(self._turns[-1].text.casefold())
        return not thanked and self._search.tones.takes_leave(candidate.template)

    def offends(self, text: str) -> bool:
        """Whether a courtesy is too cheerful for the message."""
        return self._grave and self._search.tones.has(text, "cheerful")

    @cached_property
    def _grave(self) -> bool:
        asked = question(self._turns)
        if not self._reads_tone or not asked or _only_parts(asked):
            return False
        # Courtesies water a short message down: "No thanks, I'll see you in court."
        rest, courtesies = CLOSINGS.subn("", asked.casefold())
        tones = self._search.tones
        diluted = (
            courtesies and len(terms(rest)) <= LONG_TERMS and tones.gravity(asked) >= SUSPECTED
        )
        return tones.is_grave(asked) or bool(diluted and tones.gravity(rest) >= SURELY_GRAVE)

    @cached_property
    def _solemn(self) -> bool:
        return self._grave and self._search.tones.is_solemn(question(self._turns))

    @cached_property
    def _familiar(self) -> bool:
        return familiar(self._search.index, self._matches, self._turns[-1])

    @cached_property
    def _unmatched(self) -> bool:
        length, last = len(terms(question(self._turns))), self._turns[-1].text
        if length < FEWEST_TERMS or _only_parts(last):
            return False
        matches = self._matches
        # A few words that past customers have said too raise no new subject.
        if length <= STOCK_TERMS and matches.closest >= SAME_QUESTION and "?" not in last:
            return False
        return matches.closest < self._search.tuning.unmatched or matches.strength < WEAK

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


def _only_parts(text: str) -> bool:
    """Thanks or a goodbye and nothing else. The encoder reads much into so few words."""
    return bool(CLOSINGS.search(text.casefold())) and not telling_words(text)


def _is_near(match: MeaningMatch) -> bool:
    return match.cosine >= NEAR_COSINE and match.score >= NEAR_SCORE


def suitability(evidence: Evidence) -> Suitability:
    if Suitability not in evidence.derived:
        evidence.derived[Suitability] = Suitability(evidence)
    return evidence.derived[Suitability]
