"""The last weeks of a mailbox: which conversations wait, and why the other mails do not."""

from collections.abc import Collection, Mapping
from copy import copy
from datetime import date, timedelta
from typing import NamedTuple

from imapclient import IMAPClient

from eed_assist.connectors.entries import EntryDetails, entries_of, short_line
from eed_assist.connectors.mailbox.claims import Claim, DraftsFolder, read_drafts
from eed_assist.connectors.mailbox.folders import INBOX, Folders, find_folders
from eed_assist.connectors.mailbox.imap import searched
from eed_assist.connectors.mailbox.reading import first_subject
from eed_assist.connectors.mailbox.threads import FolderScan, MailThread, scan, threads
from eed_assist.connectors.tickets import SetAside, Ticket, TicketEntry, TicketPreview
from eed_assist.importers.mail.participants import is_unattended
from eed_assist.importers.reading import Conversation, Message
from eed_assist.store.connections import Connection

INBOX_DAYS = 60  # Only mail from this many days is looked at for customers who wait.
_BOUNCED = "The mail came back: it could not be delivered."
_ANSWERED = "Answered"
_OLD = f"Older than {INBOX_DAYS} days, or marked as deleted"
_UNREADABLE = "Cannot be read here"
_AUTOMATIC = "Automatic replies, bulk mail and delivery reports"
_INTERNAL = "From your team, or from someone whom it brought in"
_ANSWERED_TO_ANOTHER = "Answered, but to another address"
_OVERTAKEN = "A later mail of the conversation was marked as answered, or filed away"


class _Standing(NamedTuple):
    waiting: set[int]  # the keys of the mails that wait, as long as they lie unflagged in INBOX
    reasons: dict[int, str]  # why each mail is set aside otherwise
    preview: TicketPreview


class RecentMail:
    """INBOX, Sent and the archive, as of the last `refresh`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.folders = Folders({}, [])
        self.threads: dict[str, MailThread] = {}
        self.heads: dict[int, Message | None] = {}  # each mail without its text, by its key
        self._drafts = DraftsFolder([], set())
        self._scans: dict[str, FolderScan] = {}
        self._state: dict[str, tuple[int, ...]] = {}  # of each folder, just before its scan
        self._answered: set[int] = set()  # the keys of the mails that are flagged so
        self._standings: dict[str, _Standing] = {}  # by the conversation's stamp
        self._unscanned = 0  # mails in INBOX

    def refresh(self, client: IMAPClient) -> None:
        """Folders are listed anew each time, since they may be renamed."""
        folders = find_folders(client, self._connection.folders)
        state = _state_of(client, folders)
        # Before Sent is read, since a claim is removed only after its reply has been filed there.
        drafts = read_drafts(client, folders.of("drafts"))
        self._scans = {
            name: self.scan(client, name, is_sent=name in folders.of("sent"))
            for name in _scanned(folders)
        }
        inbox, count = self._scans[INBOX].mails, client.select_folder(INBOX, True)[b"EXISTS"]
        flagged = searched(client, count, ["ANSWERED", *_since()])
        self._answered = {inbox[uid].key for uid in flagged if uid in inbox}
        self._unscanned = state[INBOX][-1] - len(inbox)
        self.folders, self._state, self._drafts = folders, state, drafts
        self.threads = threads(self._scans)

    def scan(self, client: IMAPClient, name: str, *, is_sent: bool = False) -> FolderScan:
        """The last weeks of any folder."""
        return scan(
            client,
            name,
            self._scans.get(name),
            self._connection.staff,
            is_sent=is_sent,
            criteria=_since(),
            on_new=self.heads.__setitem__,
        )

    def refresh_if_changed(self, client: IMAPClient) -> None:
        """A full inbox is read ticket by ticket, and must not be searched anew for each."""
        folders = find_folders(client, self._connection.folders)
        if (folders, _state_of(client, folders)) != (self.folders, self._state):
            self.refresh(client)

    @property
    def senders(self) -> dict[str | None, set[str]]:
        """The addresses from which the team has sent mail, each with its display names."""
        found: dict[str | None, set[str]] = {}
        for each in (self._scans[name] for name in self.folders.of("sent") if name in self._scans):
            for head in (self.heads[mail.key] for mail in each.mails.values()):
                if head and head.role == "agent":
                    found.setdefault(head.handle, set()).update(filter(None, [head.author]))
        return found

    def inbox_uids(self, keys: Collection[int]) -> list[int]:
        return [uid for uid, mail in self._scans[INBOX].mails.items() if mail.key in keys]

    def claims_on(self, thread: MailThread) -> list[Claim]:
        """The claims on a conversation's mails for which no reply has been filed yet."""
        keys, ids = {mail.key for mail in thread.mails}, {mail.links.own for mail in thread.mails}
        return [c for c in self._drafts.claims if c.mail in keys and c.reply not in ids]

    def is_drafted(self, thread: MailThread) -> bool:
        """Whether a draft, from any mail program, answers the conversation's last mail."""
        return thread.mails[-1].links.own in self._drafts.answered

    def same_customer(self, thread: MailThread) -> list[str]:
        """The ids of the other conversations with this one's last writer, newest first."""
        writer = next((m.links.writer for m in reversed(thread.mails) if m.links.writer), None)
        times = {
            name: other.mails[-1].received
            for name, other in self.threads.items()
            if other is not thread and any(mail.links.writer == writer for mail in other.mails)
        }
        return sorted(times, key=times.__getitem__, reverse=True)

    def entries(
        self, thread: MailThread, mails: Mapping[int, Message], details: Mapping[int, EntryDetails]
    ) -> dict[int, TicketEntry]:
        """A conversation's entries by their mails' keys, from whole `mails` or from heads."""
        bounced = {mail.links.parent for mail in thread.mails if mail.is_bounce}
        named, by_id = dict[int, Message](), dict[str, EntryDetails]()
        for mail in (mail for mail in thread.mails if mail.key in mails):
            named[mail.key] = message = copy(mails[mail.key])
            if message.id in by_id:  # some programs give every mail the same Message-ID
                message.id = f"{message.id}/{mail.key:x}"
            detail = details.get(mail.key, EntryDetails())
            failed = mail.links.own in bounced and not mail.links.writer
            by_id[message.id or ""] = detail._replace(error=_BOUNCED * failed)
        if thread.mails[0].key in named and self._is_open_form(thread):
            named[thread.mails[0].key].role = "customer"
        conversation = Conversation("", list(named.values()), in_order=True)
        entries = entries_of(conversation, by_id, self._connection.staff)
        return dict(zip(named, entries, strict=True))

    def _is_open_form(self, thread: MailThread) -> bool:
        """Whether a contact form sent this from the team's own address, and nobody has answered."""
        first = thread.mails[0]
        head = self.heads[first.key]
        if not (head and head.to) or head.refers_to or head.role not in ("speaker", "agent"):
            return False
        is_own = head.handle == self._connection.user.lower() or is_unattended(head.handle)
        return is_own and not any(m.links.writer or m.links.recipients for m in thread.mails)

    def triage(self) -> tuple[dict[str, TicketPreview], list[SetAside]]:
        """The conversations that wait, the longest first, and every other mail in INBOX."""
        waiting, aside, known, self._standings = {}, [], self._standings, {}
        for name, thread in self.threads.items():
            if not (keys := [place.mail.key for place in thread.places if place.folder == INBOX]):
                continue
            stamp = thread.stamp
            standing = self._standings[stamp] = known.get(stamp) or self._standing(thread)
            if standing.waiting.intersection(keys) - self._answered:
                waiting[name] = standing.preview
                continue
            for key in keys:
                head = self.heads[key] or Message("", "")
                reason = standing.reasons.get(key, _UNREADABLE)
                reason = _ANSWERED if key in self._answered else reason
                label = short_line(f"{head.author or head.handle or 'No sender'}: {head.subject}")
                aside.append(SetAside(reason, label, name, is_routine=reason == _ANSWERED))
        aside.reverse()  # the newest conversation first
        if self._unscanned > 0:
            label = "Open them in your mail program."
            aside.append(SetAside(_OLD, label, number=self._unscanned, is_routine=True))
        return dict(sorted(waiting.items(), key=lambda each: each[1].waiting_since)), aside

    def _standing(self, thread: MailThread) -> _Standing:
        heads = {mail.key: head for mail in thread.mails if (head := self.heads[mail.key])}
        entries = self.entries(thread, heads, {})
        said = [key for key, entry in entries.items() if entry.kind in ("customer", "agent")]
        # Where the last reply has bounced, the report waits in place of the customer's mail.
        last = next((mail for mail in thread.mails if [mail.key] == said[-1:]), None)
        waiting = set[int]()
        if last and entries[last.key].kind == "customer":
            waiting = {last.key}
        elif last:
            reports = (mail for mail in thread.mails if mail.is_bounce)
            waiting = {mail.key for mail in reports if mail.links.parent == last.links.own}
        reasons, answered = {}, set[str]()
        for key, entry in reversed(entries.items()):
            if entry.kind != "customer":
                reasons[key] = _AUTOMATIC if entry.kind == "bot" else _INTERNAL
            elif answered.intersection([entry.address or "", *(heads[key].reply_to or ())]):
                reasons[key] = _ANSWERED
            else:
                reasons[key] = _ANSWERED_TO_ANOTHER if answered else _OVERTAKEN
            if entry.kind == "agent" and not entry.error:
                answered.update(heads[key].to or ())
        writer = next((e for e in reversed(entries.values()) if e.kind == "customer"), None)
        preview = TicketPreview(
            short_line(writer and (writer.author or writer.address)),
            short_line(first_subject(heads.values())),
            Ticket("", "", tuple(entries.values())).waiting_since or "",
        )
        return _Standing(waiting, reasons, preview)


def _since() -> list[object]:
    return ["SINCE", date.today() - timedelta(days=INBOX_DAYS)]


def _scanned(folders: Folders) -> list[str]:
    return [*folders.of("archive"), *folders.of("sent"), INBOX]


def _state_of(client: IMAPClient, folders: Folders) -> dict[str, tuple[int, ...]]:
    """For each folder, numbers that change when a mail comes or goes. The last counts its mails."""
    names = *_scanned(folders), *folders.of("drafts")[:1]
    opened = {name: client.select_folder(name, readonly=True) for name in names}
    return {
        name: (f[b"UIDVALIDITY"], f.get(b"UIDNEXT"), f[b"EXISTS"]) for name, f in opened.items()
    }
