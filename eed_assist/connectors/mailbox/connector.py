"""The connector: every thread for the lead, and those that wait for an answer for the agent."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from imapclient import ANSWERED, IMAPClient
from imapclient.exceptions import IMAPClientAbortError, IMAPClientError
from msgspec.structs import replace

from eed_assist.chat import Turn, digest
from eed_assist.connectors.credentials import Vault
from eed_assist.connectors.entries import EntryDetails, LiveContext, one_line
from eed_assist.connectors.mailbox import smtp
from eed_assist.connectors.mailbox.addressing import doubt_about_others, reply_route
from eed_assist.connectors.mailbox.filing import ReplyFiler
from eed_assist.connectors.mailbox.folders import INBOX, ROLES, Folders, find_folders
from eed_assist.connectors.mailbox.imap import ImapSession
from eed_assist.connectors.mailbox.login import MailLogin
from eed_assist.connectors.mailbox.reading import attachment_names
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
from eed_assist.connectors.protocol import (
    HelpdeskError,
    Listed,
    NotFound,
    Overtaken,
    Pause,
    Unanswered,
)
from eed_assist.connectors.tickets import SetAside, Ticket, TicketEntry
from eed_assist.importers.assembling import ordered
from eed_assist.importers.formats.mail import READER, mail_headers, mail_ids
from eed_assist.importers.mail.conversations import conversation_id, links_of, parents_first
from eed_assist.importers.reading import Conversation, Message, ParseContext
from eed_assist.importers.roles import Agents
from eed_assist.store.connections import Connection
from eed_assist.store.outbox import MailEnvelope, Outgoing

_SYNCED_BYTES, _SHOWN_BYTES = 500_000, 5_000_000  # of each mail
_ANSWERED_ELSEWHERE = "This mail is marked as answered, but the answer is not in the mailbox."
_CLAIMED = "Someone began to send a reply, which is not in Sent yet. It may have arrived."
_UNREADABLE = "(This mail cannot be shown here: open it in your mail program.)"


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
        self._login = MailLogin(connection, vault)
        self.sign_in = self._login.sign_in
        self._imap = ImapSession(connection.url, self._login)
        self._agents, self._lock = Agents(connection.staff), threading.RLock()
        self._folders = Folders({}, [])
        self._history: dict[str, MailThread] = {}
        self._present: set[tuple[int, int]] = set()  # the id and writer of each mail in it
        self._recent = RecentMail(connection)
        self._filer = ReplyFiler(self._imap, self._recent)
        self._mine: set[int] = set()  # digests of the ids of the mails sent here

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
                self.remarks.append(f"The folder {one_line(name)} is closed to you: not read")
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
        mails = ordered(
            mails, in_order=False
        )  # mail that was migrated may all have arrived at once
        places = parents_first([links_of(mail, self._agents) for mail in mails])
        said = [mails[place] for place in places if mails[place].text]
        return Conversation(name, said, in_order=True, subject=_subject(said))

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
            waiting, self.set_aside = self._recent.triage()
            found = {name: self._recent.threads[name] for name in waiting}
            return {
                name: " ".join([thread.stamp, *(each.id for each in self._claim_notes(thread))])
                for name, thread in found.items()
            }

    def _claim_notes(self, thread: MailThread) -> list[TicketEntry]:
        claims = (each for each in self._recent.claims_on(thread) if each.reply not in self._mine)
        names = dict.fromkeys(claim.entry_id for claim in claims)
        return [TicketEntry(name, "note", _CLAIMED) for name in names]

    def ticket(self, ticket_id: str) -> Ticket | None:
        def read(client: IMAPClient) -> tuple[MailThread, dict[int, bytes], set[int]] | None:
            self._recent.refresh_if_changed(client)
            if not (thread := self._recent.threads.get(ticket_id)):
                return None
            return thread, downloaded(client, thread, _SHOWN_BYTES), _flagged(client, thread)

        with self._lock:
            found = self._imap.run(read)
            return self._ticket(ticket_id, *found) if found else None

    def _ticket(
        self, ticket_id: str, thread: MailThread, data: dict[int, bytes], flagged: set[int]
    ) -> Ticket:
        recent, details = self._recent, {}
        whole = thread_messages(
            thread, data, LiveContext(), self._agents, recent.folders.of("sent")
        )
        for mail in (mail for mail in thread.mails if mail.key in data):
            is_mine = mail.links.own in self._mine  # the address is shared with colleagues
            details[mail.key] = EntryDetails(is_mine, attachment_names(data[mail.key]))
            if mail.key not in whole and (head := recent.heads[mail.key]):
                whole[mail.key] = replace(head, text=_UNREADABLE)
        entries = recent.entries(thread, whole, details)
        ticket = Ticket(
            self.name,
            ticket_id,
            tuple(entries.values()),
            _subject([whole[key] for key in entries]),
            cannot_reply="No customer has written in this thread.",
            cannot_note="A mailbox has no notes.",
            # Release 0.2 showed these conversations in one tab, whose draft may be for any of them.
            former_ids=thread.former_ids if thread.is_alone else (),
        )
        if not (keys := [key for key, entry in entries.items() if entry.kind == "customer"]):
            return ticket
        last, notes = entries[key := keys[-1]], self._claim_notes(thread)
        latest = next(entry for entry in reversed(ticket.entries) if entry.kind != "bot")
        if key in flagged and latest is last:  # a colleague files their mail elsewhere
            notes.append(TicketEntry(f"answered-{last.id}", "note", _ANSWERED_ELSEWHERE))
        headers = mail_headers(data[key])
        route = reply_route(whole[key], headers, self.connection, recent.senders)
        others = route.to and doubt_about_others(whole.values(), route.to, self._agents)
        doubts = *(note.text for note in notes[:1]), route.doubt, others
        own, earlier = mail_ids(headers)
        references = *dict.fromkeys(earlier), own
        return replace(
            ticket,
            entries=(*ticket.entries, *notes),
            customer=last.author or "",
            address=route.to,
            sender=route.sender * (route.sender != self.connection.user),
            doubt=" ".join(filter(None, doubts)),
            cannot_reply=self._obstacle(route.to),
            envelope=MailEnvelope(route.sender, route.to, ticket.subject, references, key),
        )

    def _obstacle(self, address: str) -> str:
        if not self.connection.smtp:
            return "This mailbox was connected without --smtp, so replies are copied."
        if not address:
            return "The mail gives no address that takes a reply, so replies are copied."
        return ""

    def send(self, ticket: Ticket, reply: Outgoing) -> str:
        mail = smtp.reply_mail(reply)
        self._mine.add(mark := digest(mail.id))
        try:
            self._claim(ticket, reply, mail)
            smtp.submit(self.connection.smtp, self._login, mail)
        except HelpdeskError as error:
            self._mine.discard(mark)
            if not isinstance(error, Unanswered):  # then its claim goes on warning colleagues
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
        said = (each for each in (now.entries if now else ()) if each.text != _CLAIMED)
        if not now or any(each.id not in reply.seen and each.kind != "bot" for each in said):
            raise Overtaken("The conversation has changed meanwhile.")

    def file_reply(self, reply: Outgoing) -> None:
        mail = smtp.reply_mail(reply)
        self._mine.add(digest(mail.id))
        with self._lock:
            self._filer.file(mail)

    def close(self) -> None:
        self._imap.close()


def _id_and_writer(mail: ScannedMail) -> tuple[int, int]:
    return mail.links.own, mail.links.writer


def _subject(mails: Sequence[Message]) -> str:
    return next((mail.subject for mail in mails if mail.subject), "")


def _flagged(client: IMAPClient, thread: MailThread) -> set[int]:
    """The mails that are marked as answered. A flag changes nothing that a scan looks at."""
    keys = {place.uid: place.mail.key for place in thread.places if place.folder == INBOX}
    client.select_folder(INBOX, readonly=True)
    flags = client.get_flags(list(keys))
    return {key for uid, key in keys.items() if ANSWERED in flags.get(uid, ())}
