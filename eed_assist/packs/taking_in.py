"""Taking the shared folder's entries into the lead's home. Every step may be repeated."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, digest
from eed_assist.erasure.erase import erase
from eed_assist.erasure.selection import Selection, mentions
from eed_assist.errors import UserError
from eed_assist.importers.run import import_chats
from eed_assist.packs import shared_folder
from eed_assist.packs.publishing import publication
from eed_assist.packs.shared_folder import (
    PROPOSED,
    SUFFIX,
    ChatEntry,
    ErasedEntry,
    FolderEntry,
    RulesEntry,
)
from eed_assist.privacy.pseudonyms import pseudonym_of
from eed_assist.progress import Report, counted, silent
from eed_assist.settings import Home
from eed_assist.store.database import connect, writing
from eed_assist.store.erasures import ErasureFilter
from eed_assist.store.live import SOURCE, Draft
from eed_assist.store.merging import merged
from eed_assist.store.proposals import Proposal, add_proposals, all_proposals, remove_proposals
from eed_assist.store.rules import Rule, all_rules
from eed_assist.store.staging import stored_chats
from eed_assist.store.usage import log_returned
from eed_assist.text import printable

COPYING_SECONDS = 3600  # a younger file that does not open may still be on its way
LEFTOVER_SECONDS = 30 * 86_400  # by then, no app will come back for its half-written file


@dataclass
class TakenIn:
    chats: int = 0
    desks: int = 0
    proposals: int = 0  # new ones
    erased: int = 0  # chats that their agent has erased since they were taken in
    unreadable: int = 0  # files
    not_cleared: str = ""  # why the files could not be deleted


def take_in(home: Home, folder: Path, report: Report = silent) -> TakenIn:
    """Store what agents have added, and delete its files. The caller updates the index."""
    with closing(connect(home)) as db, FileLock(home.path / "taking-in.lock"):
        shared_folder.require_folder(db, folder)
        key = shared_folder.private_key(db)
        files = [file for file in folder.iterdir() if file.suffix == SUFFIX and _has_content(file)]
        files_read = counted(files, "Reading the shared folder", len(files), report)
        opened = {file: shared_folder.unseal(file, key) for file in files_read}
        entries = sorted(filter(None, opened.values()), key=lambda entry: entry.made)
        latest = list({(entry.desk, _subject(entry)): entry for entry in entries}.values())
        taken = TakenIn(desks=len({entry.desk for entry in entries}))
        taken.unreadable = len(opened) - len(entries)
        erased = [entry.key for entry in entries if isinstance(entry, ErasedEntry)]
        taken.erased = _erase_returned(home, db, erased, report)
        taken.chats = _store_chats(home, db, [e for e in latest if isinstance(e, ChatEntry)])
        taken.proposals = sum(_propose(db, e) for e in latest if isinstance(e, RulesEntry))
        try:
            _clear(folder, opened)
        except OSError as error:
            taken.not_cleared = error.strerror or str(error)
    return taken


def _clear(folder: Path, opened: Mapping[Path, FolderEntry | None]) -> None:
    """A damaged file is emptied and never deleted, since its app would then count it as taken.

    The app writes any file again that has the wrong size.
    """
    for file, entry in opened.items():
        if entry:
            file.unlink(missing_ok=True)
        elif _is_older(file, COPYING_SECONDS):
            shared_folder.write_readable(file, b"")
    for file in folder.glob(f"*{SUFFIX}.*"):
        if _is_older(file, LEFTOVER_SECONDS):
            file.unlink(missing_ok=True)


def take_in_if_reachable(home: Home, report: Report = silent) -> bool:
    """False if this is a lead's home whose folder is away, or cannot be cleared."""
    if (where := publication(home)) and where.folder:
        try:
            return not take_in(home, Path(where.folder), report).not_cleared
        except (UserError, OSError):
            return False
    return True


def _subject(entry: FolderEntry) -> int | None:
    """The key of the chat that an entry is about. Of one desk's, only the latest counts."""
    if isinstance(entry, RulesEntry):
        return None
    return entry.key if isinstance(entry, ErasedEntry) else entry.chat.key


def _has_content(file: Path) -> bool:
    with suppress(FileNotFoundError):
        return file.is_file() and file.stat().st_size > 0
    return False


def _is_older(file: Path, seconds: float) -> bool:
    with suppress(FileNotFoundError):
        return time.time() - file.stat().st_mtime > seconds
    return False


def _own_chat(db: Database, key: int) -> Chat | None:
    return next((s.chat for s in stored_chats(db, "key = ? AND origin != 'pack'", [key])), None)


def _erase_returned(home: Home, db: Database, keys: Iterable[int], report: Report) -> int:
    """An agent can erase what came through the folder, but nothing that the lead imported."""
    selection = Selection(time.time())
    for key in keys:
        if (chat := _own_chat(db, key)) and pseudonym_of(chat.turns).identifiers:
            selection.consider(key, chat, Draft(), None)
    if selection:
        erase(home, selection, report)
    return len(selection.chats)


def _store_chats(home: Home, db: Database, entries: Sequence[ChatEntry]) -> int:
    remembered, chats = ErasureFilter(db), []
    for entry in entries:
        chat = replace(entry.chat, source=SOURCE)
        # It is left out whole, since a part of it might lack the customer's pseudonym.
        if not pseudonym_of(chat.turns).identifiers or remembered.remainder(chat) != chat:
            continue
        offers = entry.edited_from.items()
        with writing(db):  # first, so that the log follows a chat that gives way to the helpdesk's
            log_returned(db, chat, {t: o for t, o in offers if not remembered.holds_term(o.text)})
        own = _own_chat(db, chat.key)
        unmasked = own and not pseudonym_of(own.turns).identifiers
        chats.append(merged(chat, own) if own and unmasked else chat)
    if chats:
        import_chats(home, chats)
    return len(chats)


def _digest(rule: Rule | Proposal) -> int:
    return digest(rule.kind, rule.text, rule.replacement, rule.title)


def _propose(db: Database, entry: RulesEntry) -> int:
    """Bring a desk's waiting proposals level with its list, and return how many are new."""
    is_erased = ErasureFilter(db).erased_everywhere
    texts = "text", "replacement", "title", "agent", "day"
    listed = {
        _digest(clean): clean
        for each in entry.proposals
        if each.kind in PROPOSED and each.text.strip()
        if (clean := replace(each, **{name: printable(getattr(each, name)) for name in texts}))
    }
    with writing(db):
        waiting = all_proposals(db)
        known = db.execute("SELECT desk, digest FROM proposed").fetchall()
        own = {each for desk, each in known if desk == entry.desk}
        others = {each for desk, each in known if desk != entry.desk}
        ruled = (own | others).difference(map(_digest, waiting)) | {*map(_digest, all_rules(db))}
        withdrawn = own - listed.keys() - ruled
        remove_proposals(db, [each for each in waiting if _digest(each) in withdrawn - others])
        db.conn.executemany(
            "DELETE FROM proposed WHERE desk = ? AND digest = ?",
            [(entry.desk, each) for each in withdrawn],
        )
        new = {
            key: each
            for key, each in listed.items()
            if key not in own | ruled and not mentions(each, is_erased)
        }
        add_proposals(db, new.values())
        db.conn.executemany("INSERT INTO proposed VALUES (?, ?)", [(entry.desk, k) for k in new])
    return len(new)
