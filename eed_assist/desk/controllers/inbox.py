"""The agent's open conversations as chats on the desk, and the channel that answers them."""

from collections.abc import Callable, Iterable
from contextlib import closing
from threading import Thread
from time import monotonic

from msgspec.structs import replace

from eed_assist.chat import Turn
from eed_assist.connectors.inbox import Inbox, InboxEvent, LinkStatus, TicketLeft, Unfetched
from eed_assist.connectors.protocol import LiveConnector
from eed_assist.connectors.sending.checks import arrival
from eed_assist.connectors.sending.outbox import Outbox
from eed_assist.connectors.tickets import Ticket
from eed_assist.desk.channels import Delivery, DeliveryState
from eed_assist.desk.events import Event, Notice, Signal
from eed_assist.desk.session import Session
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.state.waiting_rows import WaitingRow, is_troubled, urgency
from eed_assist.errors import UserError
from eed_assist.store import live
from eed_assist.store.database import connect
from eed_assist.store.live import Draft
from eed_assist.store.outbox import FolderRole, Outgoing
from eed_assist.store.ticket_links import SEPARATOR, chat_id, ticket_key

# A reply is held for this long before it is sent, so that the agent can take it back.
UNDO_SECONDS = 5.0


class InboxController:
    """The chat in front never changes by itself, unless it is blank."""

    def __init__(self, session: Session, connectors: Iterable[LiveConnector]) -> None:
        self._session, self._desk, self._inbox = session, session.desk, Inbox(connectors)
        self._outbox: Outbox | None = None
        self.connectors = self._inbox.connectors
        self.connected = bool(self.connectors)
        self.takes_front = True  # a waiting customer comes to the front, in place of a blank chat
        self.problems: dict[str, str] = {}  # why a connection, or some filing, has to wait
        self.unfetched: dict[str, WaitingRow] = {}  # by the id that each would have as a chat
        self._cancelled: set[str] = set()
        session.listeners.append(self._follow)

    def start(self) -> None:
        if self.connected:
            self._inbox.listeners.append(self._announce)
            report = self._session.on_ui_thread(self._reply_changed)
            self._outbox = Outbox(self._session.home, self._inbox, report)
            self._outbox.start()
            self._inbox.start()

    def close(self) -> None:
        """What is still held is sent."""
        if self._outbox:
            self._outbox.close()
        self._inbox.close()

    @property
    def chats(self) -> list[TicketChat]:
        return [chat for chat in self._desk.chats if isinstance(chat, TicketChat)]

    def open(self, key: tuple[str, str]) -> TicketChat:
        """A conversation's chat, which is put on the desk if need be. `fetch` fills it."""
        return self._find(key) or self._admit(key)

    def fetch(self, key: tuple[str, str]) -> None:
        """Read a conversation, and show it on the desk. Call it on a background thread."""
        self._inbox.read(*key, again=True)

    def file(self, ticket: Ticket, folder: FolderRole, text: str = "") -> None:
        """Record work for a mailbox, which is then tried until it is done."""
        assert self._outbox
        self._outbox.file(ticket, folder, text)

    def deliver(self, chat: LiveChat, text: str, report: Callable[[DeliveryState], object]) -> None:
        """Send a reply. `report` is not used, since the outbox reports each state itself."""
        assert isinstance(chat, TicketChat)
        self.submit(chat, text, note=False)

    def submit(self, chat: TicketChat, text: str, *, note: bool) -> None:
        try:
            if not (self._outbox and chat.ticket):
                raise UserError("The helpdesk has not answered yet, so nothing can be sent.")
            reply = self._outbox.submit(chat.addressed(), text, note=note, delay=UNDO_SECONDS)
        except Exception:  # nothing was recorded, so nothing will leave
            chat.return_to_composer(text, note=note)
            self._session.set_delivery(None)
            self._session.turns_changed()
            raise
        chat.outgoing[reply.id] = reply
        self._session.set_delivery(Delivery(chat, text, "held", note))

    def take_back(self, only: LiveChat | None = None) -> bool:
        """Cancel the last reply that is still held.

        Its chat comes to the front unless the agent is typing, or their next keys would land there.
        """
        held = [(r, c) for c in self.chats if only in (None, c) for r in c.replies("held")]
        if not (held and self._outbox):
            return False
        reply, chat = max(held, key=lambda each: each[0].time)
        stopped = replace(reply, state="stopped", detail="You took it back.")
        if not self._outbox.cancel(reply.id, keep_as=stopped if chat.draft.text else None):
            return False
        self._cancelled.add(reply.id)
        if not self._desk.chat.draft.text:
            self._desk.chat = chat
        if chat.draft.text:  # it waits until the composer is free
            chat.outgoing[reply.id] = stopped
        else:
            del chat.outgoing[reply.id]
            turn = None if reply.note else chat.withdraw(reply.text)
            if not turn or (turn.keys or 0) > 1:  # one key accepted it as it stood
                chat.restore(reply.text, turn, note=reply.note)
        self._desk.save(chat)
        self._session.set_delivery(None)
        self._session.turns_changed()
        whom = chat.addressee or "the customer"
        self._session.emit(Notice(f"Taken back: nothing was sent to {whom}."))
        return True

    def settle(self, chat: TicketChat, *, arrived: bool) -> None:
        """The agent has found out what became of the replies whose fate is unknown."""
        for reply in chat.replies("unknown"):
            if arrived:
                chat.outgoing[reply.id] = replace(reply, state="sent")
                if self._outbox:
                    Thread(target=self._outbox.confirm, args=[reply], daemon=True).start()
            else:
                self._reply_changed(replace(reply, state="failed", detail="It did not arrive."))
        self._session.set_delivery(None)
        self._show(chat)

    def _announce(self, event: InboxEvent) -> None:
        """Pass an event on with its stored turns.

        They are read here, so that no key press waits.
        """
        state = None
        if isinstance(event, Ticket):
            with closing(connect(self._session.home)) as db:
                state = live.load(db, live.live_key(chat_id(event.key)))
        self._session.on_ui_thread(self._inbox_changed)(event, state.turns if state else ())

    def _inbox_changed(self, event: InboxEvent, stored: tuple[Turn, ...]) -> None:
        if isinstance(event, LinkStatus):
            self.problems[event.connection] = event.problem
            self._first_listing(event)
            self._session.emit(Signal.STATUS)
        elif isinstance(event, Unfetched):
            self._note_unfetched(event)
        elif isinstance(event, TicketLeft):
            if chat := self._find(event.key):
                chat.leave()
                self._show(chat)
        else:
            chat = self.open(event.key)
            self.unfetched.pop(chat.id, None)
            chat.update(event, stored or self._inherit(chat, event))
            for reply in chat.replies("sent"):
                if arrival(reply, event):
                    del chat.outgoing[reply.id]
            if chat.touched:
                self._desk.save(chat)
            self._show(chat)

    def _note_unfetched(self, event: Unfetched) -> None:
        name = event.connection
        kept = (row for row in self.unfetched.values() if row.key[0] != name)
        new = (WaitingRow.of_preview((name, each), seen) for each, seen in event.previews.items())
        self.unfetched = {row.id: row for row in (*kept, *new)}
        self._session.emit(Signal.WAITING)

    def _inherit(self, chat: TicketChat, ticket: Ticket) -> tuple[Turn, ...]:
        """Take over the draft of the tab that has the ticket's former id, and return its turns."""
        for old in self.chats if ticket.former_ids and not chat.touched else ():
            if ticket.was_named(ticket_key(old.id), [turn.id for turn in old.turns if turn.id]):
                chat.turns, chat.draft, chat.touched = old.turns, old.draft, old.touched
                self._desk.save(chat)
                old.turns, old.draft = (), Draft()
                self._desk.chat = chat if self._desk.chat is old else self._desk.chat
                self._desk.retire(old)
                self._session.emit(Signal.CHAT)
                return chat.turns
        return ()

    def _first_listing(self, status: LinkStatus) -> None:
        """Mark the chats from the last run that the helpdesk no longer lists."""
        for chat in self.chats if not status.problem else ():
            is_listed = chat.ticket or chat.id in self.unfetched
            if not is_listed and chat.id.startswith(status.connection + SEPARATOR):
                chat.left = True
        self._show(None)

    def _filing_tried(self, work: Outgoing) -> None:
        if work.detail:
            self.problems[work.id] = f"Not yet done in the mailbox: {work.detail}"
        else:
            self.problems.pop(work.id, None)
            self._inbox.wake(work.connection)  # a mailbox pushes only what changes in INBOX
        self._session.emit(Signal.STATUS)

    def _reply_changed(self, reply: Outgoing) -> None:
        if reply.state == "filing":
            return self._filing_tried(reply)
        if reply.id in self._cancelled:
            return
        chat, session = self._find(reply.key), self._session
        if reply.state in ("held", "sending", "sent") and not (chat and reply.id in chat.outgoing):
            return  # its tab was closed, and nothing needs the agent
        chat = chat or self._admit(reply.key)
        for other in (each for each in self.chats if each is not chat):
            other.outgoing.pop(reply.id, None)  # its conversation has a new id
        text = reply.text or chat.outgoing.get(reply.id, reply).text
        chat.outgoing[reply.id] = reply = replace(reply, text=text)
        if reply.state == "sent" and chat.ticket and arrival(reply, chat.ticket):
            del chat.outgoing[reply.id]
        last = session.delivery
        if chat.troubled or (last and (last.chat, last.text) == (chat, text)):
            session.set_delivery(Delivery(chat, text, reply.state, reply.note))
        self._show(chat)

    def _return_unsent(self) -> None:
        """Put a reply that was not sent back into the composer, once that is empty.

        Otherwise a note could be joined to a reply.
        """
        chat = self._desk.chat
        if not isinstance(chat, TicketChat) or chat.draft.text:
            return
        if reply := next(iter(chat.replies("failed", "stopped")), None):
            del chat.outgoing[reply.id]
            chat.return_to_composer(reply.text, note=reply.note)
            chat.reminder, chat.changed_at = f"Not sent. {reply.detail}", monotonic()
            self._session.turns_changed()
            self._dismiss(reply)

    def _dismiss(self, reply: Outgoing) -> None:
        """Remove a reply from the outbox, once the draft that now holds its text has been saved."""
        if outbox := self._outbox:
            self._session.writer.worker.submit(object(), lambda: outbox.dismiss(reply.id))

    def _follow(self, event: Event) -> None:
        if event in (Signal.CHAT, Signal.TURNS, Signal.DRAFT) and is_troubled(self._desk.chat):
            self._session.on_ui_thread(self._return_unsent)()
        if event is Signal.CHAT:
            self._tidy()

    def _find(self, key: tuple[str, str]) -> TicketChat | None:
        return next((chat for chat in self.chats if chat.id == chat_id(key)), None)

    def _admit(self, key: tuple[str, str]) -> TicketChat:
        chat = TicketChat(chat_id(key), copying=self._session.settings.copy_only)
        self._desk.admit(chat)
        return chat

    def _tidy(self) -> None:
        for chat in self.chats:
            busy = chat.draft.text or chat.troubled or chat.replies("held", "sending")
            if chat.left and not busy and chat is not self._desk.chat:
                self._desk.retire(chat)
        self._desk.chats.sort(key=lambda c: (1, urgency(c)) if isinstance(c, TicketChat) else (0,))

    def _show(self, changed: TicketChat | None) -> None:
        self._tidy()
        front = self._desk.chat
        # No ticket comes to the front until its connection's first listing is complete. Otherwise
        # the first to be fetched would come there, and not the one that has waited longest.
        listed = changed is None or changed.id.partition(SEPARATOR)[0] in self.problems
        waiting = [c for c in self.chats if c.waiting_since is not None or c.troubled]
        if front.blank and self.takes_front and listed and waiting:
            self._desk.chat, waiting[0].changed_at = waiting[0], monotonic()
            self._desk.retire(front)
            self._session.emit(Signal.CHAT)
        else:
            self._session.emit(Signal.TURNS if changed is front else Signal.NAMES)
