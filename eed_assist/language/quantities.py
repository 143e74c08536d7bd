"""Prices, periods and other numbers in a text, and the other ways to write them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from num2words import num2words

from eed_assist.text import LETTER, UNSPACED
from eed_assist.word_lists import read_word_lists

_DATA = read_word_lists(__package__, "quantities")
LARGER_NUMBERS: list[str] = _DATA["numbers"]["larger"]
_NAMES: dict[str, dict[str, list[str]]] = _DATA["units"]  # by language, then by unit
_CODES: dict[str, str] = _DATA["codes"]
UNITS = {name: unit for units in _NAMES.values() for unit, names in units.items() for name in names}
UNITS |= {code.lower(): sign for sign, code in _CODES.items()} | {s: s for s in (*_CODES, "%")}
_IN_WORDS = (*range(1, 101), 120, 180, 200, 500)
_DIGITS = r"\d{1,3}(?:[,.]\d{3})+(?:[.,]\d\d)?(?!\d)|\d{1,12}(?:[.,]\d{1,4})?"
_CURRENCY = "|".join((*map(re.escape, _CODES), *(rf"\b{code}" for code in _CODES.values())))

# Only after these words is "a month" a period: "$75 a month" is a rate.
_ONE_PERIOD = re.compile(
    r"\b(?:within|takes|lasts|up to|valid for) (?P<period>an? (?P<name>hour|day|week|month|year))\b"
    r"(?! (?:or|and a)\b)",
    re.IGNORECASE,
)


class Measurement(NamedTuple):
    values: tuple[Decimal, ...]  # two for a range
    unit: str  # a key of the data file, or else the word after the number
    start: int
    end: int
    name: str  # the unit as written, in lower case

    @property
    def dimension(self) -> str:
        """Quantities of one dimension can contradict each other."""
        return "time" if self.unit in _DATA["days"] else self.unit

    @property
    def size(self) -> tuple[float, ...]:
        days = _DATA["days"].get(self.unit, 1)
        return tuple(round(float(value) * days, 6) for value in self.values)

    def agrees(self, other: "Measurement") -> bool:
        """A figure within a range agrees with it, as "up to 5 days" with "3 to 5 days"."""
        sizes = [self.size, other.size]
        if {self.unit, other.unit} == {"week", "working day"}:
            sizes = [
                tuple(float(value) * (5 if one.unit == "week" else 1) for value in one.values)
                for one in (self, other)
            ]
        single, either = sorted(sizes, key=len)
        return single == either or (len(single) == 1 and either[0] <= single[0] <= either[-1])


def _spaced(text: str) -> str:
    return re.sub(r"[\s-]+", " ", text.lower())


@cache
def _number_words() -> dict[str, int]:
    return {_spaced(num2words(n, lang=language)): n for language in _NAMES for n in _IN_WORDS}


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For quantities in digits, and for the name of a unit, which number words may precede."""
    longest_first = sorted((name for name in UNITS if name[0].isalpha()), key=len, reverse=True)
    name = f"(?:{'|'.join(longest_first)})\\b".replace(" ", r"[\s-]")
    in_digits = (
        rf"(?:(?P<sign>{_CURRENCY}) ?|(?<![^\W{UNSPACED}])(?<![#{{/:.,-]))(?P<first>{_DIGITS})"
        rf"(?: ?(?:[-–]|to|bis|à) ?(?:{_CURRENCY})?(?P<second>{_DIGITS}))?(?![\d:]|[/.,]\d)"
        rf"(?(sign)|[ \-‑]?(?:calendar )?(?P<unit>{name}|{_CURRENCY}|%|[{UNSPACED}]|{LETTER}+))"
    )
    return re.compile(in_digits, re.IGNORECASE), re.compile(rf"(?<=\w)[ -]({name})", re.IGNORECASE)


def quantities(text: str) -> list[Measurement]:
    in_digits, unit_name = _patterns()
    found = []
    for match in in_digits.finditer(text):
        name = _spaced(match["sign"] or match["unit"])
        values = tuple(_value(digits) for digits in match.group("first", "second") if digits)
        found.append(Measurement(values, UNITS.get(name, name), *match.span(), name))
    for match in unit_name.finditer(text):
        before = list(re.finditer(r"[^\s-]+", text[max(0, match.start() - 40) : match.start()]))
        for first in before[-4:]:
            words, name = first.string[first.start() :], _spaced(match[1])
            if (value := _number_words().get(_spaced(words))) and name in UNITS:
                start = match.start() - len(words)
                found.append(Measurement((Decimal(value),), UNITS[name], start, match.end(), name))
                break
    for match in _ONE_PERIOD.finditer(text):
        name = match["name"].lower()
        found.append(Measurement((Decimal(1),), name, *match.span("period"), name))
    return sorted(found, key=lambda quantity: quantity.start)


@lru_cache(maxsize=8192)
def figures(text: str) -> frozenset[tuple[str, tuple[float, ...]]]:
    """Its quantities, which are equal however they are written, as "3 days" and "72 hours" are."""
    return frozenset((one.dimension, one.size) for one in quantities(text))


def has_number(text: str) -> bool:
    return any(map(str.isdigit, text)) or not _number_words().keys().isdisjoint(
        _spaced(text).split()
    )


def _value(digits: str) -> Decimal:
    """A mark before three digits groups thousands, and any other is a decimal point."""
    return Decimal(
        re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d))", "", digits).replace(",", ".", 1).replace(",", "")
    )


def respellings(old: str, new: str = "") -> dict[str, str]:
    """Other ways to write a phrase's number, each with the new phrase in the same manner."""
    before = next((q for q in quantities(old) if len(q.values) == 1 and q.name in UNITS), None)
    if before is None:
        return {}
    alike = (q for q in quantities(new) if q.dimension == before.dimension and len(q.values) == 1)
    after = next(alike, None)
    found: dict[str, str] = {}
    for style in _styles(before):
        key = old[: before.start] + style.written(before) + old[before.end :]
        changed = new[: after.start] + style.written(after) + new[after.end :] if after else new
        found.setdefault(key, changed)
    return found


class _Style(NamedTuple):
    form: str  # with {number}, and with {sign}, {code} or {name}
    number: str  # "words", or a key of _MARKS
    language: str = "en"
    name: int = 1  # which of the unit's names

    def written(self, quantity: Measurement) -> str:
        value, unit = quantity.values[0], quantity.unit
        names = _NAMES[self.language].get(unit) or [quantity.name]
        name = names[0 if value == 1 else min(self.name, len(names) - 1)]
        # German writes its nouns with a capital.
        name = name.capitalize() if self.language == "de" else name
        return self.form.format(
            number=self._number(value), sign=unit, code=_CODES.get(unit), name=name
        )

    def _number(self, value: Decimal) -> str:
        whole = value == int(value)
        if self.number == "words" and whole:
            return str(num2words(int(value), lang=self.language))
        thousands, cents = _MARKS.get(self.number, ("", ""))
        digits = f"{value:,.2f}" if cents or not whole else f"{value:,.0f}"
        return digits.translate({ord(","): thousands, ord("."): cents or "."})


# The marks between thousands and before cents, in each way of writing a number.
_MARKS = {"1000": ("", ""), "1,000": (",", ""), "1,000.00": (",", "."), "1.000,00": (".", ",")}


def _styles(quantity: Measurement) -> Iterator[_Style]:
    unit = quantity.unit
    signs = ("{sign}{number}", "{sign} {number}", "{code} {number}", "{number} {code}")
    for form in (
        *signs * (unit in _CODES),
        *("{number}{sign}", "{number} {sign}") * (len(unit) == 1),
    ):
        yield from (_Style(form, number) for number in _MARKS)
    for language, units in _NAMES.items():
        names = units.get(unit, [])
        if quantity.name in names or len(unit) == 1:
            for place in range(len(names))[::-1]:
                # English joins a number to a singular before a noun: "a 30-day trial".
                joined = not place and language == "en" and quantity.values[0] != 1 and unit != "%"
                form = "{number}-{name}" if joined else "{number} {name}"
                numbers = (*_MARKS, "words") if unit in _CODES else ("1000", "words")
                yield from (_Style(form, number, language, place) for number in numbers)
