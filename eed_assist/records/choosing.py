"""Which record a chat is about. A record is filled in only for the address that it belongs to."""

import re
import time
from collections.abc import Sequence

import msgspec

from eed_assist.chat import Turn
from eed_assist.language.words import content_stems
from eed_assist.privacy.fields.values import EMAIL, ID, NAME, Fields, id_key, id_number, is_item
from eed_assist.store.records import SEARCHED_CHARS, SEARCHED_TURNS, CustomerRecord, named_ids
from eed_assist.text import plural

# A reply from an older export needs a check. A nightly export is never this old unless it has
# stopped.
OLD_HOURS = 36
LOOKUP_SECONDS = 5.0  # A live system has this long to answer.
FRESH_SECONDS = 60  # Its answer, or its failure, is kept in memory for this long.
UNCONFIRMED = "rests on a record that may not be this customer's"
SEVERAL = "This customer has several records, and names none of them."


class RecordChoice(msgspec.Struct, frozen=True):
    records: tuple[CustomerRecord, ...] = ()  # all that may be this customer's
    chosen: CustomerRecord | None = None
    fields: Fields = {}  # what may be filled in: the chosen record's, and the helpdesk's
    check: str = ""  # why a reply that rests on them must be read first
    warning: str = ""  # a sentence for the agent

    @property
    def summary(self) -> str:
        doubt = "Is it theirs? " * (self.check == UNCONFIRMED)
        return doubt + summary(self.chosen or CustomerRecord(self.fields))


def choose_record(
    turns: Sequence[Turn],
    address: str,
    found: Sequence[CustomerRecord],
    picked: CustomerRecord | None = None,
) -> RecordChoice:
    """Choose the record that a chat is about.

    `found` holds the records with the customer's address or with an id from the chat. `picked` is
    the one that the agent chose, if any.
    """
    own = tuple(one for one in found if not address or one.address in ("", address))
    for one in own:
        if picked and (one.id or one.fields) == (picked.id or picked.fields):
            return _choice(own, one, address)
    for ids in named_ids(turns):
        keys = set(map(id_key, ids))
        if named := [one for one in own if keys & {one.id, id_number(one.id)}]:
            return _choice(own, _only(named, turns), address)
        if other := next((one for one in found if one.id in keys), None):
            warning = f"{other.fields[ID]} belongs to another address, so nothing is filled in."
            return RecordChoice(own, warning=warning)
        shapes = {_shape(one.id) for one in own}
        if unknown := next((one for one in ids if _shape(id_key(one)) in shapes), None):
            return RecordChoice(own, warning=f"{unknown} is not in the records.")
    return _choice(own, _only(own, turns), address)


def _choice(
    own: tuple[CustomerRecord, ...], chosen: CustomerRecord | None, address: str
) -> RecordChoice:
    if not chosen:
        return RecordChoice(own, warning=SEVERAL if own else "")
    check = ""
    if not address or not chosen.address:
        check = UNCONFIRMED
    elif chosen.exported and time.time() - chosen.exported > OLD_HOURS * 3600:
        check = f"rests on a record that is {age(chosen.exported)}"
    return RecordChoice(own, chosen, chosen.fields, check)


def _only(records: Sequence[CustomerRecord], turns: Sequence[Turn]) -> CustomerRecord | None:
    """The one record, or the one whose item the customer's words name more than any other's."""
    if len(records) <= 1:
        return next(iter(records), None)
    asked = [turn.text[:SEARCHED_CHARS] for turn in turns if turn.role == "customer"]
    said = set(content_stems(" ".join(asked[-SEARCHED_TURNS:])))
    items = (" ".join(v for key, v in one.fields.items() if is_item(key)) for one in records)
    named = [len(said.intersection(content_stems(item))) for item in items]
    return records[named.index(max(named))] if named.count(max(named)) == 1 else None


def _shape(key: str) -> str:
    """An id with each digit as 0, so that "hl5482" and "hl6001" have the same shape."""
    return re.sub(r"\d", "0", key)


def summary(record: CustomerRecord) -> str:
    """A record on one line: its id, age and item come first, as the line may be cut short."""
    keys = [key for key in record.fields if key not in (ID, EMAIL, NAME)]
    values = (record.fields[key] for key in sorted(keys, key=lambda key: not is_item(key)))
    return " · ".join(filter(None, [record.fields.get(ID), age(record.exported), *values]))[:200]


def age(exported: float | None) -> str:
    if exported is None:
        return "live"
    minutes = max(0, int(time.time() - exported) // 60)
    for unit, length in ("day", 1440), ("hour", 60):
        if minutes >= 2 * length:
            return f"{minutes // length} {unit}s old"
    return f"{plural(minutes, 'minute')} old"
