"""Turning the chosen candidates into suggestions, each with its marks and its reason to check."""

from collections.abc import Sequence
from itertools import compress

from msgspec.structs import replace

from eed_assist.chat import Source
from eed_assist.language.letters import GAP
from eed_assist.language.likeness import likeness
from eed_assist.language.message import body_text
from eed_assist.language.questions import sections
from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.privacy.slots import SLOT, unanswered
from eed_assist.sentences import sentences
from eed_assist.suggest.drafting.composing import Composition, Part, alternatives
from eed_assist.suggest.drafting.frames import frame, wants_frame
from eed_assist.suggest.guards import checks
from eed_assist.suggest.ranking.selection import CandidateSelection
from eed_assist.suggest.results import (
    LIKELY,
    POSSIBLE,
    ConfidenceLevel,
    Frame,
    Paragraph,
    Suggestion,
)
from eed_assist.text import USABLE

IN_ANOTHER_LANGUAGE = "is in another language than the customer's"
NEEDS_RECORD = "needs a record, and may not be true of this customer"


class ReplyWriter:
    def __init__(self, selection: CandidateSelection, source: Source | None) -> None:
        self._selection, self._ranked, self._source = selection, selection.ranked, source
        evidence = self._ranked.evidence
        self._context, self._queries = evidence.context, evidence.queries
        self._is_mail = wants_frame(evidence)
        ways = frame(evidence, selection.vetoes.offends) if self._is_mail else ([], [])
        self._opening, self._closing = (
            [replace(first, alternatives=tuple(side[1:])) for first in side[:1]] for side in ways
        )

    @property
    def frame(self) -> Frame | None:
        opening, closing = (
            "".join(one.text for one in side) for side in (self._opening, self._closing)
        )
        return Frame(opening, closing) if opening or closing else None

    def suggestion(self, composition: Composition, partial: bool = False) -> Suggestion:
        """It is `partial` if it answers one question of several."""
        rows = [part.row for part in composition.parts if part.row is not None]
        composed = self._is_mail or len(composition.parts) > 1
        body = [self._part(part, rows if composed else None) for part in composition.parts]
        parts = [*self._opening, *body, *self._closing]
        marks, start = [], 0
        for part in parts:
            marks += [(start + first, start + last) for first, last in part.unshared]
            start += len(part.text) + len(GAP)
        lead = next(part for part in body if part.purpose == "answer")
        # The words of "Don't close my account" match the opposite reply as well as any could.
        refused = self._context.message.reservations.unwanted and self._difference(composition)
        confidence = min(composition.confidence, POSSIBLE / 2 if partial or refused else 1)
        if self._needs_record(body):  # only the record could tell whether it is the right reply
            confidence = min(confidence, POSSIBLE)
        return Suggestion(
            GAP.join(part.text for part in parts),
            lead.source,
            GAP.join(part.template for part in parts),
            confidence,
            _cue(confidence),
            self._reason_to_check(composition, parts, confidence, partial),
            chats=tuple(use[0] for row in rows if (use := self._ranked[row].use)),
            title=lead.title,
            paragraphs=tuple(parts) if composed else (),
            spare=tuple(self._part(part, None) for part in composition.spare if composed),
            unshared=tuple(marks),
            confirmed=min(map(self._ranked.features.answers.accepts, rows)) if marks else 0,
        )

    def _part(self, part: Part, taken: Sequence[int] | None) -> Paragraph:
        """Unless `taken` is None, it comes with the other answers that could stand in its place."""
        asked, chances = self._written(part.query), self._ranked.by_query[part.query]
        rows = (
            alternatives(self._selection, part.query) if taken is not None and self._queries else []
        )
        others = tuple(
            self._part(Part(part.query, row, float(chances[row])), None)
            for row in rows
            if row not in (taken or ())
        )
        if part.row is None:
            gap = unanswered(asked)
            return Paragraph(gap, "unanswered", gap, question=asked, alternatives=others)
        one, catalog, masked = self._ranked[part.row], self._context.catalog, self._context.masked
        text, template, title = one.text, one.template, one.title
        if one.passage:
            text = template = catalog.rules.for_display(self._ranked.excerpt(part.row)) or template
            title = catalog.rules.redact(one.passage.title)
        marks = (
            catalog.wording.unshared(masked.slots.blanked(text), masked.words)
            if one.one_off
            else ()
        )
        source = self._source or one.sources[0]
        return Paragraph(
            text, "answer", template, source, asked, part.probability, title, tuple(marks), others
        )

    def _written(self, query: int) -> str:
        """A query in the customer's own words, but for secrets."""
        context = self._context
        if not self._queries or not context.message.asks or context.one_paragraph:
            return ""
        read = [
            replace(t, text=m.text)
            for t, m in zip(context.turns, context.masked.messages, strict=True)
        ]
        whole = body_text(read, context.turns)
        if not query:
            return " ".join(whole.split())
        found = sections(whole)
        if len(found) == len(self._queries) - 1:
            return found[query - 1].text
        return SLOT.sub("…", self._queries[query].text)

    def _reason_to_check(
        self, composition: Composition, parts: Sequence[Paragraph], confidence: float, partial: bool
    ) -> str | None:
        ranked, rules = self._ranked, self._context.catalog.rules
        rows = [part.row for part in composition.parts if part.row is not None]
        answers = [part for part in parts if part.purpose == "answer"]
        body = GAP.join(part.template for part in answers)
        if found := rules.phrase_rules.found(GAP.join(part.text for part in parts), "check"):
            return f'holds "{found[0].words}"'
        if partial or len(rows) < len(composition.parts):
            return "leaves a question open"
        if any(map(ranked.is_foreign, rows)):
            return IN_ANOTHER_LANGUAGE
        # An article is published for everyone, so it claims nothing about one case.
        claims = GAP.join(part.template for part in answers if part.source != "article")
        record, doubt = self._context.masked.record, self._context.record_check
        if self._needs_record(answers):
            return NEEDS_RECORD
        if doubt and (
            "{record." in claims or any(record.supports(s[0]) for s in sentences(claims))
        ):
            return doubt
        if reason := self._difference(composition) or checks.commitment(claims, record):
            return reason
        is_answer = ranked[rows[0]].is_answer
        if is_answer and self._selection.vetoes.reads_cold(body):
            return "may read as cold to an upset customer"
        if confidence < POSSIBLE and is_answer and self._context.message.asks:
            return "may not answer the question"
        if any(part.unshared for part in parts):
            return "was written for another customer"
        if any(ranked[row].shortened for row in rows):
            return "leaves out a sentence of the past reply"
        return next(filter(None, map(self._thin_support, rows)), None)

    def _needs_record(self, parts: Sequence[Paragraph]) -> bool:
        quotes = any(quoted_fields(part.template) for part in parts)
        return quotes and not self._context.masked.record

    def _difference(self, composition: Composition) -> str | None:
        difference = self._ranked.features.answers.difference
        return next(filter(None, (difference(p.query, p.row) for p in composition.parts)), None)

    def _thin_support(self, row: int) -> str | None:
        """Even a sentence of everyday words may have been meant for one customer alone."""
        one, features = self._ranked[row], self._ranked.features
        if one.plain_values:
            return "only quotes the record"
        if one.trusted or self._context.catalog.rules.approves(one.template):
            return None
        if one.ruled and one.ruled.reply.chats > 1:
            return None
        replies = self._ranked.evidence.past.replies.values()
        alike = likeness([features.texts[row]], features.likely, USABLE)[0]
        like = {ruled.reply for ruled in compress(replies, alike)}
        chats = sum(reply.chats for reply in like.union([one.ruled.reply] if one.ruled else ()))
        return (
            None if chats > 1 else "rests on one past chat" if chats else "is unlike any past reply"
        )


def _cue(confidence: float) -> ConfidenceLevel:
    return "likely" if confidence >= LIKELY else "possible" if confidence >= POSSIBLE else "guess"
