"""Adding what is new at an agent's desk to the team's shared folder.

Entries are made in the database first and copied to the folder afterwards, so a drive that is
away loses nothing. No lock on the database is held while the drive is being waited for.
"""

from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from sqlite_utils import Database

from eed_assist.chat import Chat, digest
from eed_assist.packs import shared_folder
from eed_assist.packs.entries import EntryMaker
from eed_assist.packs.shared_folder import (
    PROPOSED,
    ChatEntry,
    ErasedEntry,
    FolderEntry,
    RulesEntry,
    SharedFolder,
)
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store import erasures, live, sharing
from eed_assist.store.database import connect, get_meta, set_meta, writing
from eed_assist.store.rules import all_rules
from eed_assist.store.sharing import RULES_KEY, SharedEntry
from eed_assist.store.staging import stored_chats

LOCK_SECONDS = 3.0  # to wait for another process, which may itself be waiting for the drive
# A chat whose last message is this much older than the last look is not read again.
_SETTLED = timedelta(days=7)


def team_folder(db: Database) -> SharedFolder | None:
    """The folder that the installed pack names."""
    stored = get_meta(db, "pack_folder")
    return msgspec.json.decode(stored, type=SharedFolder) if stored else None


def set_team_folder(db: Database, folder: SharedFolder | None) -> None:
    """Chats from before a pack named a folder stay here, since the agent had not been told."""
    old = team_folder(db)
    if folder and not old:
        set_meta(db, "shared_since", _stamp(datetime.now(UTC)))
    if old and folder and old.public_key != folder.public_key:  # the lead has a new home
        sharing.withdraw_all(db)
        db.execute("DELETE FROM meta WHERE name IN ('shared_looked', 'shared_rules')")
    if folder and not (old and old.places == folder.places):
        sharing.deliver_again(db)  # or they would count as taken, since the new folder lacks them
    set_meta(db, "pack_folder", msgspec.json.encode(folder) if folder else "")


def share(home: Home) -> bool:
    """Make the entries that are due, and deliver them. False if some must wait for the drive."""
    with closing(connect(home)) as db:
        if not (folder := team_folder(db)):
            return True
        with suppress(Timeout), FileLock(home.path / "sharing.lock", timeout=LOCK_SECONDS):
            _report_erasures(db, folder)
            sharing.withdraw_undone(db)
            _make_entries(home, db, folder)
            if any(sharing.entries(db, "waiting", "delivered", "obsolete")):
                _deliver(db, folder.find())
        return not any(sharing.entries(db, "waiting", "obsolete", "erased"))


def _report_erasures(db: Database, folder: SharedFolder) -> None:
    for erased in sharing.entries(db, "erased"):
        key = shared_folder.key_in(erased.file)
        with writing(db):
            _add(db, folder, ErasedEntry(*_header(db), key), key)
            sharing.advance(db, erased, "obsolete")


def _make_entries(home: Home, db: Database, folder: SharedFolder) -> None:
    began, erased = datetime.now(UTC), erasures.count(db)
    chats = list(_changed_chats(db))
    rules = [rule for rule in all_rules(db) if rule.origin == "live" and rule.kind in PROPOSED]
    rules_version = digest(repr(rules))
    new_rules = rules_version != get_meta(db, "shared_rules", digest("[]"))
    if not (chats or new_rules):
        return
    made: list[tuple[FolderEntry, int, int]] = []
    with closing(open_index(home)) as index:
        maker = EntryMaker(db, index, folder.salt)
        for chat, version in chats:
            masked = maker.masked_chat(chat)
            entry = ChatEntry(*_header(db), masked, maker.edited_from(chat, masked))
            made.append((entry, chat.key, version))
        if new_rules:
            proposals = maker.proposals(rules, home.load_settings().agent_name)
            made.append((RulesEntry(*_header(db), proposals), RULES_KEY, rules_version))
    with writing(db):
        if (
            erasures.count(db) == erased
        ):  # else some of them may be gone, so the next round redoes it
            for one, key, version in made:
                _add(db, folder, one, key, version)
            set_meta(db, "shared_rules", rules_version)
            set_meta(db, "shared_looked", _stamp(began - _SETTLED))


def _changed_chats(db: Database) -> Iterator[tuple[Chat, int]]:
    """The chats on the desk, open ones too, that have changed since they were last shared."""
    since = max(get_meta(db, "shared_since"), get_meta(db, "shared_looked", ""))
    recent = "origin = 'live' AND max(stored, coalesce(time, '')) >= ?"
    for stored in stored_chats(db, recent, [since]):
        chat = stored.chat
        version = digest(msgspec.json.encode(chat).decode())
        asked = any(turn.role == "customer" for turn in chat.turns)
        if asked and chat.source == live.SOURCE and not sharing.is_current(db, chat.key, version):
            yield chat, version


def _header(db: Database) -> tuple[int, datetime]:
    return erasures.home_id(erasures.salt(db)), datetime.now(UTC)


def _add(
    db: Database, folder: SharedFolder, entry: FolderEntry, key: int, version: int = 0
) -> None:
    name, sealed = shared_folder.entry_name(key), shared_folder.seal(entry, folder)
    own_key = None if isinstance(entry, ErasedEntry) else key
    sharing.add_entry(db, SharedEntry(name, own_key, version, "waiting", sealed))


def _deliver(db: Database, place: Path | None) -> None:
    if not place:
        return
    with suppress(OSError):  # the drive went away, is full or is read-only; `doctor` says so
        for entry in sharing.entries(db, "obsolete"):
            (place / entry.file).unlink(missing_ok=True)
            sharing.drop_entry(db, entry)
        present = {file.name for file in place.iterdir()}
        for entry in sharing.entries(db, "waiting", "delivered"):
            file, sealed = place / entry.file, entry.sealed or b""
            if entry.state == "delivered" and entry.file not in present:
                sharing.advance(db, entry, "taken")
            elif entry.state == "waiting" or file.stat().st_size != len(sealed):
                shared_folder.write_readable(file, sealed)
                sharing.advance(db, entry, "delivered")


def _stamp(time: datetime) -> str:
    """As the `chats` table has its times."""
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"
