"""Sending replies: each is recorded first, tried once, and never dropped in silence."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from msgspec.structs import replace

from eed_assist.chat import digest
from eed_assist.connectors.inbox import Inbox, InboxEvent
from eed_assist.connectors.protocol import HelpdeskError, Overtaken, Unanswered
from eed_assist.connectors.sending.checks import arrival, cause, reason_to_stop, words_digest
from eed_assist.connectors.sending.filing_queue import FilingQueue
from eed_assist.connectors.tickets import Ticket
from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.store.outbox import FolderRole, Outgoing, SendState, discard, record, recorded

# A sent reply's record is kept for a day, since a helpdesk may report a failed delivery late.
_KEEP_SENT_SECONDS = 24 * 3600
_TICKET_LOCKS = 64  # Tickets share this many lock files, so that the files do not pile up.


@dataclass
class _Hold:
    key: tuple[str, str]
    # This is set to end the time in which the reply can be taken back.
    over: threading.Event = field(default_factory=threading.Event)
    done: threading.Event = field(default_factory=threading.Event)
    cancelled: bool = False
    started: bool = False
    failed: bool = False


class Outbox:
    """One for each running app. `report` gets each change of a reply's state, from any thread.

    A reply that is `failed`, `stopped` or `unknown` is reported again at each start, until it is
    dismissed. One that is `unknown` turns `sent` if it shows up, and blocks its conversation
    until then. One that is `sent` turns `failed` if the helpdesk could not deliver it.

    A mail that has left is filed in its mailbox. That is tried until it is done, by a later run of
    the app if need be. So are the drafts and moves that `file` takes.
    """

    def __init__(
        self,
        home: Home,
        inbox: Inbox,
        report: Callable[[Outgoing], object],
        wait: Callable[[threading.Event, float], object] = threading.Event.wait,
    ) -> None:
        """`wait` is the clock for held replies. It returns at an event, or after some seconds."""
        self._home, self._inbox, self._report, self._wait = home, inbox, report, wait
        self._window = secrets.token_hex(8)
        self._alive = self._file_lock(f"window-{self._window}")
        self._lock = threading.RLock()
        self._holds: dict[str, _Hold] = {}
        self._filing = FilingQueue(home, inbox.connectors, self._lock, report)

    def start(self) -> None:
        """Take over what an app that was closed or killed has left."""
        self._alive.acquire()
        self._inbox.listeners.append(self._settle)
        old = time.time() - _KEEP_SENT_SECONDS
        with suppress(UserError):  # on a full disk, the next start tidies up
            discard(self._home, lambda r: r.state == "sent" and not r.envelope and r.time < old)
        for reply in self._adopt():
            if reply.state == "unknown":
                threading.Thread(target=self._look, args=[reply], daemon=True).start()

    def close(self, seconds: float = 10) -> None:
        """Send what is still held. Call it before the inbox is closed."""
        for hold in list(self._holds.values()):
            hold.over.set()
        self._filing.close()
        # Otherwise this window stays responsible for its replies until its process ends.
        if self.wait(seconds):
            self._alive.release()
            Path(self._alive.lock_file).unlink(missing_ok=True)

    def wait(self, seconds: float) -> bool:
        end = time.monotonic() + seconds
        ends = [*(hold.done for hold in list(self._holds.values())), *self._filing.first_tries]
        return all(each.wait(end - time.monotonic()) for each in ends)

    def submit(
        self, ticket: Ticket, text: str, *, note: bool = False, delay: float = 0
    ) -> Outgoing:
        """Record a reply to the ticket as the agent saw it, and send it after `delay` seconds.

        A mail is copied to those in the ticket's envelope, where the agent may have added some.
        """
        if reason := ticket.cannot_note if note else ticket.cannot_reply:
            raise HelpdeskError(reason)
        reply = Outgoing(
            secrets.token_hex(16),
            *ticket.key,
            text,
            note,
            seen=frozenset(entry.id for entry in ticket.entries),
            wording=words_digest(text),
            window=self._window,
            recipients=ticket.recipients,
            envelope=ticket.envelope,
            mails=ticket.inbox_mails,
        )
        with self._lock:
            reply = self._set(reply, "held")
            earlier = [hold for hold in self._holds.values() if hold.key == reply.key]
            self._holds[reply.id] = _Hold(reply.key)
        threading.Thread(target=self._run, args=[reply, delay, earlier], daemon=True).start()
        return reply

    def file(self, ticket: Ticket, folder: FolderRole, text: str = "") -> None:
        """Put a reply into a mailbox's drafts, or move the ticket's mails to another folder."""
        is_draft = folder == "drafts"
        work = Outgoing(
            secrets.token_hex(16) if is_draft else f"move-{digest(*ticket.key):x}",
            *ticket.key,
            text,
            state="filing",
            window=self._window,
            time=time.time(),
            envelope=ticket.envelope if is_draft else None,
            folder=folder,
            mails=ticket.inbox_mails,
        )
        with self._lock:
            record(self._home, work)
        self._filing.start(work)

    def cancel(self, reply_id: str, keep_as: Outgoing | None = None) -> bool:
        """Take back a reply. False if it is too late. `keep_as` stays until it is dismissed."""
        with self._lock:
            hold = self._holds.get(reply_id)
            if not hold or hold.started:
                return False
            hold.cancelled = True
            hold.over.set()
            with suppress(UserError):  # on a full disk, the next start shows it as not sent
                if keep_as:
                    record(self._home, keep_as)
                else:
                    discard(self._home, lambda reply: reply.id == reply_id)
            return True

    def dismiss(self, reply_id: str) -> None:
        """The agent has dealt with a reply that is failed, stopped or unknown."""
        over = ("failed", "stopped", "unknown")
        with self._lock:
            discard(self._home, lambda reply: reply.id == reply_id and reply.state in over)

    def confirm(self, reply: Outgoing) -> None:
        """The agent has found that a reply whose fate was unknown has arrived."""
        if reply.envelope:
            self._arrived(reply)
        else:
            with suppress(UserError):
                self.dismiss(reply.id)
        self._look(reply)

    def _run(self, reply: Outgoing, delay: float, earlier: list[_Hold]) -> None:
        hold = self._holds[reply.id]
        self._wait(hold.over, delay)
        for each in earlier:
            each.done.wait()
        try:
            # Two windows take turns, so the second sees what the first has sent.
            with self._file_lock(f"ticket-{digest(*reply.key) % _TICKET_LOCKS}"):
                if not hold.cancelled:
                    self._deliver(reply, hold, any(each.failed for each in earlier))
        except Exception as error:  # such as a full disk; its message may quote a customer
            state: SendState = "unknown" if hold.started else "failed"
            reply, hold.failed = replace(reply, state=state, detail=cause(error)), True
            self._report(reply)
            with suppress(Exception):
                record(self._home, reply)
        finally:
            with self._lock:
                del self._holds[reply.id]
            hold.done.set()

    def _deliver(self, reply: Outgoing, hold: _Hold, after_failure: bool) -> None:
        self._adopt()
        state: SendState = "failed"
        try:
            ticket = self._inbox.read(*reply.key)
            reason = "" if ticket else "The conversation is no longer in the helpdesk."
        except HelpdeskError as error:
            ticket, reason = None, str(error)
        if ticket and not (reason := ticket.cannot_note if reply.note else ticket.cannot_reply):
            self._settle(ticket)
            others = [r for r in recorded(self._home) if r.key == reply.key and r.id != reply.id]
            state, reason = "stopped", reason_to_stop(reply, ticket, others, time.time())
            reason = reason or "The reply before it was not sent." * after_failure
        with self._lock:
            if hold.cancelled:
                return
            hold.started = True
            if reason or not ticket:
                hold.failed = True
                self._set(reply, state, reason)
                return
            seen = frozenset(entry.id for entry in ticket.entries)
            reply = self._set(reply, "sending", seen=seen)
        reply = self._send(reply, ticket)
        hold.failed = reply.state in ("failed", "stopped")
        self._look(reply)

    def _send(self, reply: Outgoing, ticket: Ticket) -> Outgoing:
        try:
            message_id = self._inbox.connectors[reply.connection].send(ticket, reply)
        except Overtaken as error:
            return self._set(reply, "stopped", str(error))
        except Unanswered as error:
            return self._set(reply, "unknown", f"{error} {self._doubt(reply)}")
        except HelpdeskError as error:
            return self._set(reply, "failed", str(error))
        except Exception as error:
            return self._set(reply, "unknown", f"{cause(error)} {self._doubt(reply)}")
        return self._arrived(replace(reply, message_id=message_id))

    def _arrived(self, reply: Outgoing) -> Outgoing:
        reply = replace(reply, state="sent", detail="", time=time.time())
        with self._lock:
            with suppress(UserError):  # it has left, even if a full disk cannot record that
                record(self._home, reply)
            self._report(reply)
        if not self._filing.try_once(reply):
            self._filing.start(reply)
        return reply

    def _doubt(self, reply: Outgoing) -> str:
        where = self._inbox.connectors[reply.connection].where_to_look
        return f"It may or may not have arrived. {where} before you send it again."

    def _look(self, reply: Outgoing) -> None:
        # If this look fails, the inbox's next one settles it.
        with suppress(Exception):
            self._settle(self._inbox.read(*reply.key))

    def _settle(self, event: InboxEvent | None) -> None:
        """Learn from a conversation what became of the replies to it."""
        if not isinstance(event, Ticket):
            return
        with self._lock:
            for reply in recorded(self._home):
                if reply.window != self._window:
                    continue
                if event.was_named(reply.key, reply.seen):
                    reply = self._renamed(reply, event)
                if reply.key != event.key:
                    continue
                if reply.state in ("unknown", "sent") and (entry := arrival(reply, event)):
                    if entry.error:
                        self._set(reply, "failed", entry.error, text=reply.text or entry.text)
                    elif reply.state == "unknown":
                        self._filing.start(self._set(reply, "sent", message_id=entry.id))

    def _renamed(self, reply: Outgoing, ticket: Ticket) -> Outgoing:
        """Move a reply to its conversation's new id, so that it still blocks a second one."""
        reply = replace(reply, ticket=ticket.id)
        if reply.state == "unknown" and reply.seen >= {entry.id for entry in ticket.entries}:
            # Release 0.2 kept no envelope, and without one a confirmed mail cannot be filed.
            reply = replace(reply, envelope=reply.envelope or ticket.envelope)
        record(self._home, reply)
        self._report(reply)
        return reply

    def _adopt(self) -> list[Outgoing]:
        """Take over the replies of ended windows, and return those that need the agent."""
        adopted = []
        with self._lock, self._file_lock("adopting"):
            ended = {reply.window for reply in recorded(self._home)} - {self._window}
            ended = set(filter(self._has_ended, ended))
            # Read again: a window may have recorded more just before it ended.
            for reply in recorded(self._home) if ended else ():
                if reply.window not in ended or reply.connection not in self._inbox.connectors:
                    continue
                state, detail = reply.state, reply.detail
                if state == "held":
                    state, detail = "failed", "The app was closed before it was sent."
                elif state == "sending":
                    state = "unknown"
                    detail = f"The app was closed while sending. {self._doubt(reply)}"
                reply = replace(reply, window=self._window, state=state, detail=detail)
                record(self._home, reply)
                if state in ("sent", "filing"):
                    self._filing.start(reply)
                else:
                    self._report(reply)
                    adopted.append(reply)
        return adopted

    def _has_ended(self, window: str) -> bool:
        try:
            (lock := self._file_lock(f"window-{window}")).acquire(blocking=False)
        except Timeout:
            return False
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
        return True

    def _set(self, reply: Outgoing, state: SendState, detail: str = "", **more: Any) -> Outgoing:
        with self._lock:
            reply = replace(reply, state=state, detail=detail, time=time.time(), **more)
            record(self._home, reply)
            self._report(reply)
        return reply

    def _file_lock(self, name: str) -> FileLock:
        return FileLock(self._home.folder(self._home.outbox) / f"{name}.lock", thread_local=False)
