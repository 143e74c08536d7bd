"""Opening the database, and writing to it beside other processes."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any

from filelock import FileLock
from sqlite_utils import Database

from eed_assist.errors import UserError
from eed_assist.settings import Home
from eed_assist.store.schema import migrations

BUSY_SECONDS = 60  # A connection waits this long for another process to finish writing.
OLDEST_SQLITE = 3, 35  # the first with RETURNING


def connect(home: Home, busy_seconds: float = BUSY_SECONDS) -> Database:
    """Open the home's database, made or migrated as needed. One thread may use it at a time."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise UserError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and eed-assist needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))}: install it under a newer Python."
        )
    home.folder(home.path)
    if not home.database.exists():
        home.database.touch(mode=0o600)  # SQLite gives its side files the same mode
    db = Database(sqlite3.connect(home.database, timeout=BUSY_SECONDS, check_same_thread=False))
    try:
        _migrate(db, home)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{home.database} is damaged ({error}): restore it from a backup, "
            "or move it away and import your chats again."
        ) from error
    db.execute(f"PRAGMA busy_timeout = {int(busy_seconds * 1000)}")
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA secure_delete = ON")
    return db


def scratch_copy(home: Home) -> Database:
    """A copy to try changes on. SQLite keeps it in a nameless temporary file."""
    copy = Database("")
    if home.database.exists():
        with closing(connect(home)) as db:
            db.conn.backup(copy.conn)
    else:
        migrations.apply(copy)
    return copy


def _migrate(db: Database, home: Home) -> None:
    known, applied = {step.name for step in migrations._migrations}, _applied(db)
    if applied - known:
        raise UserError(
            f"{home.database} was written by a newer eed-assist: upgrade this one to open it."
        )
    if known - applied:
        with FileLock(home.path / "migrate.lock"):
            # Another process may have migrated it while this one waited for the lock.
            if (pending := known - _applied(db)) and _holds_data(db):
                _back_up(db, home, min(pending))
            db.enable_wal()
            migrations.apply(db)


def _applied(db: Database) -> set[str]:
    table = db.table(migrations.migrations_table)
    return {row["name"] for row in table.rows} if table.exists() else set()


def _holds_data(db: Database) -> bool:
    """False for a new database, also if the process that began to make it was killed."""
    tables = {"chats", "rules", "articles", "erasures", "erasure_records"} & set(db.table_names())
    return any(db.table(name).count for name in tables)


def _back_up(db: Database, home: Home, step: str) -> None:
    """If the copy cannot be written, the database is not migrated."""
    backup = home.folder(home.backups) / f"chats-before-{step.partition('_')[0]}.db"
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    try:
        partial.touch(mode=0o600)
        db.execute("VACUUM INTO ?", [str(partial)])
        partial.replace(backup)
    finally:
        partial.unlink(missing_ok=True)
    logging.getLogger(__name__).warning(
        "Upgrading the database. The old one is saved as %s, until chats are next erased.", backup
    )


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """One transaction that takes the write lock first.

    A transaction that reads and then writes fails at once if another process wrote in between.
    """
    if db.conn.in_transaction:
        yield
        return
    db.conn.execute("BEGIN IMMEDIATE")
    with db.conn:
        yield


def upgraded_from_0_1(db: Database) -> float:
    """The Unix time since which release 0.1 cannot have written to the database."""
    query = f"SELECT applied_at FROM {migrations.migrations_table} WHERE name LIKE 'm002%'"
    return datetime.fromisoformat(db.execute(query).fetchone()[0]).timestamp()


def quick_check(db: Database) -> str:
    """SQLite's own check of the file. It gives "ok", or the first fault that it finds."""
    return db.execute("PRAGMA quick_check(1)").fetchone()[0]


def get_meta(db: Database, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchone()
    return row[0] if row else default


def set_meta(db: Database, name: str, value: str | int | bytes) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])


def data_version(db: Database) -> int:
    """A number that changes whenever another connection writes."""
    return db.execute("PRAGMA data_version").fetchone()[0]
