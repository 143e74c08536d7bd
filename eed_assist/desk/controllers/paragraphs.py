"""Working on a drafted reply by paragraph. The marked one is that which holds the cursor."""

from collections.abc import Set
from typing import TYPE_CHECKING

from eed_assist.desk.controllers.suggesting import Completion, SuggestionController
from eed_assist.desk.events import CursorPlaced, Event, Signal, WordReplaced
from eed_assist.desk.session import Session
from eed_assist.desk.state.draft_layout import DraftPart, draft_parts, with_part, without_part
from eed_assist.desk.state.marks import phrases_at
from eed_assist.errors import UserError
from eed_assist.suggest.results import Answer, Paragraph, Suggestion

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant


class ParagraphController:
    def __init__(self, session: Session, suggestions: SuggestionController) -> None:
        self._session, self._suggestions = session, suggestions
        self.parts: list[DraftPart] = []  # none unless the composer holds a drafted reply
        self.marked = 0
        self.answer: Answer | None = None  # for the marked paragraph's question alone
        self._drafted: Suggestion | None = None
        self._chosen: dict[Paragraph, Paragraph] = {}
        self._cursor = 0
        self._asked: tuple[str, Set[int]] | None = None
        suggestions.completion = self._completion
        session.listeners.append(self._follow)

    @property
    def part(self) -> DraftPart | None:
        return self.parts[self.marked] if self.parts else None

    @property
    def question(self) -> str:
        return self.part.place.question if self.part and self.part.place else ""

    @property
    def unshared(self) -> tuple[str, ...]:
        return self._session.chat.unshared

    @property
    def draft_index(self) -> int | None:
        """The place of the marked suggestion, or else the first, that is made of paragraphs."""
        drafted = [
            n for n, one in enumerate(self._suggestions.answer.suggestions) if one.paragraphs
        ]
        marked = self._suggestions.marked
        return marked if marked in drafted else next(iter(drafted), None)

    def choices(self, part: DraftPart) -> list[Paragraph]:
        """What could stand in a part's place, best first, with what the model writes for it."""
        if not (place := part.place):
            return []
        found = [place, *place.alternatives]
        if self.answer and part == self.part:
            found += [
                Paragraph(
                    one.text, "answer", one.template, one.source, place.question, one.confidence
                )
                for one in self.answer.suggestions
                if one.source == "model"
            ]
        others = {other.text for other in self.parts if other != part}
        distinct = {one.text: one for one in reversed(found) if one.text not in others}
        return [one for one in found if distinct.get(one.text) is one]

    def point(self, cursor: int) -> None:
        """Follow the composer's cursor."""
        if cursor != self._cursor:
            self._cursor = cursor
            self._update()

    def mark(self, index: int) -> None:
        if self.parts:
            self._session.emit(CursorPlaced(self.parts[index % len(self.parts)].end))

    def swap(self, by: int = 1) -> None:
        if not (part := self.part):
            return
        choices = self.choices(part)
        texts = [one.text for one in choices]
        if not part.place or not set(texts) - {part.text}:
            raise UserError("There is nothing else to put here: edit it, or drop it.")
        at = (texts.index(part.text) + by) % len(texts) if part.text in texts else 0
        self._choose(choices[at], part.place)
        self._put(part.start, part.end, texts[at], part.start + len(texts[at]))

    def drop(self) -> None:
        if self.parts:
            start, end = without_part(self.parts, self.marked)
            self._put(start, end, "", start)

    def add(self) -> None:
        """Add the likeliest answer that was not drafted, or else one that was dropped."""
        if not (self._drafted and self.parts):
            return
        text, places = self._session.chat.draft.text, {part.place for part in self.parts}
        dropped = [one for one in self._drafted.paragraphs if one.purpose == "answer"]
        unused = (
            one
            for one in (*self._drafted.spare, *dropped)
            if one.text not in text and one not in places
        )
        if not (new := next(unused, None)):
            raise UserError("No other paragraph fits this message. {search} finds any.")
        self._choose(new, new)
        at, inserted = with_part(self.parts, self.marked, new.text)
        self._put(at, at, inserted, at + inserted.index(new.text) + len(new.text))

    def _choose(self, paragraph: Paragraph, place: Paragraph) -> None:
        self._chosen[paragraph] = place
        self._session.chat.mark(phrases_at(paragraph.text, paragraph.unshared))

    def _put(self, start: int, end: int, text: str, cursor: int) -> None:
        self._session.chat.count_keys()
        self._session.emit(WordReplaced(start, end, text), CursorPlaced(cursor))

    def _follow(self, event: Event) -> None:
        if event in (Signal.CHAT, Signal.TURNS):
            self._drafted, self._chosen, self._asked = None, {}, None
        if event is Signal.RELOADED:
            self._asked = None
        if event in (Signal.CHAT, Signal.TURNS, Signal.DRAFT, Signal.SUGGESTIONS):
            # While it is worked on, a draft keeps the paragraphs that it began with.
            if not (self._drafted and self.parts) or self._opened():
                self._drafted = self._opened()
            self._update()

    def _opened(self) -> Suggestion | None:
        """The suggestion that the draft began as, if that is made of paragraphs."""
        basis, offered = self._session.chat.draft.basis, self._suggestions.answer.suggestions
        return next((one for one in offered if one.paragraphs and one.text == basis), None)

    def _update(self) -> None:
        draft, before = self._session.chat.draft, (self.parts, self.marked)
        self.parts = []
        if (drafted := self._drafted) and draft.via and draft.role == "agent" and not draft.note:
            offers = self._chosen | {
                one: one for one in drafted.paragraphs if one not in self._chosen
            }
            for place in (*drafted.paragraphs, *drafted.spare):
                offers |= {one: place for one in (place, *place.alternatives) if one not in offers}
            self.parts = draft_parts(draft.text, drafted.paragraphs, offers)
        self.marked = max(sum(part.start <= self._cursor for part in self.parts) - 1, 0)
        self._suggestions.hidden = bool(self.parts)
        if self._ask() or before != (self.parts, self.marked):
            self._session.emit(Signal.PARAGRAPHS)

    def _ask(self) -> bool:
        """Ask for the marked paragraph's own exemplars. False if that was done already."""
        question, without = self.question, self._session.chat.without
        if self._asked == (asked := (question, without)):
            return False
        self._asked, self.answer = asked, Answer() if question else None
        context = self._suggestions.context()

        def suggest(assistant: "Assistant") -> Answer:
            return assistant.suggest(context(), without=without, focus=question)

        def show(answer: Answer) -> None:
            if self._asked == asked:
                self.answer = answer
                self._session.emit(Signal.PARAGRAPHS)

        if question:
            self._session.ask("paragraph", suggest, show)
        return True

    def _completion(self, text: str) -> Completion:
        """Only the body is completed, and a drafted reply's paragraph for its own question."""
        chat = self._session.chat
        if not (self.part or chat.frame):
            return Completion(text, text)
        start, end = chat.body_span
        start = self.part.start if self.part and self.question else start
        before = text[: self._cursor]
        return Completion(before, before[start:] if self._cursor <= end else "", self.question)
