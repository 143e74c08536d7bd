"""The hard rules. Every candidate passes them, alone or as a paragraph, whatever its probability.

The lead's rulings and the chat's language have already kept some replies out of the pool.
"""

from functools import cached_property

from eed_assist.generation.wellformed import broken
from eed_assist.language.message import Stage
from eed_assist.language.terms import terms
from eed_assist.language.words import CLOSINGS, DEFERRAL, holds_answer, subject_words, telling_words
from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.privacy.filling.repair import MENTION, repaired
from eed_assist.privacy.slots import FIELD_SLOT
from eed_assist.privacy.wording import sentence_keys
from eed_assist.suggest.context import SuggestionContext
from eed_assist.suggest.guards import checks
from eed_assist.suggest.guards.conflicts import conflict_of
from eed_assist.suggest.guards.figures import Conflict
from eed_assist.suggest.guards.one_offs import general_part, story_words
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import Candidate
from eed_assist.suggest.sources.short_answers import is_for

STATE_USES = 12  # of a reply, the latest, whose states are compared
_LIGHT, _CLOSING = "cheerful", "closing"


def restrict(evidence: Evidence, candidate: Candidate) -> None:
    """Set what may be offered of a candidate: docs/privacy.md states the rule."""
    context = evidence.context
    if candidate.passage:
        ruled = context.catalog.rules.for_display(candidate.original)
        template = "" if candidate.passage.internal else ruled or ""
    elif not suits_record(evidence, candidate):
        template = ""
    elif candidate.plain_values:
        template = context.catalog.rules.for_sending(candidate.original) or ""
    elif candidate.trusted:
        template = candidate.original
    else:
        template = _shared_or_marked(context, candidate)
    candidate.template, candidate.text = template, template and context.masked.fill(template)


def suits_record(evidence: Evidence, candidate: Candidate) -> bool:
    if not (record := evidence.context.masked.record):
        return True
    if record.lacks_field(candidate.original):
        return False
    sent_in = evidence.states_of(candidate.use, candidate.ids)
    return not record.claims_other_state(candidate.original, sent_in)


def _shared_or_marked(context: SuggestionContext, candidate: Candidate) -> str:
    catalog, masked = context.catalog, context.masked
    template = candidate.ruled.offered if candidate.ruled else candidate.original
    if not template:
        return ""
    unshared = catalog.wording.unshared(template, masked.words)
    if not unshared and (MENTION not in template or MENTION not in masked.fill(template)):
        return template
    if candidate.generated:  # a decoded reply that needs mending is not what beam search produced
        return ""
    if context.one_offs and candidate.use and holds_answer(template):
        words = story_words(catalog.index, *candidate.use).items()
        story = {word: is_name for word, is_name in words if word not in masked.words}
        told = catalog.index.customers_told
        left, candidate.echoes = general_part(template, unshared, story, told, masked)
        candidate.one_off = bool(catalog.wording.unshared(left, masked.words))
        left = left if holds_answer(left) else ""
    else:
        left = repaired(template, unshared, masked.fill)
        candidate.one_off = not left
    if quoted_fields(template) and not quoted_fields(left):  # the rest is only an aside
        return ""
    candidate.shortened = len(sentence_keys(left)) < len(sentence_keys(template))
    return left and (catalog.rules.for_sending(left) or "")  # the lead may have ruled on the rest


class Vetoes:
    """The rules that are too slow for the whole pool. They are asked about what would be shown."""

    def __init__(self, evidence: Evidence, article: str | None, typing: bool) -> None:
        """`article` is the id of the one that answers the chat best."""
        self._evidence, self._article, self._typing = evidence, article, typing
        self._context, self._tones = evidence.context, evidence.context.catalog.tones

    def allow(self, candidate: Candidate) -> bool:
        template = candidate.template
        if not template or self.conflict(template):
            return False
        asked, encoder = self._context.message.open_question, self._context.catalog.vectors.encoder
        if candidate.passage and not is_for(candidate.passage, asked, encoder):
            return False
        if self._is_for_other_state(candidate):
            return False
        if candidate.generated and not self._is_sound(template):
            return False
        # An agent who has begun to type a reply has chosen it.
        return self._typing or not (
            (candidate.is_answer and self._is_unasked)
            or checks.asks_again(template, self._context.masked.given)
            or self.offends(template)
        )

    @property
    def _is_unasked(self) -> bool:
        """Whether no question waits in an answered mail, or in an opening unlike any past one."""
        message = self._context.message
        if message.stage == Stage.OPENING:
            return not (message.open_question or self._evidence.is_known)
        return message.stage == Stage.FOLLOW_UP and message.is_mail and not message.open_question

    def _is_for_other_state(self, candidate: Candidate) -> bool:
        """It need not name the state: "It is booked for {time}" was never sent after a failure."""
        record, catalog = self._context.masked.record, self._context.catalog
        text = candidate.template
        if candidate.trusted or not (record and (quoted_fields(text) or record.usage.named(text))):
            return False
        uses = (use for one in candidate.ids for use in catalog.index.last_uses(one, STATE_USES))
        past = filter(None, (catalog.exchange(*use) for use in dict(uses).items()))
        return record.usage.rules_out([one.state for one in past], record.state, text)

    def conflict(self, template: str) -> Conflict | None:
        """The figure in a reply that an article or a saved reply now gives differently."""
        return conflict_of(self._context.catalog, template, self._article)

    def offends(self, template: str) -> bool:
        """Whether it meets anger, grief or a legal threat with cheer, or with a bare goodbye."""
        if not (self._tones and self.grave):
            return False
        tones = self._tones.of(template)
        bare = not holds_answer(template) and "acknowledging" not in tones
        return (
            _LIGHT in tones
            or (bare and "specific" not in tones)
            or (not holds_answer(template) and _CLOSING in tones)
        )

    def reads_cold(self, answer: str) -> bool:
        """Whether an answer goes to an upset customer with no word of sympathy."""
        if not (self._tones and self.grave):
            return False
        return not self._tones.has(answer, "acknowledging", "apologising")

    def may_lead(self, candidate: Candidate) -> bool:
        """A courtesy or a fragment never comes first for a question, but a holding reply may."""
        template, message = candidate.template, self._context.message
        if (
            self._typing
            or candidate.is_answer
            or not (message.asks and subject_words(message.text))
        ):
            return True
        if not (DEFERRAL.search(template) or subject_words(template)):
            return False
        return not (self._tones and self._tones.are_all(template, _LIGHT, _CLOSING, "neutral"))

    @cached_property
    def grave(self) -> bool:
        text = self._context.message.text
        if not (self._tones and (subject_words(text) or telling_words(text))):
            return False
        # Courtesies water a short message down: "No thanks, I'll see you in court."
        rest, courtesies = CLOSINGS.subn("", text.casefold())
        return self._tones.is_grave(text, rest if courtesies else "")

    def _is_sound(self, decoded: str) -> bool:
        """Whether a decoded reply is whole, states only known figures, and is in the language."""
        evidence, context = self._evidence, self._context
        sources = [*(turn.text for turn in context.turns), *(p.whole for p in evidence.exemplars)]
        if broken(decoded) or not checks.grounded(FIELD_SLOT.sub(" ", decoded), sources):
            return False
        # A new sentence in reply to a question is a splice of two others, and may be false.
        told = map(context.catalog.index.customers_told, sentence_keys(decoded))
        if context.message.asks and not all(told):
            return False
        unknown = set(terms(decoded) if evidence.past.language else ())
        return not unknown.difference(
            *(terms(r.reply.text) for r in evidence.past.replies.values())
        )
