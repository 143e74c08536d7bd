"""Keeping the suggestions, the exemplars and the completion in step with the chat in front."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from eed_assist.chat import Turn
from eed_assist.desk.events import Completed, Event, Signal
from eed_assist.desk.session import Session
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.privacy.slots import SLOT
from eed_assist.suggest.results import Answer, Exemplar, Frame
from eed_assist.text import printable

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant

# A completion is asked for this long after a key, so that the key is drawn first.
COMPLETE_SECONDS = 0.03
# The suggestions follow the draft only after this long a pause, so that they hold still during
# typing.
NARROW_SECONDS = 0.45
NOTHING = "Nothing to suggest: write your own reply, or search with {search}."
_SENTENCE_ENDS = ". ", "! ", "? ", "。", "！", "？", "\n"
_EMPTY_MESSAGE = (Turn("customer", ""),)  # what a greeting answers


class Completion(NamedTuple):
    after: str  # the composer's text that it continues
    draft: str  # the part of that which the assistant reads
    focus: str = ""  # the question that this part answers


class SuggestionController:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.answer = Answer()
        self.marked: int | None = None
        self.message = ""  # why there is no suggestion
        self.adding = False  # the agent has a draft that a suggestion can be added to
        self.selected = ""  # in the composer
        # While a drafted reply takes their place on the screen, no key may accept one.
        self.hidden = False
        self.completion: Callable[[str], Completion] = lambda text: Completion(text, text)
        self._slot_values: dict[str, tuple[str, ...]] = {}
        self._answered: tuple[Turn, ...] = ()
        self._requests = 0
        self._narrowed_by = ""
        self._greeted = False  # the last request was for a greeting
        self._needs_frame = False  # what is typed before the first answer has no frame yet
        session.listeners.append(self._follow)

    @property
    def greeting(self) -> bool:
        """The agent is about to speak first."""
        return not self._session.chat.turns and self._session.chat.draft.role == "agent"

    @property
    def slot_values(self) -> tuple[str, ...]:
        """What this chat holds for the selected slot. They stand in for the suggestions."""
        slot = SLOT.fullmatch(self.selected)
        return self._slot_values.get(slot[1], ()) if slot else ()

    def context(self) -> Callable[[], Sequence[Turn]]:
        return context_of(self._session.chat)

    def select(self, text: str) -> None:
        before, self.selected = self.slot_values, text
        if before or self.slot_values:
            self._reset_mark(redraw=True)

    def mark(self, index: int | None) -> None:
        if index != self.marked:
            self.marked = index
            self._session.emit(Signal.SUGGESTIONS)

    def rule_out(self, exemplar: Exemplar) -> None:
        self._session.chat.without |= {exemplar.reply_id}
        self._suggest()

    def restore_exemplars(self) -> None:
        self._session.chat.without = frozenset()
        self._suggest()

    def find_name(self, chat: LiveChat) -> None:
        session, turns = self._session, chat.turns

        def found(name: str | None) -> None:
            if chat.turns is turns and chat.name != name:
                chat.name = name
                session.emit(Signal.NAMES)

        if isinstance(chat, TicketChat) and chat.ticket and chat.ticket.customer:
            return
        if turns:
            then = session.on_ui_thread(found)
            session.assistant.ask(chat.id, lambda it: it.customer_name(turns), then)
        else:
            found(None)

    def _follow(self, event: Event) -> None:
        session = self._session
        new_turns = event is Signal.TURNS and session.chat.turns is not self._answered
        greets = event is Signal.DRAFT and self.greeting != self._greeted
        if event is Signal.CHAT or new_turns or greets:
            self._slot_values, self.selected = {}, self.selected if new_turns else ""
            self._needs_frame = not session.chat.draft.text
            self._show(Answer())
            self._suggest()
            self.find_name(session.chat)
        elif event in (Signal.LOADED, Signal.RELOADED):
            self._suggest()
        if event is Signal.DRAFT:
            self._reset_mark()
            session.debouncer.start(COMPLETE_SECONDS, "complete", self._complete)
            session.debouncer.start(NARROW_SECONDS, "narrow", self._narrow)

    def _show(self, answer: Answer, message: str = "") -> None:
        self.answer, self.message = answer, message
        self._reset_mark(redraw=True)

    def _reset_mark(self, *, redraw: bool = False) -> None:
        chat = self._session.chat
        draft, before = chat.draft, (self.marked, self.adding)
        # Once a reply has been sent, Enter alone sends no other.
        answered = chat.mode != "copy" and (draft.note or chat.waiting_since is None)
        self.marked = None if draft.text or answered else 0
        self.adding = bool(draft.text) and draft.role == "agent"
        if redraw or before != (self.marked, self.adding):
            self._session.emit(Signal.SUGGESTIONS)

    def _suggest(self) -> None:
        chat, self._greeted = self._session.chat, self.greeting
        turns, without = _EMPTY_MESSAGE if self.greeting else chat.turns, chat.without
        self._answered = chat.turns
        subject = chat.subject
        self._requests = request = self._requests + 1
        self._narrowed_by = draft = self._typed

        def suggest(assistant: "Assistant") -> tuple[Answer, dict[str, tuple[str, ...]]]:
            context = _with_subject(turns, subject)
            answer = assistant.suggest(context, draft=draft, without=without, one_offs=True)
            if draft and not answer.suggestions:  # the usual ones can still be added to it
                answer = assistant.suggest(context, without=without, one_offs=True)
            return answer, assistant.slot_candidates(context)

        def show(result: tuple[Answer, dict[str, tuple[str, ...]]]) -> None:
            answer, self._slot_values = result
            self._take_frame(answer.frame)
            if draft:  # what the agent types does not change whether anything answers
                answer = replace(answer, familiar=self.answer.familiar)
            if request == self._requests and (answer != self.answer or not answer.suggestions):
                self._show(answer, answer.notice or ("" if answer.suggestions else NOTHING))

        if turns:
            self._session.ask("suggest", suggest, show)

    def _take_frame(self, frame: Frame | None) -> None:
        """A draft keeps the frame that it began with, and so does a mail that has been answered."""
        chat, needed = self._session.chat, self._needs_frame
        self._needs_frame, text, body = False, chat.composer_text, chat.body
        is_settled = chat.waiting_since is None or (chat.draft.text and not needed)
        if frame == chat.usual_frame or (chat.usual_frame and is_settled):
            return
        chat.usual_frame = frame
        if needed:
            chat.write_body(body)
        if chat.composer_text != text:
            self._session.emit(Signal.FRAME)

    @property
    def _typed(self) -> str:
        """What narrows the suggestions. After a whole sentence, the agent may want to add one."""
        draft, body = self._session.chat.draft, self._session.chat.body
        is_done = draft.via or draft.note or body.endswith(_SENTENCE_ENDS)
        return body if draft.role == "agent" and not is_done else ""

    def _narrow(self) -> None:
        if self._typed != self._narrowed_by and not self._session.chat.draft.via:
            self._suggest()

    def _complete(self) -> None:
        session = self._session
        context, draft = self.context(), session.chat.draft
        after, typed, focus = self.completion(draft.text)

        def show(continuation: str) -> None:
            if session.chat.draft.text == draft.text and session.chat.draft.role == draft.role:
                session.emit(Completed(after, printable(continuation)))

        def complete(assistant: "Assistant") -> str:
            return assistant.complete(context(), typed, focus=focus)

        replying = draft.role == "agent" and not draft.note
        if replying and typed.strip() and draft.text != draft.basis:
            session.ask("complete", complete, show)
        else:
            show("")


def context_of(chat: LiveChat) -> Callable[[], Sequence[Turn]]:
    """The chat as it stands now, to be called for on the assistant's thread."""
    return partial(_with_subject, chat.turns, chat.subject)


def _with_subject(turns: Sequence[Turn], subject: str) -> Sequence[Turn]:
    # This import is slow, and at the top of the file it would delay the app's first screen.
    from eed_assist.language.questions import with_subject

    return with_subject(turns, subject)
