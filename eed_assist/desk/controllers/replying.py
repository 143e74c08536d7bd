"""Accepting, editing and delivering replies."""

from collections.abc import Sequence
from time import monotonic

from eed_assist.chat import Source, Turn
from eed_assist.desk.channels import Channel
from eed_assist.desk.controllers.inbox import InboxController
from eed_assist.desk.controllers.suggesting import SuggestionController
from eed_assist.desk.events import DraftReplaced, Notice, ReplyInserted, Signal, TextInserted
from eed_assist.desk.session import Session
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.framing import body_parts, framed
from eed_assist.desk.state.marks import phrases_at
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.errors import UserError
from eed_assist.language.letters import GAP
from eed_assist.privacy.slots import SLOT, UNANSWERED
from eed_assist.store.live import Draft
from eed_assist.suggest.results import Frame, Suggestion
from eed_assist.text import printable

# A second Enter within this time is ignored as a bouncing key, since nobody reads a new suggestion
# so fast.
BOUNCE_SECONDS = 0.25
# An agent who accepts a reply turns to the helpdesk next. If they type on within this time, the
# digit was the start of a reply such as "1 moment", and the accept is taken back.
TYPING_SECONDS = 3.0
# The time is shorter if the suggestion opened in the composer, since the agent is meant to type
# there once they have read it.
TYPING_SECONDS_IF_OPENED = 1.0
# A key pressed this soon after a message came was meant for what stood there before.
READING_SECONDS = 1.0
# These keys are typed into the composer when they cannot accept, as before the suggestions have
# come.
_ACCEPT_DIGITS = ("1", "2", "3")
_MARKED = "Marked words may be another customer's: read them, then {send} confirms."
_SAVE_IT = "This answer has now been used again. {save_reply} saves it, to send with one key."


def needs_review(suggestion: Suggestion) -> bool:
    """Whether accepting a suggestion opens it in the composer, and does not send it."""
    return bool(suggestion.check or suggestion.unshared or SLOT.search(suggestion.text))


def _marked(suggestion: Suggestion) -> tuple[str, ...]:
    return phrases_at(suggestion.text, suggestion.unshared)


class ReplyController:
    def __init__(
        self,
        session: Session,
        suggestions: SuggestionController,
        copier: Channel,
        inbox: InboxController,
    ) -> None:
        self._session, self._suggestions = session, suggestions
        self._copier, self._inbox = copier, inbox
        self._last_at = -1.0  # of the last accept or send
        self._last_state: tuple[tuple[Turn, ...], str] | None = None

    def suggestion(self, index: int | None) -> Suggestion | None:
        """A suggestion, unless the composer is for a note, or holds a customer's message."""
        draft, offered = self._chat.draft, self._suggestions.answer.suggestions
        taken = draft.note or self._suggestions.hidden or (draft.role == "customer" and draft.text)
        if index is None or index >= len(offered) or taken:
            return None
        return offered[index]

    def accept(self, index: int) -> bool:
        """Send a suggestion, or open it if it needs review. False if nothing was accepted."""
        if not (suggestion := self.suggestion(index)) or self._just_acted(BOUNCE_SECONDS):
            return False
        chat = self._chat
        is_stopped = isinstance(chat, TicketChat) and chat.missing_file(suggestion.text)
        if needs_review(suggestion) or is_stopped:
            self.edit(index)
            self._note_action()
        elif self._may_go():
            self._chat.count_keys()
            self._sent(self._chat.accept(suggestion, *self._author_and_offers))
        else:
            return False
        return True

    def edit(self, index: int | None) -> None:
        if suggestion := self.suggestion(index):
            self._open(suggestion.text, suggestion.source, _marked(suggestion))
            self._remind(suggestion)

    def add(self, index: int) -> None:
        """Put a suggestion's body at the end of the draft's."""
        if not self._chat.draft.text:
            self.edit(index)
        elif suggestion := self.suggestion(index):
            body = GAP.join(part.text for part in body_parts(suggestion))
            self.insert(body, suggestion.source, _marked(suggestion), at_end=True)
            self._remind(suggestion)

    def insert(
        self, text: str, source: Source, unshared: Sequence[str] = (), *, at_end: bool = False
    ) -> None:
        """Put a text in the place of a selected open answer, or else at the cursor in the body.

        Only a link or a word takes the place of a slot for a value, such as a date.
        """
        chat, before, text = self._chat, self._chat.draft, printable(text)
        if before.role == "customer" and before.text:
            raise UserError("The composer holds the customer's words: add or clear them first.")
        (start, end), selected = chat.body_span, self._suggestions.selected
        around = Frame(chat.composer_text[:start].strip(), chat.composer_text[end:].strip())
        if text in f"{around.opening}\n{around.closing}".splitlines():
            raise UserError("The greeting or the closing says that already.")
        if not chat.body.strip():
            return self._open(framed(text, around), source, unshared)
        if UNANSWERED.fullmatch(selected):
            at_end = False
        elif SLOT.fullmatch(selected) or selected in before.unshared:
            at_end = at_end or len(text.split()) > 1
        chat.mark(unshared)
        chat.count_keys()
        self._session.emit(Signal.FOCUS_COMPOSER, ReplyInserted(text, at_end))
        chat.note_insertion(before, text, source)
        self._session.draft_changed()

    def pick_value(self, index: int) -> None:
        """Fill the selected slot with one of this chat's values for it."""
        if index < len(values := self._suggestions.slot_values):
            self._chat.count_keys()
            self._session.emit(TextInserted(values[index]))

    @property
    def reminder(self) -> str:
        """What to bear in mind for as long as the draft lasts."""
        chat = self._chat
        parts = [chat.reminder, _MARKED * bool(chat.unshared)]
        if isinstance(chat, TicketChat):
            parts += [f"{each.detail} Then press {{send}}." for each in chat.replies("unknown")[:1]]
            unsent = chat.replies("failed", "stopped")[:1]
            parts += [f"Not sent, and back once the composer is empty. {r.detail}" for r in unsent]
            parts += chat.cautions
        return "\n".join(filter(None, parts))

    def send(self) -> bool:
        """Send the draft, or add it as the customer's message. False while a slot is open."""
        draft, body = self._chat.draft, self._chat.body
        if draft.role == "agent" and body.strip() and SLOT.search(draft.text):
            self._session.emit(Notice("Fill in or delete the open slot first.", "warning"))
            return False
        if self._just_acted(BOUNCE_SECONDS):
            return True
        if draft.text.strip() and draft.role == "customer":
            self._chat.add_message()
            self._session.turns_changed()
        elif draft.text.strip() and draft.note:
            self.post_note()
        elif body.strip() and self._may_go(lone_digit=body in _ACCEPT_DIGITS):
            self._chat.count_keys()
            author, offered = self._author_and_offers
            self._sent(turn := self._chat.reply(author, offered))
            reused = any(one.confirmed and one.text == draft.basis for one in offered)
            if reused and turn.outcome == "accepted":
                self._session.emit(Notice(_SAVE_IT))
        elif draft.text.strip() and not body.strip():
            self._session.emit(Notice("Write a reply between the greeting and the closing first."))
        return True

    def post_note(self) -> None:
        chat, text = self._chat, self._chat.draft.text.strip()
        assert isinstance(chat, TicketChat)
        chat.clear_draft()
        self._inbox.submit(chat, text, note=True)
        self._session.turns_changed()
        self._note_action()

    def clear(self) -> None:
        if self._chat.draft.text:
            self._chat.count_keys()
            self._chat.write("")
            self._session.emit(DraftReplaced(self._chat.composer_text))
        elif not self._inbox.take_back(self._chat):
            self._chat.clear_draft()
            self._session.emit(Signal.FRAME)
        self._session.draft_changed()

    def take_back(self, digit: str) -> None:
        """Undo an accept by a digit key, since the agent typed on and so meant the digit."""
        chat, opened = self._chat, bool(self._chat.draft.text)
        if not opened and chat.mode == "send":  # for as long as the reply is held
            if not self._inbox.take_back(chat):
                return
        elif not self._just_acted(TYPING_SECONDS_IF_OPENED if opened else TYPING_SECONDS):
            return
        elif not opened:
            self._session.desk.undo()
        chat.draft = Draft(role="agent", keys=1)
        chat.write_body(digit)
        chat.reminder = f"Accept taken back: you typed on, so “{digit}” starts your reply."
        self._session.emit(Signal.CHAT, Notice(""))

    @property
    def _chat(self) -> LiveChat:
        return self._session.chat

    @property
    def _author_and_offers(self) -> tuple[str, tuple[Suggestion, ...]]:
        return self._session.settings.agent_name, self._suggestions.answer.suggestions

    def _open(self, text: str, source: Source, unshared: Sequence[str]) -> None:
        self._chat.count_keys()
        self._chat.start_from(printable(text), source)
        self._chat.mark(unshared)
        self._session.emit(Signal.FOCUS_COMPOSER, DraftReplaced(self._chat.draft.text))
        self._session.draft_changed()

    def _may_go(self, *, lone_digit: bool = False) -> bool:
        """Whether the reply may leave now.

        If the agent may not have meant it, or may not have read the latest message, they are told
        so instead.
        """
        chat = self._chat
        if not self._session.claim():
            return False
        if not (isinstance(chat, TicketChat) and chat.mode == "send"):
            return True
        if monotonic() - chat.changed_at < READING_SECONDS:
            why = "Not sent: the conversation changed just now. Read it first."
        elif caution := chat.take_caution():
            why = f"{caution} To send all the same, press the key again."
        elif lone_digit and self._last_state != (chat.turns, chat.draft.text):
            why = f"There was no suggestion {chat.body}. Press the key again to send that digit."
        else:
            return True
        self._note_action()
        self._session.emit(Signal.DRAFT, Notice(why, "warning"))
        return False

    def _remind(self, suggestion: Suggestion) -> None:
        if suggestion.check:
            self._chat.reminder = f"Check first: it {suggestion.check}."
            self._session.emit(Signal.DRAFT)

    def _note_action(self) -> None:
        self._last_at, self._last_state = monotonic(), (self._chat.turns, self._chat.draft.text)

    def _just_acted(self, seconds: float) -> bool:
        """The last accept or send was so recent, and the chat is as it left it."""
        unchanged = self._last_state == (self._chat.turns, self._chat.draft.text)
        return unchanged and monotonic() - self._last_at < seconds

    def _sent(self, turn: Turn) -> None:
        self._session.deliver(turn.text, self._inbox if self._chat.mode == "send" else self._copier)
        self._session.emit(Signal.FOCUS_COMPOSER)
        self._session.turns_changed()
        self._note_action()
