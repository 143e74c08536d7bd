"""The connector: every thread for the lead, and those that wait for an answer for the agent."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from datetime import date, timedelta
from typing import Any

import msgspec
from imapclient import ANSWERED, SEEN, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError
from msgspec.structs import replace

from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.entries import EntryDetails, LiveContext, entries_of
from eed_assist.connectors.mailbox import smtp
from eed_assist.connectors.mailbox.imap import (
    INBOX,
    ImapSession,
    archive_folder,
    history_folders,
    sent_folder,
)
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.mailbox.reading import (
    as_thread,
    attachment_names,
    bounced_id,
    downloaded,
    is_delivery_report,
    parsed,
)
from eed_assist.connectors.mailbox.threads import FolderScan, MailPlace, scan, thread_stamp, threads
from eed_assist.connectors.protocol import HelpdeskError, Listed, Pause
from eed_assist.connectors.tickets import Ticket, TicketEntry
from eed_assist.importers.formats.mail import READER, mail_ids
from eed_assist.importers.mail.participants import NO_REPLY
from eed_assist.importers.reading import Conversation, ParseContext
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

INBOX_DAYS = 60
_SYNCED_BYTES, _SHOWN_BYTES = 500_000, 5_000_000  # of each mail
_BOUNCED = "The mail came back: it could not be delivered."
_ANSWERED_ELSEWHERE = "This mail is marked as answered, but the answer is not in the mailbox."


class Mailbox:
    poll_seconds = 30.0  # new mail is pushed; this finds what colleagues have sent
    where_to_look = "Sent cannot show it, so look in the mail server's log or ask the customer"

    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.connection, self.name = connection, connection.name
        self.source, self.cursor = READER.name, ""
        self.pause: Pause | None = None
        self._login = MailLogin(connection, vault)
        self.sign_in = self._login.sign_in
        self._imap = ImapSession(connection.url, self._login)
        self._lock = threading.RLock()
        self._sent: str | None = None
        self._archive: str | None = None
        self._recent: dict[str, FolderScan] = {}
        self._scanned: list[tuple[int, int, int]] = []
        self._threads: dict[str, list[MailPlace]] = {}
        self._answered: set[int] = set()  # UIDs in the inbox
        self._heads: dict[int, Conversation | None] = {}  # each recent mail, without its text
        self._waiting: dict[str, str | None] = {}  # by stamp: the id of the customer's last mail
        # The mail that a reply answers, and its References; by ticket and version.
        self._answering: dict[tuple[str, str], tuple[int, list[str]]] = {}
        self._mine: set[str] = set()  # the ids of the mails sent here; the address is shared

    def identify(self) -> Connection:
        self._imap.run(lambda client: client.select_folder(INBOX, readonly=True))
        if self.connection.smtp:
            smtp.check(self.connection.smtp, self._login)
        return self.connection

    def changes(self) -> Iterator[Listed]:
        known = msgspec.json.decode(self.cursor or "{}", type=dict[str, FolderScan])

        def scan_all(client: IMAPClient) -> dict[str, FolderScan]:
            self._sent = sent_folder(client)
            scans = {}
            for name in history_folders(client):
                try:
                    scans[name] = scan(client, name, known.get(name), [])
                except IMAPClientAbortError:
                    raise
                except IMAPClientError:  # a folder that is listed, but closed to this user
                    if name in known or name == INBOX:
                        raise
            return scans

        found = threads(folders := self._imap.run(scan_all))
        yield from (Listed(gone, "", deleted=True) for gone in threads(known).keys() - found.keys())
        self._threads = found
        yield from (Listed(each, thread_stamp(places)) for each, places in found.items())
        self.cursor = msgspec.json.encode(folders).decode()

    def conversation(self, listed: Listed, context: ParseContext) -> Conversation | None:
        if not (places := self._threads.get(listed.id)):
            return None
        data = self._imap.run(lambda client: downloaded(client, places, _SYNCED_BYTES))
        mails = {own: parsed(each, context) for own, each in data.items()}
        return replace(self._thread(places, mails), in_order=False)

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        return iter(())

    def articles(self) -> Iterator[dict[str, Any]]:
        return iter(())

    def _thread(
        self, places: list[MailPlace], mails: dict[int, Conversation | None]
    ) -> Conversation:
        """Whoever wrote a mail in Sent is an agent, whichever address they used."""
        sent = {place.links.own for place in places if place.folder == self._sent}
        ordered = []
        for own in dict.fromkeys(place.links.own for place in places):
            if mail := mails.get(own):
                messages = list(map(copy, mail.messages))
                for message in messages:
                    if own in sent and message.role == "speaker" and not message.reply_to:
                        message.role = "agent"
                ordered.append(replace(mail, messages=messages))
        return as_thread(ordered)

    def watch(self, changed: Callable[[], object]) -> None:
        self._imap.watch(changed)

    def _scan_recent(self, client: IMAPClient) -> None:
        def note(place: MailPlace, headers: bytes) -> None:
            self._heads[place.links.own] = parsed(headers.rstrip() + b"\r\n\r\n-", LiveContext())

        since = ["SINCE", date.today() - timedelta(days=INBOX_DAYS)]
        self._sent = self._sent or sent_folder(client)
        if not self._recent:
            self._archive = archive_folder(client)
        for folder in filter(None, (self._archive, self._sent, INBOX)):
            self._recent[folder] = scan(client, folder, self._recent.get(folder), since, note)
        self._answered = set(client.search(["ANSWERED", *since]))
        self._threads = threads(self._recent)

    def _scan_if_changed(self, client: IMAPClient) -> None:
        """A full inbox is read ticket by ticket, and must not be searched anew for each."""
        folders = (client.select_folder(name, readonly=True) for name in self._recent)
        state = [(f[b"UIDVALIDITY"], f.get(b"UIDNEXT"), f[b"EXISTS"]) for f in folders]
        if not (state and self._sent in self._recent and state == self._scanned):
            self._scan_recent(client)
            self._scanned = state

    def open_tickets(self) -> dict[str, str]:
        with self._lock:
            self._imap.run(self._scan_recent)
            found, known, self._waiting = {}, self._waiting, {}
            for thread_id, places in self._threads.items():
                unanswered = {
                    mail.id
                    for place in places
                    if place.folder == INBOX and place.uid not in self._answered
                    if (mail := self._heads.get(place.links.own))
                }
                if unanswered:
                    stamp = thread_stamp(places)
                    last = known[stamp] if stamp in known else self._customers_last(places)
                    self._waiting[stamp] = last
                    if last in unanswered:
                        found[thread_id] = stamp
            return found

    def _customers_last(self, places: list[MailPlace]) -> str | None:
        """The id of the mail that waits. A report that a reply has bounced waits too."""
        if (last := self._heads.get(places[-1].links.own)) and is_delivery_report(last):
            return last.id if len(places) > 1 else None
        entries = entries_of(self._thread(places, self._heads), {}, self.connection.staff)
        said = Ticket(self.name, "", entries).said
        return said[-1].id if said and said[-1].kind == "customer" else None

    def ticket(self, ticket_id: str) -> Ticket | None:
        with self._lock:
            self._imap.run(self._scan_if_changed)
            if not (places := self._threads.get(ticket_id)):
                return None
            data = self._imap.run(lambda client: downloaded(client, places, _SHOWN_BYTES))
            flagged = self._imap.run(lambda client: _marked_answered(client, places))
        mails = {own: parsed(each, LiveContext()) for own, each in data.items()}
        owns = {mail.id: own for own, mail in mails.items() if mail}
        bounced = {bounced_id(data[own]) for own, mail in mails.items() if is_delivery_report(mail)}
        details = {
            name: EntryDetails(
                name in self._mine, attachment_names(data[own]), _BOUNCED * (name in bounced)
            )
            for name, own in owns.items()
        }
        thread = self._thread(places, mails)
        ticket = Ticket(self.name, ticket_id, entries_of(thread, details, self.connection.staff))
        last = next((m for m in reversed(thread.messages) if m.role == "customer"), None)
        if not last:
            return replace(ticket, cannot_reply="No customer has written in this thread.")
        last_id, earlier = mail_ids(data[own := owns[last.id or ""]])
        address = (last.reply_to[1] if last.reply_to else last.handle) or ""
        self._answering[ticket_id, last.id or ""] = own, [*dict.fromkeys(earlier), last_id]
        entries = ticket.entries
        latest = next(entry for entry in reversed(entries) if entry.kind != "bot")
        if own in flagged and latest.id == last.id:  # a colleague files their mail elsewhere
            entries += (TicketEntry(f"answered-{last.id}", "note", _ANSWERED_ELSEWHERE),)
        return replace(
            ticket,
            entries=entries,
            subject=thread.subject,
            customer=last.author or "",
            address=address,
            cannot_reply=self._obstacle(address),
            cannot_note="A mailbox has no notes.",
            version=last.id or "",
        )

    def _obstacle(self, address: str) -> str:
        if not self.connection.smtp:
            return "This mailbox was connected without --smtp, so replies are copied."
        if not smtp.ADDRESS.fullmatch(address) or NO_REPLY.match(address):
            return "The mail gives no address that takes a reply, so replies are copied."
        return ""

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        smtp.submit(self.connection.smtp, self._login, ticket.address, self._mail(ticket, reply))
        self.note_arrival(ticket, reply)
        return self._mail_id(reply)

    def note_arrival(self, ticket: Ticket, reply: Outgoing) -> None:
        """Mark the customer's mail and file the reply. It has gone, even if neither can be done."""
        if ticket.version not in reply.seen:  # filed now, it would seem to answer a later mail
            return
        mail_id, mail = self._mail_id(reply), self._mail(ticket, reply)
        answered = self._answering[ticket.id, ticket.version][0]
        with self._lock:
            self._mine.add(mail_id)
            with suppress(HelpdeskError):
                self._imap.run(lambda client: self._file(client, mail_id, mail))
            with suppress(HelpdeskError):  # a full mailbox takes no copy, but still takes a flag
                self._imap.run(lambda client: self._mark(client, answered))

    def _mail_id(self, reply: Outgoing) -> str:
        return f"{reply.id}@{self.connection.user.rpartition('@')[2]}"

    def _mail(self, ticket: Ticket, reply: Outgoing) -> bytes:
        sender, earlier = self.connection.user, self._answering[ticket.id, ticket.version][1]
        return smtp.composed(
            sender, ticket.address, ticket.subject, reply.text, self._mail_id(reply), earlier
        )

    def _file(self, client: IMAPClient, mail_id: str, mail: bytes) -> None:
        if not self._sent:
            client.create_folder("Sent")
            self._sent = "Sent"
        client.select_folder(self._sent, readonly=True)
        if not client.search(["HEADER", "Message-ID", mail_id]):  # some servers file their own
            client.append(self._sent, mail, [SEEN])

    def _mark(self, client: IMAPClient, answered: int) -> None:
        if uids := [uid for uid, it in self._recent[INBOX].mails.items() if it.own == answered]:
            client.select_folder(INBOX)
            client.add_flags(uids, [ANSWERED])

    def close(self) -> None:
        self._imap.close()


def _marked_answered(client: IMAPClient, places: list[MailPlace]) -> set[int]:
    """Asked anew each time, since a flag changes nothing that a scan looks at."""
    owns = {place.uid: place.links.own for place in places if place.folder == INBOX}
    client.select_folder(INBOX, readonly=True)
    flags = client.get_flags(list(owns))
    return {own for uid, own in owns.items() if ANSWERED in flags.get(uid, ())}
