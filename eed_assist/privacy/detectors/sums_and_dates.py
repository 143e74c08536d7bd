"""Reading amounts, dates and times, and writing dates and times the way a team does.

Equal values get equal keys: "1 in the afternoon" and "1 pm" are both "13:00".
"""

import re
from collections.abc import Callable

from eed_assist.privacy.languages import cue_pattern, cue_words

Quantity = tuple[int, int, str, str]  # start, end, kind, key

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
_MONTH_NUMBER = {month[:3].lower(): number for number, month in enumerate(MONTHS, 1)}
_MONTH = "|".join([*MONTHS, "Sept", *(month[:3] for month in MONTHS)])
_OTHER_MONTH = "|".join(sorted(cue_words("months")))
_CALENDAR = {*map(str.lower, MONTHS + WEEKDAYS), *cue_words("months"), *cue_words("calendar")}
_END = r"(?![A-Za-z\d])"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
# Its spaces are in brackets, since a verbose pattern would ignore bare ones.
_YEAR = r"(?:(?:,?[ \xa0]{1,2}|[ ]del?[ ])(?:19|20)\d\d(?![^\W_]|[.,:]\d))?"
_NUMBER = r"\d{1,9}(?:[,.]\d{3}(?!\d)){0,4}(?:[.,]\d\d?(?!\d))?"
_UNIT = rf"(?:{'|'.join(sorted(cue_words('currencies')))})\b|{cue_pattern('currency')}"
_PART = "morning|afternoon|evening|night"

_FROM_DIGIT = re.compile(
    rf"""(?P<amount>{_NUMBER})(?:(?P<sign>\ ?[€£$₹₽¥](?!\d))|(?=\ ?(?:{_UNIT})))
    |(?P<written>\d{{4}}-\d\d-\d\d(?!\d)|\d\d?(?P<by>[/-])\d\d?(?P=by)(?:19|20)?\d\d(?![\d/-])
        |{_DAY}\.[01]?\d\.(?:19|20)\d\d(?!\d)|(?:\d{{4}}年)?\d\d?月\d\d?[日号]
        |{_DAY}\.?\ (?:de\ )?(?:{_OTHER_MONTH})\b(?P<year>{_YEAR}))
    |(?P<day>{_DAY})(?:(?:st|nd|rd|th)?\ (?:of\ )?
        (?P<month>(?!may\ (?:be|not|have)){_MONTH})\b
        (?:(?<=\b[a-z]{{3}})(?<!may)\.(?=\ (?:19|20)\d\d\b))?{_YEAR}
        |(?P<ordinal>st|nd|rd|th)\b(?P<this>\ of\ (?:this|the)\ month)?)
    |(?P<hour>2[0-3]|[01]?\d)(?:(?::|\.(?=\d\d\ ?(?:[ap]m|uhr)\b))
        (?P<minute>[0-5]\d)(?![:\d]|\.\d))?
        (?P<clock>\ ?o['’]?\ ?clock|\ uhr\b|点(?:半|\d\d?分)?)?
        (?:\ ?(?P<half>[ap])(?:m{_END}|\.m\b\.?)|\ (?:in\ the|at)\ (?P<part>{_PART}))?""",
    re.I | re.X,
)
_PLAIN_NUMBER = re.compile(_NUMBER + _END)
_SIGN_BEFORE = re.compile(r"(?:[€£$₹₽¥￥]|\b(?:usd|eur|gbp|chf|rs\.?)) ?$", re.I)
_BALANCE_BEFORE = re.compile(
    r"\b(?:balance|refund(?:ed|ing)?|charged|owe)(?: (?:is|was|of|you|now)){0,2} $", re.I
)
_COUNTED = re.compile(r" ?%|-| (?:times|days?|weeks?|months?|items?|hours?|of|to)\b")
_MONTH_BEFORE = re.compile(rf"\b({_MONTH})\.? (?:the )?$", re.I)
_DAY_AFTER_MONTH = re.compile(rf"({_DAY})(?:st|nd|rd|th)?{_END}(?![:.]\d){_YEAR}", re.I)
_DAY_AND_MONTH = re.compile(rf"(?!24/7|1/[234]\b){_DAY}/{_DAY}(?![\d/])")
_RANK = re.compile(
    r" (?!(?:at|to|and|or|for|in|of|is|on|until|till|through|thru|please|instead|if|with|from|but|"
    r"i|would|will|works|then|so)\b)\w",
    re.I,
)


def quantity_at(text: str, start: int) -> Quantity | None:
    """The amount, date or time whose first digit stands at `start`."""
    before = text[max(0, start - 26) : start]
    last = before[-12:].lower().rstrip(". ").rpartition(" ")[2]
    if (sign := _SIGN_BEFORE.search(before[-5:])) and (number := _PLAIN_NUMBER.match(text, start)):
        return start - len(sign[0]), number.end(), "amount", _amount(number[0])
    if last[:3] in _MONTH_NUMBER or last == "the":
        month, day = _MONTH_BEFORE.search(before), _DAY_AFTER_MONTH.match(text, start)
        if month and day and (month[1] != "may" or not day[0].isdigit()):
            return start - len(month[0]), day.end(), "date", _date(month[1], day[1])
    if last in ("on", "by", "until", "since") and (short := _DAY_AND_MONTH.match(text, start)):
        return start, short.end(), "date", short[0]
    match = _FROM_DIGIT.match(text, start)
    if match and (found := _read(match, before, last)):
        return found
    if last in ("is", "was", "of", "you", "now", "charged", "owe", "refund", "refunded"):
        number = _PLAIN_NUMBER.match(text, start)
        if number and _BALANCE_BEFORE.search(before) and not _COUNTED.match(text, number.end()):
            return start, number.end(), "amount", _amount(number[0])
    return None


def _read(match: re.Match[str], before: str, last: str) -> Quantity | None:
    start, end = match.span()
    if match["amount"]:
        return start, end, "amount", _amount(match["amount"])
    if match["written"]:
        return start, end, "date", match[0].removesuffix(match["year"] or "").lower()
    if match["month"]:
        return start, end, "date", _date(match["month"], match["day"])
    if match["ordinal"]:  # "on the 9th" is a date, and "the 9th floor" is none
        dated = match["this"] or (
            last in ("the", "on", "from", "to", "until", "till")
            and not _RANK.match(match.string, end)
        )
        return (start, end, "date", _date("", match["day"])) if dated else None
    marked = match["minute"] or match["clock"] or match["half"] or match["part"]
    if not marked or before.endswith((":", "+")):
        return None
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if half := (match["half"] or match["part"] or "").lower():
        hour = hour % 12 + (0 if half in ("a", "morning") else 12)
    # With no sign of the half of the day, a time can only be repeated as it was written.
    exact = half or (hour > 12 and not match["clock"])
    key = f"{hour:02}:{minute:02}" if exact else "~" + match.string[start:end].lower()
    return start, end, "time", key


def _amount(number: str) -> str:
    return "$" + re.sub(r"[.,]00$|,(?=\d{3})", "", number)


def _date(month: str, day: str) -> str:
    return f"{_MONTH_NUMBER.get(month[:3].lower(), 0):02}|{int(day):02}"


def same_moment(first: str, second: str) -> bool:
    """Whether two keys can mean one moment: "the 9th" may be March 9th."""
    return first == second or (first[2:] == second[2:] and "00|" in (first[:3], second[:3]))


def is_calendar_word(word: str) -> bool:
    """Whether a word in lower case names a day, a month or the like, or several of them."""
    return word in _CALENDAR or word.removesuffix("s").rstrip("'") in _CALENDAR


def ordinal(day: int) -> str:
    return f"{day}{'th' if 10 < day < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def _twelve(gap: str, halves: tuple[str, str], zeros: str) -> Callable[[int, int], str]:
    return lambda hour, minute: (
        f"{(hour - 1) % 12 + 1}{f':{minute:02}' if minute else zeros}{gap}{halves[hour >= 12]}"
    )


# These are the ways to write a time or a date. Each is named by how it writes the value in
# _EXAMPLE.
_WRITERS: dict[str, list[Callable[[int, int], str]]] = {
    "time": [
        _twelve(gap, halves, zeros)
        for zeros in ("", ":00")
        for halves in (("am", "pm"), ("AM", "PM"))
        for gap in (" ", "")
    ]
    + [lambda hour, minute: f"{hour:02}:{minute:02}"],
    "date": [
        lambda month, day: f"{MONTHS[month - 1]} {ordinal(day)}",
        lambda month, day: f"{MONTHS[month - 1]} {day}",
        lambda month, day: f"{ordinal(day)} {MONTHS[month - 1]}",
        lambda month, day: f"{day} {MONTHS[month - 1]}",
    ],
}
_EXAMPLE = {"time": (21, 0), "date": (3, 9)}
_STYLES = {
    kind: {write(*_EXAMPLE[kind]): write for write in writers} for kind, writers in _WRITERS.items()
}
_EXACT = re.compile(r"(?!00\|)(\d\d)[:|](\d\d)")


def styles_of(kind: str, key: str, text: str) -> list[str]:
    """The ways of writing that give this text."""
    if not (exact := _EXACT.fullmatch(key)):
        return []
    numbers = int(exact[1]), int(exact[2])
    return [style for style, write in _STYLES[kind].items() if write(*numbers) == text]


def written(kind: str, key: str, text: str, style: str) -> str:
    """A date or a time in the team's style, or as it was written if that is not possible."""
    if key.startswith("00|"):
        return "the " + ordinal(int(key[3:]))
    exact, write = _EXACT.fullmatch(key), _STYLES[kind].get(style)
    has_year = kind == "date" and text[-4:].isdigit()
    return write(int(exact[1]), int(exact[2])) if exact and write and not has_year else text
