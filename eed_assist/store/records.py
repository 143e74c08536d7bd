"""The tables of customers' orders, bookings or accounts, and where each of them comes from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Turn
from eed_assist.privacy.fields.states import StateShares
from eed_assist.privacy.fields.values import EMAIL, Fields, flat, id_key, ids_in
from eed_assist.store.database import writing
from eed_assist.store.staging import LISTED, listed

# A look-up gives at most this many rows. An address with more is the shop's own, or a
# marketplace's.
MOST_ROWS = 200
SEARCHED_TURNS = 20  # Ids are looked for in this many of the customer's latest messages.
SEARCHED_CHARS = 5000  # Of each, this many characters are searched.
# So many rows go in one transaction, so that the app never waits long for the database.
DELETED_AT_ONCE = 20_000


class RecordSource(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file that is followed, or an address that is asked."""

    name: str  # the file's absolute path, or the address
    is_live: bool = False
    chosen: dict[str, str] = {}  # the user's options: columns, encoding and order of dates
    headings: dict[str, str] = {}  # the file's own, of the id, address, name and item
    columns: tuple[str, ...] = ()  # the keys of its fields
    states: StateShares = {}
    version: int = 0  # of the rows that are shown
    count: int = 0
    exported: float = 0.0  # the Unix time at which the file with those rows was written
    stamp: tuple[int, int] = (0, 0)  # the file's size and time in ns, when it was last tried
    error: str = ""  # why that failed

    def stamp_now(self) -> tuple[int, int]:
        with suppress(OSError):
            status = Path(self.name).stat()
            return status.st_size, status.st_mtime_ns
        return 0, 0

    def has_changed(self) -> bool:
        return not self.is_live and self.stamp_now() != self.stamp

    @property
    def shown_name(self) -> str:
        """An address is shown without the values in its query, one of which may be a token."""
        return re.sub(r"=[^&{]+", "=…", self.name) if self.is_live else self.name


class RecordRow(NamedTuple):
    id: str
    address: str
    day: str  # This is the latest date in the row, from which retention counts its age.
    cells: Sequence[str]


class CustomerRecord(msgspec.Struct, frozen=True):
    fields: Fields
    id: str = ""  # as `id_key` writes it
    address: str = ""  # in lower case; "" if its source names none
    exported: float | None = None  # Unix time; None if it is live


def record_sources(db: Database) -> list[RecordSource]:
    rows = db.execute("SELECT source FROM record_sources ORDER BY name")
    return [msgspec.json.decode(source, type=RecordSource) for (source,) in rows]


def save_source(db: Database, source: RecordSource) -> None:
    with writing(db):
        encoded = msgspec.json.encode(source).decode()
        db.execute("REPLACE INTO record_sources VALUES (?, ?)", [source.name, encoded])


def remove_source(db: Database, name: str) -> None:
    with writing(db):
        db.execute("DELETE FROM record_sources WHERE name = ?", [name])


def stage_rows(db: Database, version: int, rows: Iterable[RecordRow]) -> None:
    values = [(version, *row[:3], msgspec.json.encode(row.cells).decode()) for row in rows]
    with writing(db):
        db.conn.executemany("INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?)", values)


def delete_unshown(db: Database) -> None:
    """Delete the rows of earlier and of failed readings. Nobody may be staging meanwhile."""
    shown = listed([source.version for source in record_sources(db)])
    last = db.execute("SELECT coalesce(max(row), 0) FROM records").fetchone()[0]
    first = db.execute("SELECT coalesce(min(row), 1) FROM records").fetchone()[0]
    for start in range(first, last + 1, DELETED_AT_ONCE):
        with writing(db):
            db.execute(
                f"DELETE FROM records WHERE row BETWEEN ? AND ? AND version NOT IN {LISTED}",
                [start, start + DELETED_AT_ONCE - 1, shown],
            )


def rows_before(db: Database, day: str | None) -> Iterator[tuple[int, RecordRow]]:
    """Each row with its number, also those that are not shown. With no `day`, it is all of them."""
    query = "SELECT row, id, address, day, cells FROM records WHERE ? IS NULL OR day < ?"
    for row, key, address, latest, cells in db.execute(query, [day, day]):
        yield row, RecordRow(key, address, latest, msgspec.json.decode(cells))


def delete_rows(db: Database, rows: Sequence[int]) -> None:
    """Call it inside a `writing` block."""
    query = f"DELETE FROM records WHERE row IN {LISTED} RETURNING version"
    versions = [version for (version,) in db.execute(query, [listed(rows)]).fetchall()]
    for source in record_sources(db) if versions else ():
        count = source.count - versions.count(source.version)
        save_source(db, msgspec.structs.replace(source, count=count))


def find_records(db: Database, address: str, ids: Sequence[str]) -> list[CustomerRecord]:
    """The records with an address or with one of some ids. An order's rows make one record."""
    rows = db.execute(
        "SELECT version, id, address, cells FROM records WHERE row IN ("
        f"SELECT row FROM records WHERE id IN {LISTED} UNION ALL "
        "SELECT row FROM records WHERE address = ? AND address != '' LIMIT ?) ORDER BY row",
        [listed(map(id_key, ids)), address, MOST_ROWS],
    ).fetchall()
    sources = {source.version: source for source in record_sources(db)} if rows else {}
    grouped: dict[tuple[int, str, str, int], list[list[str]]] = {}
    for place, (version, key, owner, cells) in enumerate(rows):
        if version in sources:
            alone = 0 if key else place
            grouped.setdefault((version, key, owner, alone), []).append(msgspec.json.decode(cells))
    return [
        CustomerRecord(_joined(sources[version], parts), key, owner, sources[version].exported)
        for (version, key, owner, _), parts in grouped.items()
    ]


def _joined(source: RecordSource, parts: Sequence[Sequence[str]]) -> Fields:
    return flat({key: [cells[at] for cells in parts] for at, key in enumerate(source.columns)})


def customer_address(turns: Sequence[Turn]) -> str:
    """The e-mail address that a reply goes to, or "" if the chat names none."""
    asked = (turn for turn in reversed(turns) if turn.role == "customer")
    found = ((turn.record or {}).get(EMAIL) or turn.address for turn in asked)
    address = str(next(filter(None, found), ""))
    return address.strip().lower() if "@" in address else ""


def named_ids(turns: Sequence[Turn]) -> list[list[str]]:
    """What may be ids in each of the customer's messages, the latest first."""
    asked = [turn for turn in turns if turn.role == "customer"][-SEARCHED_TURNS:]
    return [ids_in(turn.text[:SEARCHED_CHARS]) for turn in reversed(asked)]
