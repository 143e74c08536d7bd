"""Pulling a helpdesk's conversations into the store, a batch at a time."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat, digest
from eed_assist.connectors.protocol import Connector, Forbidden, Listed
from eed_assist.importers.assembling import ordered, turns_of
from eed_assist.importers.job import ImportReport
from eed_assist.importers.mail.cleaning import MailCleaner
from eed_assist.importers.reading import MALFORMED, Conversation, ImportOptions, ParseContext
from eed_assist.importers.roles import Agents
from eed_assist.importers.run import StoredCounts
from eed_assist.ingest import ingest
from eed_assist.progress import Report
from eed_assist.settings import Home
from eed_assist.store import deleting, synced
from eed_assist.store.database import writing
from eed_assist.store.synced import SyncedChat

BATCH = 250  # conversations; a kill loses no more than these
# Deletions and redactions may not be listed, so each sync reads a few old conversations again.
_RECHECKS, _RECHECK_SECONDS = 100, 6 * 24 * 3600


@dataclass
class SyncReport:
    findings: ImportReport = field(default_factory=ImportReport)
    stored: StoredCounts = field(default_factory=StoredCounts)
    deleted: int = 0
    lines: list[str] = field(default_factory=list)  # about canned replies and articles


class HistoryPull:
    def __init__(
        self, home: Home, db: Database, connector: Connector, result: SyncReport, report: Report
    ) -> None:
        self._home, self._db, self._connector = home, db, connector
        self._result, self._report = result, report
        self._name = connector.connection.name
        self._context = ParseContext(ImportOptions())
        self._context.left_out = result.findings.left_out
        self._fetched: dict[str, tuple[SyncedChat, Conversation | None]] = {}
        self._gone: set[str] = set()
        self._full, self._count = False, 0

    def run(self, *, full: bool) -> None:
        """`full` reads every conversation again. What was fetched is kept if this is cut short."""
        db, connector, started, self._full = self._db, self._connector, time.time(), full
        connector.cursor = "" if full else synced.sync_note(db, self._name, "cursor")
        try:
            for listed in connector.changes():
                self._consider(listed)
            self._store()
            due = (started, -1) if full else (started - _RECHECK_SECONDS, _RECHECKS)
            for listed_id, stamp in synced.unchecked_since(db, self._name, *due):
                if listed_id not in self._gone:
                    self._fetch(Listed(listed_id, stamp))
        finally:
            self._store()
        # Last, since a conversation that went may live on in another, as when threads join.
        with writing(db):
            keys = [old.key for each in self._gone if (old := self._known(each))]
            synced.drop_synced(db, self._name, self._gone)
            self._delete(keys)
            synced.set_sync_note(db, self._name, "cursor", connector.cursor)

    def _known(self, listed_id: str) -> SyncedChat | None:
        return synced.synced_chat(self._db, self._name, listed_id)

    def _consider(self, listed: Listed) -> None:
        if listed.deleted:
            self._gone.add(listed.id)
            return
        if listed.id in self._fetched:
            known: SyncedChat | None = self._fetched[listed.id][0]
        else:
            known = None if self._full else self._known(listed.id)
        if not known or known.stamp != listed.stamp:
            self._fetch(listed)

    def _fetch(self, listed: Listed) -> None:
        self._count += 1
        self._report(f"Reading {self._name}: {self._count:,}", self._count, None)
        old = self._known(listed.id) or SyncedChat(listed.id, "", 0, None, 0)
        row, conversation = old._replace(checked=time.time()), None
        try:
            if not (conversation := self._connector.conversation(listed, self._context)):
                self._gone.add(listed.id)
                return
            self._gone.discard(listed.id)
            content = digest(msgspec.json.encode(conversation).decode())
            row = row._replace(stamp=listed.stamp, content=content)
            if content == old.content and not self._full:
                conversation = None
        except Forbidden:
            self._connector.identify()  # raises if it is the credential, not this conversation
            self._context.left_out["conversations that you may not see"] += 1
        except MALFORMED as error:
            self._context.left_out["broken records"] += 1
            self._result.findings.skipped.append(
                f"conversation {listed.id}: {type(error).__name__}"
            )
        self._fetched[listed.id] = row, conversation
        if len(self._fetched) >= BATCH:
            self._store()

    def _store(self) -> None:
        fetched, self._fetched = list(self._fetched.values()), {}
        cleaner = MailCleaner()
        for message in (m for _, each in fetched if each for m in each.messages):
            cleaner.observe(message)
        chats = {row.id: self._chat(each, cleaner) for row, each in fetched if each}
        counts = StoredCounts()
        if chats:
            keys = {chats[row.id].key: row.key for row, each in fetched if each and row.key}
            counts = ingest(self._home, chats.values(), synced=keys, more_follows=True)
            self._result.stored.add(counts)
        rows = [
            row._replace(key=counts.keys.get(chats[row.id].key)) if row.id in chats else row
            for row, _ in fetched
        ]
        with writing(self._db):
            synced.note_synced(self._db, self._name, rows)
            self._delete(row.key for row, _ in fetched if row.id in chats)

    def _chat(self, conversation: Conversation, cleaner: MailCleaner) -> Chat:
        context, findings = self._context, self._result.findings
        turns = turns_of(
            ordered(conversation.messages, conversation.in_order),
            Agents(self._connector.connection.staff),
            context.known_roles,
            cleaner,
            context.left_out,
        )
        if not turns:
            findings.left_out["chats and tickets that gave no text"] += 1
        findings.unanswered += bool(turns) and all(turn.role == "customer" for turn in turns)
        return Chat(conversation.id, turns, self._connector.source, conversation.subject)

    def _delete(self, keys: Iterable[int | None]) -> None:
        """Not remembered as erased: a conversation can come back from the helpdesk's bin."""
        if gone := synced.orphans(self._db, keys):
            deleting.delete_chats(self._db, gone, pack_copies=False)
            deleting.delete_traces(self._db, gone)
            self._result.deleted += len(gone)
