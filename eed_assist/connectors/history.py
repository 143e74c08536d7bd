"""Pulling a helpdesk's conversations into the store, a batch at a time."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Chat, digest
from eed_assist.connectors.absence import are_few, kept_line
from eed_assist.connectors.protocol import Connector, Forbidden, Listed, NotFound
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
from eed_assist.store.staging import stored_chats
from eed_assist.store.synced import SyncedChat

BATCH = 250  # So many conversations are stored at a time, so a sync that is killed loses no more.
# A helpdesk may not list deletions and redactions, so each sync reads this many old conversations
# again.
_RECHECKS = 100
_RECHECK_SECONDS = 6 * 24 * 3600  # It takes only those that were last read more than six days ago.


@dataclass
class SyncReport:
    findings: ImportReport = field(default_factory=ImportReport)
    stored: StoredCounts = field(default_factory=StoredCounts)
    deleted: int = 0
    lines: list[str] = field(default_factory=list)  # the rest of the summary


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
        self._deleted: set[str] = set()  # the helpdesk says so
        self._absent: set[str] = set()
        self._incomplete: set[str] = set()  # some of their mails are absent
        self._full, self._keep_missing, self._count = False, False, 0

    def run(self, *, full: bool, remove_absent: bool) -> None:
        """`full` reads every conversation again. What was fetched is kept if this is cut short."""
        db, connector, started, self._full = self._db, self._connector, time.time(), full
        connector.cursor = "" if full else synced.sync_note(db, self._name, "cursor")
        self._keep_missing = not (connector.announces_deletions or remove_absent)
        kept_before, listed_ids = synced.synced_ids(db, self._name, only_absent=True), set[str]()
        try:
            for listed in connector.changes():
                listed_ids.add(listed.id)
                self._consider(listed)
            self._store()
            if not connector.announces_deletions:
                self._absent |= synced.synced_ids(db, self._name) - listed_ids
            due = (started, -1) if full else (started - _RECHECK_SECONDS, _RECHECKS)
            for listed_id, stamp in synced.unchecked_since(db, self._name, *due):
                if listed_id not in self._deleted and listed_id not in self._absent:
                    self._fetch(Listed(listed_id, stamp))
        finally:
            self._store()
        self._drop_joined()
        going = self._absent | kept_before if remove_absent else self._few_absent(kept_before)
        self._keep_missing = False
        for row in filter(None, map(self._known, going - self._absent - self._deleted)):
            self._fetch(Listed(row.id, row.stamp), anew=True)
        self._store()
        self._finish(self._deleted | (going & self._absent))

    def _drop_joined(self) -> None:
        """Delete the chats whose messages are now all in other chats.

        That happens when a folder comes back whose mails link two threads.
        """
        rows = filter(None, map(self._known, self._absent))
        joined = {row.id: row.key for row in rows if self._has_joined_others(row)}
        with writing(self._db):
            synced.drop_synced(self._db, self._name, set(joined))
            self._result.stored.joined += self._delete(joined.values())
        self._absent -= joined.keys()

    def _has_joined_others(self, row: SyncedChat) -> bool:
        stored = stored_chats(self._db, "key = ? AND origin != 'pack'", [row.key])
        turns = [turn for each in stored for turn in each.chat.turns]
        return bool(turns) and not any(map(self._connector.is_absent, turns))

    def _few_absent(self, kept_before: set[str]) -> set[str]:
        """The conversations whose absence, in whole or in part, may be taken for a deletion."""
        rows = list(filter(None, map(self._known, (self._absent | self._incomplete) - kept_before)))
        chats = [row for row in rows if row.key is not None]
        few = are_few(len(chats), len(synced.synced_ids(self._db, self._name)))
        return {row.id for row in rows if row.key is None or (few and not row.from_file)}

    def _finish(self, gone: set[str]) -> None:
        """Delete what is gone, and save the cursor.

        This comes last, since a conversation that is gone may live on in another, as when two
        threads are joined.
        """
        db, connector = self._db, self._connector
        with writing(db):
            kept = filter(None, map(self._known, self._absent - gone))
            # Without its stamp, it is read again as soon as it is back.
            rows = [r._replace(stamp="", content=0, checked=time.time(), absent=True) for r in kept]
            synced.note_synced(db, self._name, rows)
            keys = [old.key for each in gone if (old := self._known(each))]
            synced.drop_synced(db, self._name, gone)
            self._result.deleted += self._delete(keys)
            synced.set_sync_note(db, self._name, "cursor", connector.cursor)
        count = len(synced.synced_ids(db, self._name, only_absent=True))
        line = kept_line("Chats, or some of their messages,", count)
        self._result.lines += filter(None, [*connector.remarks, line])

    def _known(self, listed_id: str) -> SyncedChat | None:
        return synced.synced_chat(self._db, self._name, listed_id)

    def _consider(self, listed: Listed) -> None:
        if listed.deleted:
            self._deleted.add(listed.id)
            return
        if listed.id in self._fetched:
            known: SyncedChat | None = self._fetched[listed.id][0]
        else:
            known = self._known(listed.id) or self._renamed(listed)
            known = None if self._full else known
        if not known or known.stamp != listed.stamp:
            self._fetch(listed)

    def _renamed(self, listed: Listed) -> SyncedChat | None:
        """Move a conversation's record to its new id, so that it keeps its stored chat."""
        if not (old := next(filter(None, map(self._known, listed.former_ids)), None)):
            return None
        row = old._replace(id=listed.id, stamp="", content=0)
        with writing(self._db):
            synced.drop_synced(self._db, self._name, [old.id])
            synced.note_synced(self._db, self._name, [row])
        return row

    def _fetch(self, listed: Listed, *, anew: bool = False) -> None:
        """`anew` stores it even if it has not changed."""
        self._count += 1
        self._report(f"Reading {self._name}: {self._count:,}", self._count, None)
        old = self._known(listed.id) or SyncedChat(listed.id, "", 0, None, 0)
        row, conversation = old._replace(checked=time.time()), None
        try:
            if not (conversation := self._connector.conversation(listed, self._context)):
                self._deleted.add(listed.id)
                return
            self._deleted.discard(listed.id)
            self._absent.discard(listed.id)
            content = digest(msgspec.json.encode(conversation).decode())
            row = row._replace(stamp=listed.stamp, content=content)
            if content == old.content and not (self._full or anew):
                conversation = None
        except NotFound:
            self._absent.add(listed.id)
            return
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
            counts = ingest(
                self._home,
                chats.values(),
                synced=keys,
                keep_missing=self._connector.is_absent if self._keep_missing else None,
                more_follows=True,
            )
            self._result.stored.add(counts)
        rows = [self._stored(row, chats[row.id], counts) if each else row for row, each in fetched]
        with writing(self._db):
            synced.note_synced(self._db, self._name, rows)
            self._result.deleted += self._delete(row.key for row, _ in fetched if row.id in chats)

    def _stored(self, row: SyncedChat, chat: Chat, counts: StoredCounts) -> SyncedChat:
        """A conversation's record, now that its chat has been through the import."""
        is_emptied = self._keep_missing and not chat.turns and row.key is not None
        key = row.key if is_emptied else counts.keys.get(chat.key)
        if incomplete := is_emptied or key in counts.incomplete:
            self._incomplete.add(row.id)
        from_file = row.from_file or (row.key is None and key in counts.known)
        return row._replace(key=key, absent=incomplete, from_file=from_file)

    def _chat(self, conversation: Conversation, cleaner: MailCleaner) -> Chat:
        context = self._context
        turns = turns_of(
            ordered(conversation.messages, conversation.in_order),
            Agents(self._connector.connection.staff),
            context.known_roles,
            cleaner,
            context.left_out,
        )
        self._result.findings.note_chat(turns)
        return Chat(conversation.id, turns, self._connector.source, conversation.subject)

    def _delete(self, keys: Iterable[int | None]) -> int:
        """Delete chats without remembering them as erased, since the helpdesk may restore one."""
        if gone := synced.orphans(self._db, keys):
            deleting.delete_chats(self._db, gone, pack_copies=False)
            deleting.delete_traces(self._db, gone)
        return len(gone)
