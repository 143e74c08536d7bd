"""When two stretches of digits are the same number, however each of them is spaced."""

import re
from collections.abc import Container, Iterator, Sequence

FEWEST_DIGITS = 7  # A shorter number may equal a range or a list of sizes by chance.
_MOST_DIGITS = 24  # This is enough for a tracking number.
_KEY_DIGITS = 10

_GAP = r"(?:[^\w\0]|_){0,5}+"
_RUN = re.compile(rf"\d(?:{_GAP}\d){{{FEWEST_DIGITS - 1},}}+")
_GROUP = re.compile(r"\d+")
_LETTER = re.compile(r"[^\W\d_]")
# What may be dialled before a key: a zero, a country's code, or both.
_PREFIX = re.compile(r"\+\d{1,3}0?|00\d{1,3}0?|0")
_OPENING = re.compile(r"\(?\+ ?$|\($")


def digits_of(text: str) -> str:
    return "".join(_GROUP.findall(text))


def bare(value: str) -> str:
    """Its letters and digits, in lower case."""
    return "".join(filter(str.isalnum, value.lower()))


def phone_key(value: str) -> str:
    """The last ten digits, which leave out spaces and a country's prefix."""
    return bare(value)[-_KEY_DIGITS:]


def number_key(value: str) -> str:
    """The key of an id. One that is dialled with a zero first has the key of that phone number."""
    dialled = value.isdecimal() and _PREFIX.fullmatch(value[:-_KEY_DIGITS])
    return phone_key(value) if dialled else value


def long_number(value: str) -> str:
    """The digits of a value that has no letters and is too long to recur by chance, or ""."""
    digits = digits_of(value)
    return digits if len(digits) >= FEWEST_DIGITS and not _LETTER.search(value) else ""


def has_long_number(text: str) -> bool:
    return bool(_RUN.search(text))


def is_list(value: str) -> bool:
    """Whether several numbers stand in rising order, as sizes do."""
    numbers = [int(group) for group in _GROUP.findall(value)]
    return len(numbers) > 2 and numbers == sorted(numbers)


def spellings(
    text: str, ids: Container[str], phones: Container[str]
) -> Iterator[tuple[int, int, str]]:
    """Where a text spells one of some long numbers, with any signs between the digits, and which.

    `phones` has the keys of the numbers that may also stand after a country's code.
    """
    for run in _RUN.finditer(text):
        groups, first = list(_GROUP.finditer(text, *run.span())), 0
        while first < len(groups):
            found = list(_spelt_from(text, groups[first : first + _MOST_DIGITS], ids, phones))
            if found:
                count, start, key = found[-1]
                yield start, groups[first + count - 1].end(), key
            first += found[-1][0] if found else 1


def _spelt_from(
    text: str, groups: Sequence[re.Match[str]], ids: Container[str], phones: Container[str]
) -> Iterator[tuple[int, int, str]]:
    """Each number that the first few groups spell: how many they are, its start and its key."""
    start, digits = groups[0].start(), ""
    sign = found[0] if (found := _OPENING.search(text[max(0, start - 3) : start])) else ""
    for count, group in enumerate(groups, 1):
        digits += group[0]
        if len(digits) > _MOST_DIGITS:
            return
        prefix, key = digits[:-_KEY_DIGITS], digits[-_KEY_DIGITS:]
        # A number that only stands before a phone number, as a list's "1." does, is no prefix.
        joined = len(prefix) < min(4, len(groups[0][0]))
        if digits in ids:
            key = digits
        elif key not in phones or not (joined or _PREFIX.fullmatch(sign.strip("( ") + prefix)):
            continue
        written = text[start : group.end()]
        if not ("," in written and is_list(written)):
            yield count, start - len(sign if ")" in written else sign.lstrip("(")), key
