"""Agents' saved replies and blocks, which wait for the lead's review and have no effect before."""

from collections.abc import Iterable

import msgspec
from sqlite_utils import Database

from eed_assist.store.database import writing
from eed_assist.store.rules import Kind


class Proposal(msgspec.Struct, frozen=True):
    """A rule that an agent made in their own app."""

    kind: Kind
    text: str
    replacement: str = ""
    title: str = ""
    agent: str = ""
    day: str = ""  # ISO 8601


def all_proposals(db: Database) -> list[Proposal]:
    rows = db.execute(
        "SELECT kind, text, replacement, title, agent, day FROM proposals ORDER BY day"
    )
    return [Proposal(*row) for row in rows]


def add_proposals(db: Database, proposals: Iterable[Proposal]) -> None:
    with writing(db):
        db.conn.executemany(
            "INSERT OR REPLACE INTO proposals VALUES (?, ?, ?, ?, ?, ?)",
            map(msgspec.structs.astuple, proposals),
        )


def remove_proposals(db: Database, proposals: Iterable[Proposal]) -> None:
    with writing(db):
        db.conn.executemany(
            "DELETE FROM proposals WHERE kind = ? AND text = ? AND agent = ?",
            [(each.kind, each.text, each.agent) for each in proposals],
        )
