"""Turning the values that a reply quotes from a record into slots for their fields."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from eed_assist.privacy.detectors.claims import claim_of
from eed_assist.privacy.fields.states import YES_OR_NO, FieldUsage
from eed_assist.privacy.fields.styles import AS_IT_STANDS, writings
from eed_assist.privacy.fields.values import (
    EMAIL,
    ID,
    NAME,
    Fields,
    date_of,
    has_word,
    id_key,
    id_number,
    is_item,
    number_of,
    time_of,
)
from eed_assist.privacy.slots import SLOT, field_slot
from eed_assist.privacy.words import COMMON, without_slots
from eed_assist.sentences import sentence_pieces
from eed_assist.text import LETTER

# A smaller whole number counts as quoted from the record only beside a word for its field.
SMALL_NUMBER = 100
SENTENCE_WORDS = 4  # A value with this many words is recognised in any letter case.
# A word names a field if it starts with the same so many letters as a word of its heading.
_STEM = 4
_WORD = re.compile(rf"{LETTER}+(?:-{LETTER}+)*")
_CURRENCY_BEFORE = re.compile(r"[€£$₹₽¥] ?$")
_PRICE = re.compile(r"[€£$₹₽¥] ?\d|\d ?[€£$₹₽¥%]|\d[.,]\d\d\b")
# A value is no quote where it is a part of a longer word, number, time or date.
_GLUED_BEFORE = re.compile(rf"(?:{LETTER}|\d[.,:/-])$")
_GLUED_AFTER = re.compile(rf"{LETTER}|(?<=\d)[.,:/-]\d|%| ?[ap]m\b")
_YEAR_AFTER = re.compile(r",? (?:19|20)\d\d\b")


class Quote(NamedTuple):
    start: int
    end: int
    key: str
    style: str = AS_IT_STANDS
    is_sure: bool = True  # False for a word that could as well be meant in general


def with_field_slots(
    text: str, fields: Fields, usage: FieldUsage, day: date | None = None, has_come: bool = False
) -> str:
    """A reply with the record's values as slots. A state in lower case, such as "cancelled", stays.

    `day` is the one on which it was written. If the record `has_come` just now, it is about that.
    """
    long = [key for key, value in fields.items() if len(value.split()) >= SENTENCE_WORDS]
    for key in long:  # these may hold several sentences
        if not usage.is_state_word(key, fields[key]):
            found = list(_whole(without_slots(text), key, fields[key]))
            text = _replaced(text, _chosen(text, found, fields, day))
    return "".join(_sentence(one, fields, usage, day, has_come) for one in sentence_pieces(text))


def _sentence(text: str, fields: Fields, usage: FieldUsage, day: date | None, sure: bool) -> str:
    bare = without_slots(text)
    found = [
        quote
        for key, value in fields.items()
        if key != EMAIL and value != fields.get(NAME)
        for quote in _quotes(bare, key, value, usage)
    ]
    quotes = _chosen(bare, found, fields, day)
    if doubtful := [quote for quote, _ in quotes if not quote.is_sure]:
        # "Plus is $4.50 a seat" holds for anyone, and "You have 9 seats on Plus" does not.
        rest = SLOT.sub("", _replaced(text, quotes))
        several = len({quote.key for quote, _ in quotes}) + (bare != text) > 1
        is_of_case = sure or several or claim_of(text.strip())
        rivals = {term.partition("=")[0] for term in usage.named(rest)}
        for quote in doubtful:
            compares = not is_item(quote.key) and (_PRICE.search(rest) or quote.key in rivals)
            # In "Purple is on back order at Hope", only one of two words is the item.
            again = is_item(quote.key) and any(o.key == quote.key for o in doubtful if o < quote)
            if compares or again or not is_of_case:
                quotes = [one for one in quotes if one[0] != quote]
    return _replaced(text, quotes)


def _quotes(text: str, key: str, value: str, usage: FieldUsage) -> Iterator[Quote]:
    if date_of(value) or time_of(value) or number_of(value) is not None:
        for style, written in writings(value).items():
            for start, end in _places(text, written) if written in text else ():
                if not _YEAR_AFTER.match(text, end) and _is_meant(text, start, end, key, usage):
                    yield Quote(start, end, key, style)
    elif is_item(key):
        yield from _whole(text, key, value)
        yield from _item_words(text, key, value)
    elif (" " in value or any(map(str.isdigit, value))) and not usage.is_state_word(key, value):
        yield from _whole(text, key, value.lstrip("#"))
        if key == ID and (number := id_number(value)):
            for shortened in id_key(value), value.lstrip("#").replace("-", " "), number:
                yield from _whole(text, key, shortened)
    elif not value.islower() and len(value) > 1 and value.lower() not in YES_OR_NO:
        is_state = usage.is_state_word(key, value)
        for start, end in _places(text, value):
            # The capital in "Shipped on Monday." marks no name.
            if start or " " in value or not (is_state or value.lower() in COMMON):
                yield Quote(start, end, key, is_sure=not is_state)
    else:  # a word in lower case is a quote only between quotation marks
        for start, end in _places(text, value):
            if text[max(0, start - 1) : start] + text[end : end + 1] in ("''", '""', "“”", "‘’"):
                yield Quote(start, end, key)


def _whole(text: str, key: str, value: str) -> Iterator[Quote]:
    lower = text.lower()
    same_places = len(lower) == len(text)  # "İ" grows in lower case
    found = _places(lower, value.lower()) if same_places else _places(text, value)
    return (Quote(start, end, key) for start, end in found)


def _places(text: str, value: str) -> Iterator[tuple[int, int]]:
    start = text.find(value) if value else -1
    while start >= 0:
        end = start + len(value)
        if not (
            _GLUED_BEFORE.search(text[max(0, start - 2) : start]) or _GLUED_AFTER.match(text, end)
        ):
            yield start, end
        start = text.find(value, end)


def _is_meant(text: str, start: int, end: int, key: str, usage: FieldUsage) -> bool:
    """Whether a number is the field's.

    With 14 seats, "14 seats" is, but "within 14 days" is not.
    """
    written = text[start:end]
    if not written.isdecimal() or int(written) >= SMALL_NUMBER:
        return True
    if _CURRENCY_BEFORE.search(text[max(0, start - 2) : start]):
        return True
    after = _WORD.findall(text[end : end + 40].lower())[:1]
    before = _WORD.findall(text[max(0, start - 40) : start].lower())[-2:] * (not after)
    return any(word in usage.units.get(key, ()) for word in after) or _names(key, after + before)


def _names(key: str, words: list[str]) -> bool:
    """Whether some words share one with a field's heading."""
    stems = {word[:_STEM] for word in key.split("_") if len(word) >= _STEM}
    return any(word[:_STEM] in stems for word in words)


def _item_words(text: str, key: str, value: str) -> Iterator[Quote]:
    """Quotes of some of an item's words. Agents shorten "Tubus Logo Evo rack" to "Tubus rack"."""
    wanted, start, end = _singulars(value), -1, -1
    for word in _WORD.finditer(text):
        if word[0].lower().removesuffix("s") in wanted:
            if start >= 0 and text[end : word.start()] != " ":
                yield Quote(start, end, key, is_sure=False)
                start = -1
            start, end = word.start() if start < 0 else start, word.end()
    if start >= 0:
        yield Quote(start, end, key, is_sure=False)


def _singulars(value: str) -> frozenset[str]:
    words = (word for word in _WORD.findall(value.lower()) if word not in COMMON)
    return frozenset(w.removesuffix("s") for w in words if len(w) > 2 and not w.isdecimal())


def _chosen(
    text: str, found: list[Quote], fields: Fields, day: date | None
) -> list[tuple[Quote, str]]:
    """Quotes that do not overlap, in order, each with its slot. The longest come first."""

    def is_coming(quote: Quote) -> bool:
        return bool(day and (quoted := date_of(fields[quote.key])) and quoted > day)

    def rank(quote: Quote) -> tuple[object, ...]:
        """If two fields have one value, prefer the nearer date, then the field that is named."""
        quoted = date_of(fields[quote.key])
        is_sum = _CURRENCY_BEFORE.search(text[max(0, quote.start - 2) : quote.start])
        return (
            quote.start - quote.end,
            not quote.is_sure,
            abs((quoted - day).days) if quoted and day else 0,
            is_coming(quote) != has_word(quote.key, "planned"),
            not _names(quote.key, _WORD.findall(text.lower())),
            bool(is_sum or quoted) == (quote.style == AS_IT_STANDS),
        )

    chosen: list[Quote] = []
    for quote in sorted(found, key=rank):
        if all(quote.end <= other.start or other.end <= quote.start for other in chosen):
            chosen.append(quote)
    return [(one, field_slot(one.key, one.style, is_coming(one))) for one in sorted(chosen)]


def _replaced(text: str, quotes: list[tuple[Quote, str]]) -> str:
    for quote, slot in reversed(quotes):
        text = text[: quote.start] + slot + text[quote.end :]
    return text
