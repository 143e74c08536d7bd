"""Saved replies, and what the lead or the agent has ruled about replies."""

import time
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

import msgspec
from sqlite_utils import Database

from eed_assist.chat import Origin
from eed_assist.store.database import writing
from eed_assist.store.figure_times import figures_time
from eed_assist.text import folded

Kind = Literal[
    "saved",  # a reply to offer, with slots
    "approve",  # a past reply that the lead stands behind
    "block",  # a reply that is never offered, however it is typed
    "reword",  # a reply that becomes `replacement`
    "block_phrase",  # no reply with this phrase is offered
    "reword_phrase",  # this phrase becomes `replacement` wherever it stands
    "check",  # a reply with this phrase is marked "check first"
    "both_hold",  # a reply that does not contradict the sentence in `replacement` after all
    "hide",  # a regular expression for private details
    "keep",  # a phrase that is a team fact
    "mode",  # a switch for the whole team; `text` is APPROVED_ONLY or NO_ONE_OFFS
]
APPROVED_ONLY, NO_ONE_OFFS = "approved-only", "no-one-offs"
ON_PHRASES: tuple[Kind, ...] = ("block_phrase", "reword_phrase", "check")


class Rule(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Kind
    text: str
    replacement: str = ""
    title: str = ""  # a saved reply's, or the subject to which a rule on a phrase is limited
    origin: Origin = "live"
    figures_time: float = 0  # when a saved reply's figures last changed; see figure_times.py


def all_rules(db: Database) -> list[Rule]:
    rows = db.execute(
        "SELECT kind, text, replacement, title, origin, figures_time FROM rules ORDER BY id"
    )
    return [Rule(*row) for row in rows]


def add_rules(db: Database, rules: Iterable[Rule]) -> list[Rule]:
    """Store rules, and return the saved replies that gave way to one with the same title.

    Replies that come together may share a title. A pack's rules go only with the pack.
    """
    rules = list(rules)
    titles = {title_key(rule) for rule in rules if rule.origin != "pack"} - {""}
    with writing(db):
        titled = [r for r in all_rules(db) if r.origin != "pack" and title_key(r) in titles]
        exchange_rules(db, titled, dated(db, rules))
    texts = {rule.text for rule in rules}
    return [rule for rule in titled if rule.text not in texts]


def dated(db: Database, rules: Iterable[Rule]) -> list[Rule]:
    """The rules, with a time on each saved reply that is not a pack's."""
    versions, now = defaultdict[str, list[tuple[str, float]]](list), time.time()
    for old in all_rules(db):
        for key in {title_key(old), old.text} - {""} if old.kind == "saved" else ():
            versions[key].append((old.text, old.figures_time))

    def with_time(rule: Rule) -> Rule:
        if rule.kind != "saved" or rule.origin == "pack":
            return rule
        then = figures_time(rule.text, versions[title_key(rule)] + versions[rule.text], now)
        return msgspec.structs.replace(rule, figures_time=then)

    return list(map(with_time, rules))


def title_key(rule: Rule) -> str:
    """What saved replies that replace each other share; "" for all other rules."""
    return folded(rule.title) if rule.kind == "saved" else ""


def edit_saved(db: Database, old: Rule, new: Rule) -> None:
    """Change a saved reply. A pack's is reworded here, until the lead changes it too."""
    with writing(db):
        if old.origin == "pack":
            add_rules(db, [Rule("reword", old.text, new.text)])
        elif title_key(old) == title_key(new):
            exchange_rules(db, [old], dated(db, [new]))
        else:
            remove_rule(db, old)
            add_rules(db, [new])


def exchange_rules(db: Database, old: Iterable[Rule], new: Iterable[Rule]) -> None:
    """Remove exactly these rules and store exactly those, in one transaction."""
    with writing(db):
        for rule in old:
            remove_rule(db, rule)
        db.conn.executemany(
            "INSERT INTO rules (kind, text, replacement, title, origin, figures_time) "
            "VALUES (?, ?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET replacement = excluded.replacement, title = excluded.title",
            map(msgspec.structs.astuple, new),
        )


def remove_rule(db: Database, rule: Rule) -> None:
    db.execute(
        "DELETE FROM rules WHERE kind = ? AND text = ? AND origin = ? AND (title = ? OR NOT ?)",
        [rule.kind, rule.text, rule.origin, rule.title, rule.kind in ON_PHRASES],
    )


def replace_pack_rules(db: Database, rules: Iterable[Rule]) -> None:
    with writing(db):
        db.execute("DELETE FROM rules WHERE origin = 'pack'")
        add_rules(db, rules)
