"""Joining past chats with their records, and learning from both how the team uses its fields."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Record, Turn
from eed_assist.language.questions import as_searched
from eed_assist.privacy.fields.in_view import LaterRecord, day_of, quoted_fields
from eed_assist.privacy.fields.slotting import with_field_slots
from eed_assist.privacy.fields.states import FieldUsage, StateCounts
from eed_assist.privacy.fields.values import Fields, flat
from eed_assist.privacy.slots import FIELD_SLOT
from eed_assist.store import history
from eed_assist.store.records import customer_address, find_records, named_ids, record_sources

SAMPLED_CHATS = 5000
COMPARED = 20  # of one customer's records, the last in the table
# A word is a field's unit if it follows that field's value in so many replies, with more than one
# value, and if that is this share of the times that it follows any number.
UNIT_REPLIES, UNIT_SHARE = 3, 0.6
_COUNTED = re.compile(r"(?<![\w.,:])(\d\d?) ([^\W\d]{4,})")


def joiner(db: Database, usage: FieldUsage) -> Callable[[Record], Record]:
    """A function that gives each reply with no record of its own the one that it quotes most."""
    if not any(source.count for source in record_sources(db)):
        return lambda stored: stored

    def join(stored: Record) -> Record:
        chat = stored.chat
        if stored.origin == "pack":
            return stored
        address = customer_address(chat.turns)
        ids = [] if address else list(chain(*named_ids(as_searched(chat).turns)))
        if not (found := [one.fields for one in find_records(db, address, ids)[-COMPARED:]]):
            return stored
        turns = tuple(_with_quoted(turn, found, usage) for turn in chat.turns)
        return replace(stored, chat=replace(chat, turns=turns))

    return join


def _with_quoted(turn: Turn, records: list[Fields], usage: FieldUsage) -> Turn:
    if turn.role != "agent" or turn.record:
        return turn
    slotted = [with_field_slots(turn.text, one, usage, day_of(turn)) for one in records]
    best = max(range(len(records)), key=lambda n: len(FIELD_SLOT.findall(slotted[n])))
    return (
        replace(turn, record=LaterRecord(records[best])) if quoted_fields(slotted[best]) else turn
    )


def learn_usage(db: Database) -> FieldUsage:
    chats, counts = list(history.with_records(db, SAMPLED_CHATS)), StateCounts()
    for chat in chats:
        for fields in _different_records(chat):
            counts.add(fields)
    states, sources = counts.shares(), record_sources(db)
    for source in sources:
        states |= {key: states.get(key, {}) | shares for key, shares in source.states.items()}
    columns = sorted({key for source in sources for key in source.states})
    return FieldUsage(states, _units(turn for chat in chats for turn in chat.turns), columns)


def _different_records(chat: Chat) -> list[Fields]:
    """One of each kind, so that a long chat makes no value shared. A pack has only states."""
    found: dict[object, Fields] = {}
    for turn in chat.turns:
        terms = (term.partition("=") for term in turn.state)
        in_view = turn.record if turn.role == "agent" else None
        if fields := flat(in_view or {key: value for key, _, value in terms if value}):
            found[frozenset(fields)] = fields
    return list(found.values())


def _units(turns: Iterable[Turn]) -> dict[str, list[str]]:
    """Such as "credits" for the field "price", from "That comes to 23 credits"."""
    words, quotes = Counter[str](), dict[tuple[str, str], list[str]]()
    for turn in turns:
        if turn.role == "agent" and turn.record:
            for number, word in _COUNTED.findall(turn.text.lower()):
                words[word] += 1
                for key in (key for key, value in flat(turn.record).items() if value == number):
                    quotes.setdefault((key, word), []).append(number)
    units: dict[str, list[str]] = {}
    for (key, word), numbers in sorted(quotes.items()):
        if len(numbers) >= max(UNIT_REPLIES, UNIT_SHARE * words[word]) and len(set(numbers)) > 1:
            units.setdefault(key, []).append(word)
    return units
