"""The connector: every thread for the lead, and those that wait for an answer for the agent."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from imapclient import ANSWERED, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError

from eed_assist.chat import Turn, digest
from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.entries import short_line
from eed_assist.connectors.mailbox import smtp
from eed_assist.connectors.mailbox.filing import MailFiler
from eed_assist.connectors.mailbox.folders import INBOX, ROLES, Folders, find_folders
from eed_assist.connectors.mailbox.imap import ImapSession
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.mailbox.reading import SHOWN_BYTES, attachments, first_subject
from eed_assist.connectors.mailbox.recent import RecentMail
from eed_assist.connectors.mailbox.threads import (
    FolderScan,
    MailThread,
    ScannedMail,
    downloaded,
    scan,
    thread_messages,
    threads,
)
from eed_assist.connectors.mailbox.ticket_builder import CLAIMED, TicketBuilder
from eed_assist.connectors.protocol import (
    HelpdeskError,
    Listed,
    NotFound,
    Overtaken,
    Pause,
    Unanswered,
)
from eed_assist.connectors.tickets import Attachment, SetAside, Ticket, TicketPreview
from eed_assist.importers.assembling import ordered
from eed_assist.importers.formats.mail import READER
from eed_assist.importers.mail.conversations import conversation_id, links_of, parents_first
from eed_assist.importers.reading import Conversation, ParseContext
from eed_assist.importers.roles import Agents
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import Outgoing

# A sync downloads this much of each mail. The text comes before the attachments.
_SYNCED_BYTES = 500_000
# This is more than any provider allows a mail, so it downloads one whole.
_WHOLE_BYTES = 200_000_000


class Mailbox:
    poll_seconds = 30.0  # new mail is pushed; this finds what colleagues have sent
    where_to_look = "Sent cannot show it, so look in the mail server's log or ask the customer"
    announces_deletions = False

    def __init__(self, connection: Connection, vault: Vault) -> None:
        self.connection, self.name = connection, connection.name
        self.source, self.cursor = READER.name, ""
        self.pause: Pause | None = None
        self.remarks: list[str] = []
        self.set_aside: Sequence[SetAside] = ()
        self.previews: Mapping[str, TicketPreview] = {}
        self._login = MailLogin(connection, vault)
        self.sign_in = self._login.sign_in
        self._imap = ImapSession(connection.url, self._login)
        self._agents, self._lock = Agents(connection.staff), threading.RLock()
        self._folders = Folders({}, [])
        self._history: dict[str, MailThread] = {}
        self._present: set[tuple[int, int]] = set()  # the id and writer of each mail in it
        self._recent = RecentMail(connection)
        self._filer = MailFiler(self._imap, self._recent)
        self._mine: set[int] = set()  # digests of the ids of the mails sent here
        self._tickets = TicketBuilder(connection, self._recent, self._mine)

    def identify(self) -> Connection:
        def look(client: IMAPClient) -> Folders:
            client.select_folder(INBOX, readonly=True)
            return find_folders(client, self.connection.folders)

        self._folders = self._imap.run(look)
        if self.connection.smtp:
            smtp.check(self.connection.smtp, self._login)
        return self.connection

    def folder_roles(self) -> dict[str, list[str]]:
        """Which folders `identify` took for what."""
        return {role: self._folders.of(role) for role in ROLES}

    def changes(self) -> Iterator[Listed]:
        known: dict[str, FolderScan] = {}
        with suppress(msgspec.DecodeError):  # there is none yet, or an older release wrote it
            known = msgspec.json.decode(self.cursor, type=dict[str, FolderScan])
        scans = self._imap.run(lambda client: self._scan_history(client, known))
        self._history = threads(scans)
        self._present = {_id_and_writer(m) for each in scans.values() for m in each.mails.values()}
        for name, thread in self._history.items():
            yield Listed(name, thread.stamp, former_ids=thread.former_ids)
        self.cursor = msgspec.json.encode(scans).decode()

    def _scan_history(
        self, client: IMAPClient, known: dict[str, FolderScan]
    ) -> dict[str, FolderScan]:
        self._folders, self.remarks = find_folders(client, self.connection.folders), []
        scans, staff, sent = {}, self.connection.staff, self._folders.of("sent")
        for name in self._folders.history:
            try:
                client.select_folder(name, readonly=True)
            except IMAPClientAbortError:
                raise
            except IMAPClientError:
                self.remarks.append(f"The folder {short_line(name)} is closed to you: not read")
            else:
                scans[name] = scan(client, name, known.get(name), staff, is_sent=name in sent)
        return scans

    def conversation(self, listed: Listed, context: ParseContext) -> Conversation:
        if not (thread := self._history.get(listed.id)):
            raise NotFound("The mailbox has no such conversation.")
        data = self._imap.run(lambda client: downloaded(client, thread, _SYNCED_BYTES))
        read = thread_messages(thread, data, context, self._agents, self._folders.of("sent"))
        # A mail that was moved since the scan cannot be downloaded, and must not seem to have left.
        self._present -= {_id_and_writer(mail) for mail in thread.mails if mail.key not in read}
        if not (mails := list(read.values())):
            return Conversation(listed.id, [])
        # It is named as in an import, so that a chat from an mbox file is known again.
        root = mails[0].refers_to[0] if mails[0].refers_to else mails[0].id or ""
        name = root if thread.is_first else conversation_id(mails[0], root)
        # They are sorted by their Date headers, as migrated mail may all have arrived at once.
        mails = ordered(mails, in_order=False)
        places = parents_first([links_of(mail, self._agents) for mail in mails])
        said = [mails[place] for place in places if mails[place].text]
        return Conversation(name, said, in_order=True, subject=first_subject(said))

    def is_absent(self, message: Turn) -> bool:
        """The id alone does not tell, since some programs give every mail the same one."""
        writer = digest(message.address or "") if message.role == "customer" else 0
        return (digest(message.id or ""), writer) not in self._present

    def canned_replies(self) -> Iterator[tuple[str, str]]:
        return iter(())

    def articles(self) -> Iterator[dict[str, Any]]:
        return iter(())

    def watch(self, changed: Callable[[], object]) -> None:
        self._imap.watch(changed)

    def open_tickets(self) -> dict[str, str]:
        with self._lock:
            self._imap.run(self._recent.refresh)
            self.previews, self.set_aside = self._recent.triage()
            return {name: self._tickets.stamp(self._recent.threads[name]) for name in self.previews}

    def ticket(self, ticket_id: str) -> Ticket | None:
        def read(client: IMAPClient) -> tuple[MailThread, dict[int, bytes], set[int]] | None:
            self._recent.refresh_if_changed(client)
            if not (thread := self._recent.threads.get(ticket_id)):
                return None
            return thread, downloaded(client, thread, SHOWN_BYTES), _flagged(client, thread)

        with self._lock:
            found = self._imap.run(read)
            return self._tickets.ticket(ticket_id, *found) if found else None

    def attachments(self, ticket_id: str) -> list[Attachment]:
        def read(client: IMAPClient) -> list[bytes]:
            self._recent.refresh_if_changed(client)
            if not (thread := self._recent.threads.get(ticket_id)):
                raise NotFound("The mailbox no longer has this conversation.")
            data = downloaded(client, thread, _WHOLE_BYTES)
            return [data[mail.key] for mail in reversed(thread.mails) if mail.key in data]

        with self._lock:
            mails = self._imap.run(read)
        return [each for mail in mails for each in attachments(mail)]

    def earlier(self, ticket_id: str, most: int) -> list[Ticket]:
        with self._lock:
            thread = self._recent.threads.get(ticket_id)
            names = self._recent.same_customer(thread)[:most] if thread else []
        return [ticket for name in names if (ticket := self.ticket(name))]

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        mail = smtp.reply_mail(reply)
        self._mine.add(mark := digest(mail.id))
        try:
            self._claim(ticket, reply, mail)
            smtp.submit(self.connection.smtp, self._login, mail)
        except HelpdeskError as error:
            self._mine.discard(mark)
            # If the mail may have left, its claim stays as a warning to colleagues.
            if not isinstance(error, Unanswered):
                with self._lock, suppress(HelpdeskError):
                    self._filer.withdraw(mail)
            raise
        return mail.id

    def _claim(self, ticket: Ticket, reply: Outgoing, mail: smtp.ReplyMail) -> None:
        with self._lock:
            earlier = self._filer.claim(mail)
            # A colleague may have finished, and removed their claim, since the ticket was read.
            now = self.ticket(ticket.id)
        if any(c.reply not in self._mine and c.entry_id not in reply.seen for c in earlier):
            raise Overtaken("A colleague is answering this mail.")
        said = (each for each in (now.entries if now else ()) if each.text != CLAIMED)
        if not now or any(each.id not in reply.seen and each.kind != "bot" for each in said):
            raise Overtaken("The conversation has changed meanwhile.")

    def file_reply(self, reply: Outgoing) -> None:
        with self._lock:
            if reply.folder == "sent":
                mail = smtp.reply_mail(reply)
                self._mine.add(digest(mail.id))
                self._filer.file(mail, reply.mails)
            elif reply.folder == "drafts":
                self._filer.save_draft(smtp.reply_mail(reply))
            elif reply.folder == "inbox":
                self._filer.bring_back(reply.mails)
            else:
                self._filer.put_away(reply.mails, reply.folder)

    def close(self) -> None:
        self._imap.close()


def _id_and_writer(mail: ScannedMail) -> tuple[int, int]:
    return mail.links.own, mail.links.writer


def _flagged(client: IMAPClient, thread: MailThread) -> set[int]:
    """The mails that are marked as answered. A flag changes nothing that a scan looks at."""
    keys = {place.uid: place.mail.key for place in thread.places if place.folder == INBOX}
    client.select_folder(INBOX, readonly=True)
    flags = client.get_flags(list(keys))
    return {key for uid, key in keys.items() if ANSWERED in flags.get(uid, ())}
