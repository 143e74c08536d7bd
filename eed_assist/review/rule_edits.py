"""Making and undoing rulings, the same from the review screen and from a script."""

from collections.abc import Iterable

from sqlite_utils import Database

from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.importers.placeholders import with_slots
from eed_assist.language.words import content_stems, wording_key
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.privacy.slots import FIELD_SLOT
from eed_assist.store.database import writing
from eed_assist.store.rules import (
    APPROVED_ONLY,
    ON_PHRASES,
    Kind,
    Rule,
    add_rules,
    all_rules,
    exchange_rules,
)
from eed_assist.suggest.rules.matching import spelling
from eed_assist.text import folded, printable

ON_REPLIES: tuple[Kind, ...] = ("approve", "reword", "block")
LISTED: tuple[Kind, ...] = ("mode", *ON_PHRASES, *ON_REPLIES, "both_hold", "saved")
MODE = Rule("mode", APPROVED_ONLY)
MAX_PHRASE, MAX_REPLY = 200, 10_000


def listed(db: Database) -> list[Rule]:
    """Every saved reply and ruling, by kind. The privacy lists have commands of their own."""
    rules = [rule for rule in all_rules(db) if rule.kind in LISTED]
    return sorted(rules, key=lambda rule: LISTED.index(rule.kind))


def checked_rule(kind: Kind, text: str, replacement: str = "", title: str = "") -> Rule:
    """A rule from what someone typed, cleaned and checked."""
    if kind == "saved":
        text = with_slots(text)
    typed = [Turn("agent", printable(part).strip()) for part in (text, replacement, title)]
    limit = MAX_PHRASE if kind in ON_PHRASES else MAX_REPLY
    if any(len(turn.text) > limit for turn in typed):
        raise UserError(f"That is too long: keep it within {limit:,} characters.")
    text, replacement, title = (turn.text for turn in scrub(typed))
    if not spelling(text):
        raise UserError("The text is empty: give the reply or the phrase to rule on.")
    if "{record." in FIELD_SLOT.sub("", f"{text} {replacement}"):  # it would be sent as it stands
        raise UserError(
            "A field is misspelt: write it as `eed-assist records add` lists it, "
            "such as {record.tracking_number}."
        )
    if kind in ON_PHRASES and title and not content_stems(title):
        raise UserError(f"{title!r} names no subject: give a word such as returns or warranty.")
    if kind not in ("reword", "reword_phrase"):
        if replacement:
            raise UserError("Only a rewording takes a second text: put the whole text in quotes.")
    elif not replacement or replacement == text:
        raise UserError("A rewording needs new words: give them after the old ones.")
    return Rule(kind, text, replacement, title)


def _target(rule: Rule) -> tuple[str, str]:
    """Rules with the same target contradict or repeat each other."""
    if rule.kind in ON_PHRASES:
        return (
            "check" if rule.kind == "check" else "phrase",
            f"{spelling(rule.text)}|{folded(rule.title)}",
        )
    if rule.kind in ON_REPLIES:
        return "reply", wording_key(rule.text)
    return rule.kind, folded(f"{rule.text} {rule.replacement}")


def add(db: Database, rule: Rule) -> list[Rule]:
    """Store a rule in the place of this home's earlier ones on its text or title; return those."""
    target = _target(rule)
    with writing(db):
        earlier = [old for old in listed(db) if old.origin != "pack" and _target(old) == target]
        exchange_rules(db, earlier, [])
        return earlier + add_rules(db, [rule])


def find(db: Database, kind: Kind, text: str, subject: str = "") -> list[Rule]:
    """The rules of a kind on a text, however its case and spacing were typed."""
    target = _target(Rule(kind, text, title=subject))
    found = [rule for rule in listed(db) if rule.kind == kind and _target(rule) == target]
    if not found:
        raise UserError("There is no such rule: `eed-assist rules` lists them.")
    return found


def remove(db: Database, rules: Iterable[Rule]) -> list[Rule]:
    """Remove those of the rules that are this home's own, and return them."""
    own = [rule for rule in rules if rule.origin != "pack"]
    if not own:
        raise UserError("That rule came with the pack: ask your team lead to change it.")
    exchange_rules(db, own, [])
    return own


def set_mode(db: Database, mode: str, on: bool) -> None:
    """`mode` is APPROVED_ONLY or NO_ONE_OFFS. Each is switched without touching the other."""
    modes = [rule for rule in listed(db) if (rule.kind, rule.text) == ("mode", mode)]
    if on:
        add(db, Rule("mode", mode))
    elif any(rule.origin == "pack" for rule in modes):
        raise UserError(f"The pack has set {mode} mode: ask your team lead to change it.")
    else:
        exchange_rules(db, modes, [])
