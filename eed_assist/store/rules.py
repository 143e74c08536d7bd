"""Saved replies, and what the lead or the agent has ruled about replies."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Origin
from eed_assist.store.database import writing

Kind = Literal[
    "saved",  # a reply to offer, with slots
    "approve",  # a past reply that the lead stands behind
    "block",  # a reply that is never offered, nor are its near-twins
    "reword",  # a reply whose near-twins all become `replacement`
    "block_phrase",  # no reply with this phrase is offered
    "reword_phrase",  # this phrase becomes `replacement` wherever it stands
    "check",  # a reply with this phrase is marked "check first"
    "hide",  # a regular expression for private details
    "keep",  # a phrase that is a team fact
    "mode",  # a switch for the whole team; `text` is APPROVED_ONLY
]
APPROVED_ONLY = "approved-only"


class Rule(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    text: str
    replacement: str = ""
    title: str = ""
    origin: Origin = "live"


def all_rules(db: Database) -> list[Rule]:
    rows = db.execute("SELECT kind, text, replacement, title, origin FROM rules ORDER BY id")
    return [Rule(*row) for row in rows]


def add_rules(db: Database, rules: Iterable[Rule]) -> None:
    with writing(db):
        db.conn.executemany(
            "INSERT INTO rules (kind, text, replacement, title, origin) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET replacement = excluded.replacement, title = excluded.title",
            map(msgspec.structs.astuple, rules),
        )


def remove_rule(db: Database, rule: Rule) -> None:
    db.execute(
        "DELETE FROM rules WHERE kind = ? AND text = ? AND origin = ?",
        [rule.kind, rule.text, rule.origin],
    )
