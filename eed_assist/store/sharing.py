"""The entries that this home has made for its team's shared folder, and how far each has come."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from sqlite_utils import Database

from eed_assist.store.database import writing
from eed_assist.store.staging import LISTED, listed

# An entry is "waiting" until it is in the folder, and "taken" once the lead has removed it from
# there. An "obsolete" one is still to be deleted from the folder. So is an "erased" one, of which
# the lead has yet to be told.
EntryState = Literal["waiting", "delivered", "taken", "obsolete", "erased"]
RULES_KEY = 0  # in place of a chat's key, for the entry with the agent's saved replies and blocks


class SharedEntry(NamedTuple):
    file: str  # its name in the folder
    key: int | None  # of its chat here; None for the news that a chat was erased
    version: int  # a digest of what it was made from
    state: EntryState
    sealed: bytes | None  # the file's content, for as long as it may have to be written


def entries(db: Database, *states: EntryState) -> Iterator[SharedEntry]:
    rows = db.execute(f"SELECT * FROM shared WHERE state IN {LISTED}", [listed(states)])
    return (SharedEntry(*row) for row in rows.fetchall())


def is_current(db: Database, key: int, version: int) -> bool:
    """Whether an entry was made of this version."""
    query = (
        "SELECT 1 FROM shared WHERE key = ? AND version = ? AND state NOT IN ('obsolete', 'erased')"
    )
    return bool(db.execute(query, [key, version]).fetchall())


def add_entry(db: Database, entry: SharedEntry) -> None:
    """It takes the place of the earlier entries with its key."""
    with writing(db):
        _retire(db, "obsolete", "key = ?", [entry.key])
        db.execute("INSERT INTO shared VALUES (?, ?, ?, ?, ?)", list(entry))


def advance(db: Database, entry: SharedEntry, state: EntryState) -> None:
    """Move an entry on, unless its chat was erased meanwhile."""
    db.execute(
        "UPDATE shared SET state = :new, sealed = iif(:new = 'delivered', sealed, NULL) "
        "WHERE file = :file AND state = :old",
        {"new": state, "file": entry.file, "old": entry.state},
    )


def deliver_again(db: Database) -> None:
    db.execute("UPDATE shared SET state = 'waiting' WHERE state = 'delivered'")


def drop_entry(db: Database, entry: SharedEntry) -> None:
    db.execute("DELETE FROM shared WHERE file = ? AND state = ?", [entry.file, entry.state])


def withdraw(db: Database, keys: Collection[int], *, tell_lead: bool) -> None:
    """Take back the entries of erased chats. With `tell_lead`, the lead's copies are erased too."""
    _retire(db, "erased" if tell_lead else "obsolete", f"key IN {LISTED}", [listed(keys)])


def withdraw_undone(db: Database) -> None:
    """Take back the entries of chats that are gone for another reason, such as an undone paste."""
    pending = "state IN ('waiting', 'delivered') AND key != ?"
    gone = "NOT EXISTS (SELECT 1 FROM chats WHERE key = shared.key AND origin != 'pack')"
    _retire(db, "obsolete", f"{pending} AND {gone}", [RULES_KEY])


def withdraw_all(db: Database) -> None:
    _retire(db, "obsolete", "1", [])


def _retire(db: Database, state: EntryState, condition: str, values: list[object]) -> None:
    db.execute(
        f"UPDATE shared SET state = ?, sealed = NULL WHERE state != 'erased' AND {condition}",
        [state, *values],
    )
