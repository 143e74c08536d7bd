"""The styles in which a team may write a record's date, time or sum. A slot names its style."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from functools import lru_cache

from eed_assist.privacy.detectors.sums_and_dates import MONTHS, WEEKDAYS, ordinal, written
from eed_assist.privacy.fields.values import date_of, number_of, time_of

AS_IT_STANDS = ""

_DATES = {
    "day_month": "{day} {month}",
    "month_day": "{month} {day}",
    "nth_month": "{nth} {month}",
    "month_nth": "{month} {nth}",
    "nth_of_month": "{nth} of {month}",
    "day_mon": "{day} {mon}",
    "day_sept": "{day} {sept}",
    "mon_day": "{mon} {day}",
    "sept_day": "{sept} {day}",
    "nth_mon": "{nth} {mon}",
    "mon_nth": "{mon} {nth}",
}
_DATES |= {
    f"{name}_year": form + ("," if form.endswith(("{day}", "{nth}")) else "") + " {year}"
    for name, form in _DATES.items()
}
_DATES |= {
    f"weekday_{name}": "{weekday}" + (" " if form.startswith(("{day}", "{nth}")) else ", ") + form
    for name, form in _DATES.items()
}
_DATES |= {
    "iso_day": "{year}-{number:02}-{day:02}",
    "slashed_day_month": "{day:02}/{number:02}/{year}",
    "slashed_month_day": "{number}/{day}/{year}",
    "dotted_day_month": "{day:02}.{number:02}.{year}",
    "chinese_day": "{number}月{day}日",
}
# Each with the example by which privacy/detectors/sums_and_dates.py knows it.
_TIMES = {"pm": "9 pm", "close_pm": "9pm", "capital_pm": "9 PM", "clock": "21:00"}
_COMMA_FOR_POINT = str.maketrans(",.", ".,")
_NUMBERS: dict[str, Callable[[Decimal], str]] = {
    "sum": lambda number: f"{number:,.2f}".removesuffix(".00"),
    "cents": lambda number: f"{number:,.2f}",
    "comma_cents": lambda number: f"{number:,.2f}".translate(_COMMA_FOR_POINT),
    "ungrouped_cents": lambda number: f"{number:.2f}",
    "short": lambda number: f"{number:.2f}".rstrip("0").rstrip("."),
}


@lru_cache(maxsize=4096)
def writings(value: str) -> dict[str, str]:
    """A value in each style that suits it. Where several give one text, the first is the usual."""
    found: dict[str, str] = {}
    if day := date_of(value):
        parts = _parts(day)
        found |= {style: form.format_map(parts) for style, form in _DATES.items()}
    if clock := time_of(value):
        found |= {style: written("time", clock, clock, like) for style, like in _TIMES.items()}
    if (number := number_of(value)) is not None:
        found |= {style: write(number) for style, write in _NUMBERS.items()}
    return found | {AS_IT_STANDS: value}


def _parts(day: date) -> dict[str, object]:
    month = MONTHS[day.month - 1]
    return {
        "weekday": WEEKDAYS[day.weekday()],
        "day": day.day,
        "nth": ordinal(day.day),
        "month": month,
        "mon": month[:3],
        "sept": "Sept" if day.month == 9 else month[:3],
        "number": day.month,
        "year": day.year,
    }
