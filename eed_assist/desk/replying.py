"""Accepting, editing and delivering replies."""

from time import monotonic

from eed_assist.chat import Source, Turn
from eed_assist.desk.channels import Channel
from eed_assist.desk.chats import LiveChat
from eed_assist.desk.events import DraftReplaced, Notice, Signal
from eed_assist.desk.session import Session
from eed_assist.desk.suggesting import SuggestionController
from eed_assist.privacy.slots import SLOT
from eed_assist.suggest.results import Suggestion
from eed_assist.text import printable

# Nobody reads a new suggestion this fast: a second Enter so soon is the first one, bouncing.
BOUNCE_SECONDS = 0.25
# Whoever accepts turns to the helpdesk next. Typing on so soon means "1 moment, please".
TYPING_SECONDS = 0.6


class ReplyController:
    def __init__(
        self, session: Session, suggestions: SuggestionController, channel: Channel
    ) -> None:
        self._session, self._suggestions, self._channel = session, suggestions, channel
        self._sent_at, self._sent_turns = -1.0, tuple[Turn, ...]()

    def suggestion(self, index: int | None) -> Suggestion | None:
        """A suggestion, unless the composer holds a customer's message that it would replace."""
        draft, offered = self._chat.draft, self._suggestions.answer.suggestions
        if index is None or index >= len(offered) or (draft.role == "customer" and draft.text):
            return None
        return offered[index]

    def accept(self, index: int) -> None:
        if (suggestion := self.suggestion(index)) and not self._just_sent(BOUNCE_SECONDS):
            if suggestion.check or SLOT.search(suggestion.text):
                self.edit(index)
            else:
                self._chat.count_keys()
                self._sent(self._chat.accept(suggestion, *self._author_and_offers))

    def edit(self, index: int | None) -> None:
        if suggestion := self.suggestion(index):
            self.open(suggestion.text, suggestion.source)
            if suggestion.check:
                self._session.emit(Notice(f"Check first: {suggestion.check}", "warning"))

    def open(self, text: str, source: Source, keys: int = 1) -> None:
        """Put a reply in the composer."""
        self._chat.count_keys(keys)
        self._chat.start_from(printable(text), source)
        self._session.emit(DraftReplaced(self._chat.draft.text), Signal.FOCUS_COMPOSER)
        self._session.draft_changed()

    def send(self) -> bool:
        """Send the draft, or add it as the customer's message. False if it has an open slot."""
        draft = self._chat.draft
        if draft.role == "agent" and SLOT.search(draft.text):
            self._session.emit(Notice("Fill in or delete the open slot first.", "warning"))
            return False
        if draft.text.strip() and draft.role == "customer":
            self._chat.add_message()
            self._session.turns_changed()
        elif draft.text.strip():
            self._chat.count_keys()
            self._sent(self._chat.reply(*self._author_and_offers))
        return True

    def clear(self) -> None:
        if self._chat.draft.text:
            self._chat.count_keys()
            self._chat.write("")
            self._session.emit(DraftReplaced(""))
        else:
            self._chat.clear_draft()
        self._session.draft_changed()

    def take_back(self, digit: str) -> None:
        """The digit that just accepted a suggestion was the start of a typed reply."""
        if self._just_sent(TYPING_SECONDS):
            self._session.desk.undo()
            self._chat.count_keys()
            self._chat.write(digit)
            self._session.emit(Signal.CHAT)

    @property
    def _chat(self) -> LiveChat:
        return self._session.chat

    @property
    def _author_and_offers(self) -> tuple[str, tuple[Suggestion, ...]]:
        return self._session.settings.agent_name, self._suggestions.answer.suggestions

    def _just_sent(self, seconds: float) -> bool:
        return self._chat.turns is self._sent_turns and monotonic() - self._sent_at < seconds

    def _sent(self, turn: Turn) -> None:
        self._session.deliver(turn.text, self._channel)
        self._session.emit(Signal.FOCUS_COMPOSER)
        self._session.turns_changed()
        self._sent_at, self._sent_turns = monotonic(), self._chat.turns
