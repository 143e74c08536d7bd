"""Everyone who waits: listing them, going to the next, and finding whose answer is ready.

A mailbox may hold thousands, so only those near the agent's place are fetched and looked at.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Literal, NamedTuple

from eed_assist.chat import Turn
from eed_assist.connectors.protocol import HelpdeskError
from eed_assist.connectors.tickets import SetAside
from eed_assist.desk.controllers.inbox import InboxController
from eed_assist.desk.controllers.replying import needs_review
from eed_assist.desk.controllers.suggesting import context_of
from eed_assist.desk.events import Event, Signal
from eed_assist.desk.session import Session
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.state.waiting_rows import WaitingRow, is_troubled
from eed_assist.desk.workers.worker import CoalescingWorker
from eed_assist.errors import UserError
from eed_assist.suggest.results import ConfidenceLevel

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant

_AHEAD = 3  # So many conversations are fetched before the agent goes on to them.


class Readiness(NamedTuple):
    state: Literal["ready", "review", "no answer", "draft", "in Drafts", "not sent"]
    cue: ConfidenceLevel | None = None  # of the first suggestion, if that answers


class WaitingController:
    def __init__(self, session: Session, inbox: InboxController) -> None:
        self._session, self._desk, self._inbox = session, session.desk, inbox
        self.worker = CoalescingWorker("fetching", session.report_error)
        self._wanted: Sequence[WaitingRow] = ()  # to be fetched, the most urgent first
        self._in_view: Sequence[str] = ()  # ids, the nearest to the list's mark first
        self._assessed: dict[str, tuple[tuple[Turn, ...], Readiness]] = {}
        self._outdated: set[str] = set()  # assessed before the history last changed
        self._assessing: LiveChat | None = None
        # For each waiting customer whom the agent passed over, this has the number of that step.
        # The key is the chat's id and the time since which the customer has waited.
        self._passed: dict[tuple[str, float], int] = {}
        self._steps = count(1)
        session.listeners.append(self._follow)

    def close(self) -> None:
        self._wanted = ()
        self.worker.close(0)

    @property
    def count(self) -> int:
        return len(self._on_desk.keys() | self._inbox.unfetched.keys())

    @property
    def rows(self) -> list[WaitingRow]:
        fetched = {name: WaitingRow.of_chat(chat) for name, chat in self._on_desk.items()}
        return sorted((self._inbox.unfetched | fetched).values(), key=lambda row: row.urgency)

    @property
    def following(self) -> list[WaitingRow]:
        """Everyone else in turn. Those whom the agent has passed over come last."""
        rows, front = self.rows, self._desk.chat.id
        if (at := next((n for n, row in enumerate(rows) if row.id == front), None)) is not None:
            rows = rows[at + 1 :] + rows[:at]
        return sorted(rows, key=lambda row: self._passed.get((row.id, row.since), 0))

    def go_to_next(self) -> None:
        if not (following := self.following):
            raise UserError("Nobody else is waiting.")
        self.go_to(following[0])

    def go_to(self, row: WaitingRow) -> None:
        front = self._desk.chat
        if left := self._inbox.unfetched.get(front.id) or self._row_of(front.id):
            self._passed[left.id, left.since] = next(self._steps)
        is_pasted = row.chat and not isinstance(row.chat, TicketChat)
        if is_pasted and row.chat not in self._desk.chats:
            raise UserError("That chat has been closed.")
        self._desk.chat = row.chat if row.chat and is_pasted else self._inbox.open(row.key)
        if not is_pasted and self._desk.chat is not row.chat:
            self._fetch_now(row.key)
        self._session.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    @property
    def set_aside(self) -> list[tuple[str, SetAside]]:
        """The mail in each connection's inbox folder that does not wait, with the connection."""
        connectors = self._inbox.connectors.items()
        return [(name, mail) for name, each in connectors for mail in each.set_aside]

    def open_set_aside(self, connection: str, mail: SetAside) -> None:
        """Show its conversation in a tab, which goes when the agent moves on."""
        if not mail.ticket:
            raise UserError(mail.label)
        self._desk.chat = self._inbox.open((connection, mail.ticket))
        self._fetch_now((connection, mail.ticket))
        self._session.emit(Signal.FOCUS_COMPOSER, Signal.CHAT)

    def look_at(self, rows: Sequence[WaitingRow]) -> None:
        """Work out the readiness of these rows, in their order, and of no others."""
        if (ids := [row.id for row in rows]) != self._in_view:
            self._in_view = ids
            self._fetch_ahead()
            self._assess_next()

    def readiness(self, row: WaitingRow) -> Readiness | None:
        """How ready an answer is for a row, or None while that is not worked out yet."""
        if not (chat := row.chat):
            return None
        if is_troubled(chat):
            return Readiness("not sent")
        if chat.draft.text:
            return Readiness("draft")
        if isinstance(chat, TicketChat) and chat.ticket and chat.ticket.drafted:
            return Readiness("in Drafts")
        turns, found = self._assessed.get(row.id, (None, None))
        return found if turns is chat.turns else None

    @property
    def _on_desk(self) -> dict[str, LiveChat]:
        chats = self._desk.chats
        return {c.id: c for c in chats if c.waiting_since is not None or is_troubled(c)}

    def _row_of(self, name: str) -> WaitingRow | None:
        return WaitingRow.of_chat(chat) if (chat := self._on_desk.get(name)) else None

    def _follow(self, event: Event) -> None:
        if event is Signal.RELOADED:
            self._outdated = set(self._assessed)
        if event in (Signal.CHAT, Signal.WAITING) and not self._in_view:
            self._fetch_ahead()
        if event in (Signal.NAMES, Signal.TURNS, Signal.LOADED, Signal.RELOADED):
            self._assess_next()

    def _fetch_now(self, key: tuple[str, str]) -> None:
        self._wanted = ()  # the fetching ahead gives way, and starts again behind this one
        self.worker.submit(key, lambda: self._inbox.fetch(key))

    def _fetch_ahead(self) -> None:
        """Fetch the conversations that are in view, that come next, or that have a tab."""

        def fetch() -> None:
            for row in wanted:
                if self._wanted is wanted and row.id in self._inbox.unfetched:
                    with suppress(HelpdeskError):  # the inbox's own next round reports it
                        self._inbox.fetch(row.key)

        if not (unfetched := self._inbox.unfetched):
            return
        near = self._in_view or [row.id for row in self.following[:_AHEAD]]
        names = dict.fromkeys([*(chat.id for chat in self._desk.chats), *near])
        self._wanted = wanted = [unfetched[name] for name in names if name in unfetched]
        if wanted:
            self.worker.submit(object(), fetch)

    def _assess_next(self) -> None:
        """Work out one row's readiness, so that the chat in front never waits for more than one."""
        session, waiting = self._session, self._on_desk if self._in_view else {}
        due = (
            chat
            for chat in map(waiting.get, self._in_view)
            if chat
            if chat.id in self._outdated or self._assessed.get(chat.id, [()])[0] is not chat.turns
        )
        if not session.status or not (chat := next(due, None)) or chat is self._assessing:
            return
        self._assessing, turns, context = chat, chat.turns, context_of(chat)

        def assess(assistant: "Assistant") -> Readiness:
            with suppress(UserError):  # such as a message that is too long to be read
                answer = assistant.suggest(context(), one_offs=True)
                if answer.familiar and answer.suggestions:
                    first = answer.suggestions[0]
                    return Readiness("review" if needs_review(first) else "ready", first.cue)
            return Readiness("no answer")

        def note(found: Readiness) -> None:
            self._assessed = {name: one for name, one in self._assessed.items() if name in waiting}
            self._assessed[chat.id] = turns, found
            self._assessing = None if self._assessing is chat else self._assessing
            self._outdated.discard(chat.id)
            session.emit(Signal.WAITING)
            self._assess_next()

        session.assistant.ask("readiness", assess, session.on_ui_thread(note))
