"""A helpdesk inside the process, whose invented customers write back."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NamedTuple

from msgspec.structs import replace

from eed_assist.connectors.tickets import EntryKind, SetAside, Ticket, TicketEntry
from eed_assist.demo.orders import address_of
from eed_assist.demo.sample import AGENT, MAILS, ORDER_QUESTION
from eed_assist.store.outbox import Outgoing


class InventedCustomer(NamedTuple):
    name: str
    says: tuple[str, ...]  # the first message, and one more after each reply
    note: str = ""  # from a colleague
    attachment: str = ""
    subject: str = ""


def _by_mail(name: str, subject: str) -> InventedCustomer:
    return InventedCustomer(name, (MAILS[subject],), subject=subject)


CUSTOMERS = (
    InventedCustomer(
        "Noemi Varga",
        (
            "Hi, my tent still hasn't arrived and I leave on Friday.",
            "It's order FH-482913.",
            "Okay, thanks for checking!",
        ),
    ),
    InventedCustomer(
        "Tobias Lindqvist",
        ("Just opened my parcel and the backpack is ripped.", "FH-730164", "Great, thank you."),
        note="Second damaged backpack from this batch. Please tell the warehouse.",
        attachment="backpack.jpg",
    ),
    InventedCustomer("Priya Raman", ("Do you ship to Portugal?", "Good to know, that's all.")),
    _by_mail("Solveig Holm", "Old boots"),
    _by_mail("Desmond Pike", "Work experience"),
    InventedCustomer("Ivo Brandt", (f"Hello,\n\n{ORDER_QUESTION}\n\nIvo",), subject="My order"),
    InventedCustomer("Lena Ferro", (f"Hi,\n\n{ORDER_QUESTION}\n\nLena",), subject="Waiting"),
    InventedCustomer(
        "Callum Reid",
        ("hey i think you charged my card twice??", "order is FH-215508", "ok cheers"),
    ),
    InventedCustomer(
        "Amara Okafor",
        (
            "The fleece I got is too small, can I exchange it for a bigger size?",
            "The order number is FH-660241, and I'd need a large.",
            "Lovely, thanks a lot.",
        ),
    ),
    InventedCustomer(
        "Jonas Weber",
        ("cant log in to my acount, it says the password is wrong", "that worked, thanks"),
    ),
    _by_mail("Kofi Mensah", "Lost its puff"),
    _by_mail("Marguerite Roy", "Present for my niece"),
    InventedCustomer(
        "Mei Tanaka",
        ("There are mold spots on my tent, how do I get rid of them?", "I'll try that. Thanks!"),
        attachment="tent-floor.jpg",
    ),
    InventedCustomer(
        "Diego Fuentes",
        (
            "Could you please cancel my order? I picked the wrong stove.",
            "Sure, FH-904377.",
            "No, that's everything.",
        ),
    ),
    InventedCustomer(
        "Hannah Brook", ("How long would delivery take if I ordered tonight?", "Perfect, thanks.")
    ),
    InventedCustomer(
        "Olek Nowak",
        ("Can my parrot come along on your guided glacier tour?", "He will be told. Goodbye!"),
    ),
)


class DemoHelpdesk:
    """Keeps `at_once` conversations open. One is solved when its last message is answered."""

    name = "demo"
    poll_seconds = 60.0
    where_to_look = "Look in the helpdesk"
    set_aside: Sequence[SetAside] = ()

    def __init__(
        self, customers: Sequence[InventedCustomer] = CUSTOMERS, at_once: int = 3, pause: float = 4
    ) -> None:
        self.tickets: dict[str, Ticket] = {}
        self._queue, self._pause = deque(customers), pause
        self._to_say: dict[str, deque[str]] = {}  # for each open conversation
        self._timers: dict[str, threading.Timer] = {}
        self._ids, self._lock = count(1), threading.RLock()
        self._changed: Callable[[], object] = lambda: None
        for minutes in range(at_once, 0, -1):
            self._admit(timedelta(minutes=minutes))

    def open_tickets(self) -> dict[str, str]:
        with self._lock:
            return {each: self.tickets[each].entries[-1].id for each in self._to_say}

    def ticket(self, ticket_id: str) -> Ticket | None:
        return self.tickets.get(ticket_id)

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        with self._lock:
            kind: EntryKind = "note" if reply.note else "agent"
            entry_id = self.write(ticket.id, kind, reply.text, AGENT, mine=True)
            if not reply.note and ticket.id in self._to_say and ticket.id not in self._timers:
                timer = threading.Timer(self._pause, self._write_back, [ticket.id])
                timer.daemon, self._timers[ticket.id] = True, timer
                timer.start()
            return entry_id

    def file_reply(self, reply: Outgoing) -> None:
        """It shows what has arrived by itself."""

    def watch(self, changed: Callable[[], object]) -> None:
        self._changed = changed

    def close(self) -> None:
        with self._lock:
            for timer in self._timers.values():
                timer.cancel()

    def write(
        self,
        ticket_id: str,
        kind: EntryKind,
        text: str,
        author: str,
        ago: timedelta = timedelta(),
        **more: Any,
    ) -> str:
        with self._lock:
            ticket, time = self.tickets[ticket_id], (datetime.now(UTC) - ago).isoformat()
            entry = TicketEntry(f"m{next(self._ids)}", kind, text, time, author, **more)
            self.tickets[ticket_id] = replace(ticket, entries=(*ticket.entries, entry))
        self._changed()
        return entry.id

    def _admit(self, ago: timedelta = timedelta()) -> None:
        if not self._queue:
            return
        name, says, note, attachment, subject = self._queue.popleft()
        ticket_id = str(1001 + len(self.tickets))
        address = address_of(name)
        self.tickets[ticket_id] = Ticket(self.name, ticket_id, (), subject, name, address)
        self._to_say[ticket_id] = deque(says[1:])
        files = (attachment,) if attachment else ()
        self.write(ticket_id, "customer", says[0], name, ago, attachments=files)
        if note:
            self.write(ticket_id, "note", note, "Sam", ago)

    def _write_back(self, ticket_id: str) -> None:
        with self._lock:
            del self._timers[ticket_id]
            if to_say := self._to_say[ticket_id]:
                self.write(
                    ticket_id, "customer", to_say.popleft(), self.tickets[ticket_id].customer
                )
            else:
                del self._to_say[ticket_id]
                self._admit()
        self._changed()
