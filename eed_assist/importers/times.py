"""Times as exports and spreadsheets spell them, turned into ISO 8601 in UTC."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any, Literal

from dateutil import parser

from eed_assist.importers.vocabulary import any_of, word_lists

DateOrder = Literal["dmy", "mdy", "ymd"]
Numbers = tuple[int, int, int]

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_AMERICAN_ORDERS: tuple[DateOrder, ...] = ("mdy", "dmy", "ymd")
# This starts a time such as 03/04/25, whose order of day and month is settled once the whole file
# is read.
_PENDING = "?"
_CLEAN = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", re.ASCII)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_MAIL_STYLE = re.compile(r"[A-Z][a-z]{2},? .* [+-]\d{4}\b.*")
_WORDS = word_lists("times")
_PERIODS = {
    word: period for period in ("morning", "afternoon", "noon", "night") for word in _WORDS[period]
}
_PERIOD = rf"[ap]\.?\s?m\.?|{any_of(_PERIODS)}"
_NUMERIC_DATE = r"(\d{1,4})[-/.年년]\s?(\d{1,2})[-/.月월]\s?(\d{1,4})[.日일]?"
# These two are shared with the reader of WhatsApp, whose lines start with them.
CLOCK = (
    rf"(?:({_PERIOD})\s?)?(\d{{1,2}})[:.h](\d\d)(?:[:.](\d\d)(?:\.\d{{1,9}})?)?(?:\s?({_PERIOD}))?"
)
BEFORE_CLOCK = rf"[,،T]?\s{{0,2}}(?:{any_of(_WORDS['at'])},?\s)?"
_STAMP = re.compile(
    rf"{_NUMERIC_DATE}(?:{BEFORE_CLOCK}{CLOCK})?\s?(?:Z|UTC|GMT)?\s?([+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_EXCEL_EPOCH = datetime(1899, 12, 30)


def _iso(time: datetime) -> str:
    if time.tzinfo:
        time = time.astimezone(UTC).replace(tzinfo=None)
    return time.isoformat(timespec="milliseconds" if time.microsecond >= 1000 else "seconds") + "Z"


def _from_number(number: float) -> datetime:
    if 20_000 < number < 80_000:  # a spreadsheet's count of days
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    if not 1e8 < number < 1e20:
        raise ValueError(number)
    while number > 1e11:  # milli-, micro- or nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _day(numbers: Numbers, order: DateOrder) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None


def _on_24_hours(hour: int, word: str) -> int:
    period = _PERIODS.get(word) or ("afternoon" if word[0] == "p" else "morning")
    late = {"afternoon": True, "noon": hour != 11, "night": 6 <= hour < 12}.get(period, False)
    return hour if hour > 12 else hour % 12 + 12 * late


class TimestampParser:
    """Reads one file's times. Whether 03/04/25 is in March depends on all its other dates."""

    def __init__(self, order: DateOrder | None = None) -> None:
        self.unreadable = 0
        self._chosen = order
        self._dates: set[Numbers] = set()
        self._american = False

    def read(self, value: Any) -> str | None:
        """The time, to be passed through `settle` once the file has been read."""
        try:
            if isinstance(value, str):
                return value if _CLEAN.fullmatch(value) else self._read(value.strip())
            return _iso(_from_number(value))
        except (ValueError, OverflowError, OSError, TypeError):
            self.unreadable += 1
            return None

    def _read(self, text: str) -> str:
        if len(text) > 80:
            raise ValueError(text)
        if text[4:5] == "-" or (len(text) == 8 and text.isdigit()):
            with suppress(ValueError):
                return _iso(datetime.fromisoformat(text))
        if _NUMBER.fullmatch(text):
            return _iso(_from_number(float(text.replace(",", "."))))
        if match := _STAMP.fullmatch(text):
            return self._pending(match)
        if _MAIL_STYLE.fullmatch(text) and not text.count("M "):
            return _iso(parsedate_to_datetime(text))
        with warnings.catch_warnings(action="ignore"):  # about zone names that it does not know
            parsed = parser.parse(text, default=datetime.min)
        if parsed.year == datetime.min.year:  # only a time of day
            raise ValueError(text)
        return _iso(parsed)

    def _pending(self, match: re.Match[str]) -> str:
        first, second, third, before, hours, minutes, seconds, after, zone = match.groups()
        hour = int(hours or 0)
        if half := before or after:
            hour = _on_24_hours(hour, half.lower())
            self._american |= half in ("AM", "PM") and "/" in match[0]
        self._dates.add((int(first), int(second), int(third)))
        clock = f"{hour:02}:{int(minutes or 0):02}:{int(seconds or 0):02}{zone or ''}"
        return f"{_PENDING}{first} {second} {third} {clock}"

    @cached_property
    def _ranked(self) -> list[tuple[tuple[int, bool, int], DateOrder]]:
        """The orders of day, month and year, the likeliest first.

        That one gives the fewest impossible dates, then none in the future, then the shortest span
        of time.
        """
        tomorrow, ranked = date.today() + timedelta(1), []
        for order in _AMERICAN_ORDERS if self._american else _ORDERS:
            days = [day for numbers in self._dates if (day := _day(numbers, order))]
            last, first = max(days, default=date.max), min(days, default=date.min)
            ranked.append(
                ((len(self._dates) - len(days), last > tomorrow, (last - first).days), order)
            )
        return sorted(ranked, key=lambda entry: (entry[1] != self._chosen, entry[0]))

    @property
    def assumed(self) -> DateOrder | None:
        """The order taken, if day and month could as well stand the other way round."""
        if self._chosen or all(first == second for first, second, _ in self._dates):
            return None
        possible = [order for rank, order in self._ranked if not rank[0] and not rank[1]]
        return possible[0] if {"dmy", "mdy"} <= set(possible) else None

    def settle(self, time: str | None) -> str | None:
        if not time or time[0] != _PENDING:
            return time
        first, second, third, clock = time[1:].split()
        for _, order in self._ranked:
            if day := _day((int(first), int(second), int(third)), order):
                with suppress(ValueError, OverflowError):
                    return _iso(datetime.fromisoformat(f"{day}T{clock}"))
        self.unreadable += 1
        return None
