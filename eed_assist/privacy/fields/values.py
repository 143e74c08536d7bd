"""A record as flat fields, and what its headings and values tell."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from eed_assist.privacy.detectors.values import find_values
from eed_assist.privacy.slots import IDS
from eed_assist.text import one_line
from eed_assist.word_lists import read_word_lists

Fields = dict[str, str]  # the values that are not empty, by the key of their field

# The keys that a table's own headings are replaced by.
ID, EMAIL, NAME, ITEM = "id", "customer_email", "customer_name", "item"
MOST_FIELDS = 120  # A record keeps at most this many fields.
KEY_CHARS = 60  # A field's key is cut to this length.
VALUE_CHARS = 500  # A value is cut to this length.
DEPTH = 3  # Objects inside a record are read to this depth.
HEADINGS: dict[str, list[str]] = {
    kind: words.split() for kind, words in read_word_lists(__package__, "headings").items()
}

_BRACES = str.maketrans("{}", "()")  # Braces in a value are replaced, or it could pass for a slot.
_NO_MONEY = re.compile(r"[^\w\s]?0[.,]00")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?=$|[T ]\d\d:)")
_TIME = re.compile(r"(?:\d{4}-\d\d-\d\d[T ])?([01]?\d|2[0-3]):([0-5]\d)(?::\d\d)?")
_NUMBER = re.compile(
    r"[€£$₹₽¥]? ?(?P<whole>0|[1-9]\d{0,8}|[1-9]\d{0,2}(?:[,. ]\d{3}){1,2})"
    r"(?:[.,](?P<cents>\d\d?))?(?: ?[€£$₹₽¥])?"
)
_PREFIXED_ID = re.compile(r"\D+(\d{4,})")
_BARE_ID = re.compile(r"\W*(\d{3,})\W*")


@lru_cache(maxsize=4096)
def key_of(heading: str) -> str:
    """A heading as a key: "tracking_number" for both "Tracking Number" and "TrackingNumber"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", heading)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))[:KEY_CHARS]


def label(key: str) -> str:
    return key.replace("_", " ").capitalize()


def is_secret(key: str) -> bool:
    return "card_number" in key or has_word(key, "secret")


def has_word(key: str, kind: str) -> bool:
    return any(word in HEADINGS[kind] for word in key.split("_"))


def is_item(key: str) -> bool:
    return key in HEADINGS["item"]


def flat(record: Mapping[str, Any]) -> Fields:
    """Any JSON object as fields. A list's values are joined, and a sum of 0.00 counts as empty."""
    found: dict[str, dict[str, None]] = {}
    for key, value in _leaves(record, "", DEPTH):
        text = one_line(str(value)[:VALUE_CHARS]).translate(_BRACES)
        if key and text and not _NO_MONEY.fullmatch(text) and not is_secret(key):
            found.setdefault(key, {})[text] = None
    return {key: ", ".join(found[key])[:VALUE_CHARS] for key in list(found)[:MOST_FIELDS]}


def _leaves(value: Any, key: str, depth: int) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for name, inner in value.items() if depth else ():
            yield from _leaves(inner, key_of(f"{key} {name}"), depth - 1)
    elif isinstance(value, list):
        for inner in value:
            yield from () if isinstance(inner, list) else _leaves(inner, key, depth)
    elif value is not None:
        yield key, value


def date_of(value: str) -> date | None:
    if found := _DATE.match(value):
        with suppress(ValueError):
            return date.fromisoformat(found[0])
    return None


def time_of(value: str) -> str | None:
    """A value's time of day, such as "19:30".

    One with a time zone gives None, since the customer may live in another.
    """
    found = _TIME.fullmatch(value)
    return f"{int(found[1]):02}:{found[2]}" if found else None


def number_of(value: str) -> Decimal | None:
    found = _NUMBER.fullmatch(value)
    return found and Decimal(re.sub(r"\D", "", found["whole"]) + "." + (found["cents"] or "0"))


def id_key(value: str) -> str:
    """An id without its letter case and punctuation, so that "#HL-5482" equals "hl5482"."""
    return "".join(filter(str.isalnum, value.casefold()))


def id_number(value: str) -> str:
    """The number to which people shorten an id: "5482" for "#HL-5482". Other shapes give ""."""
    found = _PREFIXED_ID.fullmatch(id_key(value))
    return found[1] if found else ""


def ids_in(text: str) -> list[str]:
    """What may be ids in a message. A short number needs a label, or must stand alone."""
    if bare := _BARE_ID.fullmatch(text):
        return [bare[1]]
    return [
        text[span.start : span.end]
        for span in find_values(text)[0]
        if span.kind in IDS - {"username", "postcode"}
        or (span.kind == "phone" and text[span.start : span.end].isdecimal())
        or (span.kind == "token" and (not span.key[:1].isdigit() or text[: span.start][-1:] == "#"))
    ]
