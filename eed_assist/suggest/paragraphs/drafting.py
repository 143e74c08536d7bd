"""The kind of candidate that is put together from a paragraph for each thing asked."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

from msgspec.structs import replace

from eed_assist.chat import Turn
from eed_assist.language.clauses import MAX_CHARS, Clause, clauses
from eed_assist.language.questions import Stage, question, stage
from eed_assist.language.words import content_stems
from eed_assist.privacy.slots import SLOT, unanswered
from eed_assist.retrieval.coverage import likeness
from eed_assist.retrieval.paragraphs.cutting import Side
from eed_assist.retrieval.vectors import embeddings
from eed_assist.suggest.candidates import Candidate, CandidateKind
from eed_assist.suggest.evidence import Evidence
from eed_assist.suggest.paragraphs import weights
from eed_assist.suggest.paragraphs.answers import Option, guarded, options
from eed_assist.suggest.paragraphs.asks import Ask, asks_by_wording
from eed_assist.suggest.paragraphs.frames import frames, is_letter
from eed_assist.suggest.results import GAP, Paragraph
from eed_assist.text import USABLE, folded

ALTERNATIVES, SPARE = 4, 6
MOST_ASKS = 16
ASIDES = 2  # statements whose best answers are kept, for the agent to add


class Reading:
    """What the customer's last message asks, and what there is to answer each thing with."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self.library = evidence, evidence.context.paragraphs()
        turns = evidence.context.masked.turns
        self._message = question(turns, MAX_CHARS) if turns[-1].role == "customer" else ""
        self._clauses = clauses(self._message)
        self.letter = bool(self._clauses) and is_letter(evidence, self.library, self._message)

    @cached_property
    def asks(self) -> list[Ask]:
        if not self.letter or (found := self.library.asks(self._message)) is None:
            found = asks_by_wording(self._clauses)
            if not self.letter and sum(ask.asks for ask in found) < 2:
                return []
        asides = sorted((ask for ask in found if not ask.asks), key=lambda ask: -ask.certainty)
        kept = [ask for ask in found if ask.asks][:MOST_ASKS] + asides[:ASIDES]
        return sorted(kept, key=lambda ask: ask.clauses.start)

    def masked(self, ask: Ask) -> str:
        return _stretch(self._message, self._clauses, ask)

    def written(self, ask: Ask) -> str:
        """The customer's own words, but for secrets."""
        message, found = self._unmasked
        if len(found) == len(self._clauses):
            return _stretch(message, found, ask)
        return SLOT.sub("…", self.masked(ask))

    @cached_property
    def _unmasked(self) -> tuple[str, list[Clause]]:
        read = self._evidence.context.masked.messages
        turns = [Turn("agent" if one.agent else "customer", one.text) for one in read]
        message = question(turns, MAX_CHARS)
        return message, clauses(message)

    def options(self, ask: Ask) -> list[Option]:
        return options(self._evidence, self.library, ask, self.masked(ask))

    @cached_property
    def draft(self) -> Candidate | None:
        body, spare = self._body()
        if not self.letter and (len(body) < 2 or all(one.purpose != "answer" for one in body)):
            return None
        if not (parts := [*self._frame("opening"), *body, *self._frame("closing")]):
            return None
        leads = self._leads(body)
        if not (leads or self.letter) and any(part.purpose == "unanswered" for part in body):
            return None
        chances = [part.confidence or weights.UNANSWERED for part in body] or [weights.UNANSWERED]
        return Candidate(
            GAP.join(part.template for part in parts),
            COMPOSED,
            weights.LEADING if leads else weights.TRAILING,
            weights.LEADING_BOOST if leads else 1.0,
            probability=math.prod(chances),
            paragraphs=tuple(parts),
            spare=tuple(spare),
        )

    def _body(self) -> tuple[list[Paragraph], list[Paragraph]]:
        """A paragraph for each thing asked, and others that the message may call for."""
        body: list[Paragraph] = []
        others: list[Paragraph] = []
        done = -1
        for ask in self.asks:
            enough, found = self._paragraphs(ask)
            others += found
            if enough and not _among(found[0], body):
                body.append(replace(found[0], alternatives=tuple(found[1:])))
            elif not enough and ask.asks:
                words = self.written(ask)
                goes_on = done == ask.clauses.start and not self._clauses[done].new_subject
                if goes_on and body[-1].purpose == "unanswered":
                    words = f"{body.pop().question} {words}"
                slot = unanswered(words)
                body.append(
                    Paragraph(slot, "unanswered", slot, question=words, alternatives=(*found,))
                )
                done = ask.clauses.stop
        spare: list[Paragraph] = []
        for one in sorted(others, key=lambda one: -one.confidence):
            if len(spare) < SPARE and not _among(one, body + spare):
                spare.append(one)
        return body, spare

    def _paragraphs(self, ask: Ask) -> tuple[bool, list[Paragraph]]:
        """Those that may be offered, best first, and whether the first is good enough."""
        found: dict[str, Paragraph] = {}
        enough, asked = False, self.written(ask)
        for option in self.options(ask):
            if len(found) <= ALTERNATIVES and (one := guarded(self._evidence, option.candidate)):
                enough |= option.enough
                about = one.kind.source, asked, option.chance, one.title, one.shortened
                found.setdefault(one.folded, Paragraph(one.text, "answer", one.template, *about))
        return enough, list(found.values())

    def _frame(self, side: Side) -> list[Paragraph]:
        found = frames(self._evidence, self.library, side) if self.letter else []
        return [replace(first, alternatives=tuple(found[1:])) for first in found[:1]]

    def _leads(self, body: Sequence[Paragraph]) -> bool:
        answered = sum(part.purpose == "answer" for part in body)
        if not self.letter:
            apart = any(clause.new_subject for clause in self._clauses[1:])
            if answered == len(body):
                return apart or self._differ(body, 1)
            # Amid a chat, a question without an answer is often only a remark on the last reply.
            opening = stage(self._evidence.context.turns) == Stage.OPENING
            return (apart or opening) and self._differ(body, weights.OPEN_SUBJECT)
        scores = (match.score for match in self._evidence.ranked.matches.meaning.values())
        return bool(answered or max(scores, default=0) < weights.WHOLE_REPLY)

    def _differ(self, body: Sequence[Paragraph], factor: float) -> bool:
        """Whether any two are for questions on different subjects, and not one put twice."""
        asked = {part.question for part in body}
        texts = [self.masked(ask) for ask in self.asks if self.written(ask) in asked]
        vectors = self._evidence.context.search.vectors
        limit = factor * weights.ONE_SUBJECT[bool(vectors)]
        if vectors and texts:
            meanings = embeddings.meanings([vectors.vector(text) for text in texts])
            return bool((meanings @ meanings.T).min() < limit)
        return any(
            len(one & other) < limit * min(len(one), len(other))
            for one, other in combinations((set(content_stems(text)) for text in texts), 2)
        )


def _stretch(message: str, found: Sequence[Clause], ask: Ask) -> str:
    return " ".join(message[found[ask.clauses[0]].start : found[ask.clauses[-1]].end].split())


def _among(paragraph: Paragraph, others: Sequence[Paragraph]) -> bool:
    text, texts = folded(paragraph.text), [folded(other.text) for other in others]
    return any(text in other for other in texts) or bool((likeness([text], texts) >= USABLE).any())


def composed_replies(evidence: Evidence) -> list[Candidate]:
    draft = None if evidence.context.one_paragraph else reading(evidence).draft
    allowed = draft and evidence.context.catalog.rules.for_display(draft.template)
    return [replace(draft)] if draft and allowed else []


def doubt_about(paragraphs: Sequence[Paragraph]) -> str | None:
    """Why a composed reply must be read before it goes."""
    answers = [part for part in paragraphs if part.purpose == "answer"]
    if any(part.purpose == "unanswered" for part in paragraphs):
        return "leaves a question open"
    if any(part.confidence < weights.UNSURE for part in answers):
        return "has a paragraph that may not fit"
    return "answers nothing" if paragraphs and not answers else None


def reading(evidence: Evidence) -> Reading:
    if Reading not in evidence.derived:
        evidence.derived[Reading] = Reading(evidence)
    return evidence.derived[Reading]


# It counts as trusted since each of its paragraphs has been through the guards.
COMPOSED = CandidateKind("history", composed_replies, predicts=False, trusted=True)
