"""The records of the customer in front: showing them, choosing one, and taking a value."""

from typing import TYPE_CHECKING

from eed_assist.desk.channels import Channel
from eed_assist.desk.controllers.replying import ReplyController
from eed_assist.desk.controllers.suggesting import SuggestionController
from eed_assist.desk.events import Event, Notice, Signal
from eed_assist.desk.session import Session

if TYPE_CHECKING:  # the desk starts without them
    from eed_assist.records.choosing import RecordChoice
    from eed_assist.store.records import CustomerRecord

_STALE_AFTER = Signal.CHAT, Signal.TURNS, Signal.LOADED, Signal.RELOADED


class RecordController:
    def __init__(
        self,
        session: Session,
        suggestions: SuggestionController,
        replies: ReplyController,
        copier: Channel,
    ) -> None:
        self._session, self._context = session, suggestions.context
        self._replies, self._copier = replies, copier
        self.choice: RecordChoice | None = None  # for the chat in front, once it is known
        self._chat = session.chat
        session.listeners.append(self._follow)

    def pick(self, record: "CustomerRecord") -> None:
        """Replies are filled from this one for the rest of the chat."""

        def picked(choice: "RecordChoice") -> None:
            self._show(choice)
            self._session.emit(Signal.RELOADED)

        context = self._context()
        self._session.ask("pick", lambda it: it.records(context(), record), picked)

    def insert(self, value: str) -> None:
        self._replies.insert(value, "record")

    def copy(self, value: str) -> None:
        self._session.deliver(value, self._copier)

    def explain_absence(self) -> None:
        why = self.choice.warning if self.choice else ""
        usual = "No record is known for this customer. `eed-assist records add` reads a table."
        self._session.emit(Notice(why or usual))

    def _follow(self, event: Event) -> None:
        if event in _STALE_AFTER:
            chat, context = self._session.chat, self._context()
            if chat is not self._chat or not chat.turns:
                self._chat = chat
                self._show(None)
            if chat.turns:
                self._session.ask("records", lambda it: it.records(context()), self._show)

    def _show(self, choice: "RecordChoice | None") -> None:
        if choice:
            self._session.chat.record = choice.fields or None
        if choice != self.choice:
            self.choice = choice
            self._session.emit(Signal.RECORDS)
