"""The lead's lists of patterns to hide and phrases to keep."""

from collections.abc import Sequence
from contextlib import closing
from typing import Literal

from eed_assist.errors import UserError
from eed_assist.privacy.masker import hide_pattern
from eed_assist.progress import Report, silent
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home
from eed_assist.store.database import connect, writing
from eed_assist.store.rules import Rule, add_rules, all_rules, remove_rule
from eed_assist.text import printable

ListName = Literal["hide", "keep"]


def read_list(home: Home, kind: ListName) -> list[Rule]:
    with closing(connect(home)) as db:
        return [rule for rule in all_rules(db) if rule.kind == kind]


def change_list(
    home: Home,
    kind: ListName,
    texts: Sequence[str],
    *,
    remove: bool = False,
    report: Report = silent,
) -> None:
    """Add or remove entries, all or none, and mask the history again."""
    if not texts or not all(text.strip() and printable(text) == text for text in texts):
        raise UserError(f"An entry is missing or unprintable: try `eed-assist {kind} 'TEXT'`.")
    rules = [Rule(kind, text) for text in texts]
    with closing(connect(home)) as db, writing(db):
        if remove:
            listed = all_rules(db)
            for rule in rules:
                if rule not in listed:
                    raise UserError(
                        f"{rule.text!r} is not one of your own entries: "
                        f"`eed-assist {kind}` lists them."
                    )
                remove_rule(db, rule)
        else:
            for text in texts if kind == "hide" else ():
                hide_pattern(text)
            add_rules(db, rules)
    refresh(home, report=report)
