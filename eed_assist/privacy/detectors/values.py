"""Finding, in one message, the stretches that may be somebody's values. Names are found apart."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

import msgspec

from eed_assist.privacy.detectors.labels import label_of
from eed_assist.privacy.detectors.numbers import (
    bare,
    is_list,
    long_number,
    number_key,
    phone_key,
    spellings,
)
from eed_assist.privacy.detectors.sums_and_dates import quantity_at
from eed_assist.privacy.languages import cue_pattern
from eed_assist.privacy.slots import IDS
from eed_assist.privacy.words import BLANK, blanked, without_slots

_NUMBERED = IDS | {"phone", "code"}


class Span(msgspec.Struct, gc=False):
    """A stretch of a message.

    Besides the slots' names, `kind` may be `page` (a link that anyone may follow) or `token` (any
    other string with a digit, which the rest of the chat may yet show to be an id).
    """

    start: int
    end: int
    kind: str
    key: str  # equal for equal values, however they are written


class KnownNumbers:
    """The phone numbers and long ids among some spans, to be found again in any spacing."""

    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._ids: dict[str, Span] = {}  # by their digits
        self._phones: dict[str, Span] = {}
        for span in spans:
            if span.kind in _NUMBERED and (digits := long_number(span.key)):
                self._ids.setdefault(digits, span)
                if span.kind == "phone":
                    self._phones[span.key] = span
                elif span.kind == "reference":  # It may be a phone number without spaces.
                    self._phones.setdefault(phone_key(digits), span)

    def __bool__(self) -> bool:
        return bool(self._ids)

    def missed(self, text: str, found: Sequence[Span]) -> list[Span]:
        """Where a text spells one of them, and the spans `found` in it do not show that."""
        starts, missed = [span.start for span in found], []
        for start, end, digits in spellings(text, self._ids, self._phones):
            known = self._phones.get(phone_key(digits))
            if not known or known.kind != "phone":
                known = self._ids.get(digits) or self._phones[digits]
            at = bisect_right(starts, start)
            if at and (span := found[at - 1]).end >= end and span.kind != "token":
                # It is masked as it is. Only the same number under another key is read again.
                same = span.kind in _NUMBERED and (span.start, span.end) == (start, end)
                if not same or span.key == known.key:
                    continue
            missed.append(Span(start, end, known.kind, known.key))
        return missed


_LINK = re.compile(
    r"(?:https?://|www\.|(?<![\w@./-])(?:[a-z\d-]{1,40}\.){1,4}(?:com|org|net|io|co|ly|me|de|uk|cn)/)"
    r"[!#-&(-;=?-_a-z~]*[\w/=#-]",
    re.I | re.A,
)
_EMAIL = re.compile(
    r"(?<![^\W\u2e80-\u9fff])(?:[^\W\u2e80-\u9fff]|[.+%-]){1,64}@(?:[^\W\u2e80-\u9fff]|-){1,63}"
    r"(?:\.(?:[^\W\u2e80-\u9fff]|-){2,63}){1,5}"
    r"|(?<![\w@])@(?=[A-Za-z_]|\d{5})[A-Za-z\d_]{3,30}"
)
_PRIVATE_LINK = re.compile(
    r"[?&#;][\w-]{0,20}(?:token|key|code|session|sig|signature|auth|order|e?mail|user|uid|customer|"
    r"account|ticket|invoice|track\w{0,9}|secret|pwd|hash)(?:_?id)?=.|@|%40"
    r"|/(?:orders?|track\w{0,4}|invoices?|reset[\w-]{0,9}|accounts?|users?|customers?|pay\w{0,5}|"
    r"tickets?|verify|confirm|receipts?|bookings?|returns?|labels?)[/?][^/]{0,40}\d",
    re.I,
)
_PUBLISHED = re.compile(
    r"article|question|help|forum|wiki|blog|doc|faq|support|product|/kb|\d-[a-z]+-[a-z]+", re.I
)
_VERSION = re.compile(r"^0x|^[^.]*\d\.\d+[.+~-]\d")
_RUNS = re.compile(r"\d+|[A-Z]?[a-z]+|[A-Z]+")

_DIGIT = re.compile(r"\d")
_LETTERS_BACKWARDS = re.compile(r"[_-]?[A-Za-z]++(?:[_.-][A-Za-z]++)*+")
_TOKEN = re.compile(r"[A-Za-z\d]++(?:[_.-][A-Za-z\d]++|,\d{3}(?!\d))*+")
_PHONE = re.compile(
    r"(?:\+\d{1,3}[ .-]?(?:\(\d{1,4}\)|\d)(?:[ .-]?\d){5,12}"
    r"|(?:1[ .-])?(?:\(\d{3}\) ?-?|\d{3}[ .-])\d{3}[ .-]?\d{4}|\(0\d{1,4}\) ?\d{3,4}[ -]?\d{4}"
    r"|0\d{1,4}(?:[ /-]\d{2,8}){1,4}(?<=\d{2})|0\d(?:\.\d\d){4}|1[3-9]\d[ -]\d{4}[ -]\d{4}"
    r"|\d{3}-\d{4})(?![A-Za-z\d]|[.-]\d)"
)
# After a plus, or a zero and an area code, enough digits are a phone number in any spacing. So are
# digits that are spelt out one by one.
_PHONE_GAP = r"(?:[^\S\n]|[()./_·\u2010-\u2015\u2212-]){0,4}+"
_SPACED_PHONE = re.compile(
    rf"(?:\+\d(?:{_PHONE_GAP}\d){{9,12}}|\(?0[1-9]\d(?!\d{{7}})(?:{_PHONE_GAP}\d){{7,8}}"
    r"|(?P<spelt>0(?P<gap> ?[ .-] ?)[1-9](?:(?P=gap)\d){8,9}(?!(?P=gap)\d)))"
    r"(?![A-Za-z\d]|[.:/-]\d)"
)
_OPENING = re.compile(r"\($|(?<![A-Za-z\d])\+$")
_GROUPS = re.compile(r"\d{3,6}(?: \d{3,6}){2,5}(?: \d\d)?(?![\w:-]|\.\d)")
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3}\b)?", re.I)
_POSTCODE = re.compile(r"(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b", re.I)

_NOT_STREET = cue_pattern("not_street") + r"\b"
_STREET = re.compile(
    rf"""\d{{1,5}}[a-z]?,?(?:\ (?!{_NOT_STREET})[\w'’.-]{{1,20}}){{1,4}}?
    \ {cue_pattern("street_kinds")}\b
    (?:\ (?-i:[NS][EW]|(?:North|South)(?:east|west)?|East|West)\b)?
    (?:\.?,?\ (?:apt|apartment|suite|ste|unit|flat|\#)\.?\ ?\#?\d\w{{0,4}})?
    (?:\.?(?:[,\s]{{1,3}}(?!{_NOT_STREET}(?!\ \d{{5}})|zip|phone|order)[^\W\d]{{2,20}}){{1,4}}
        [,.\s]{{1,3}}(?:\d{{4,5}}(?:-\d{{4}})?|[A-Z]{{1,2}}\d[A-Z\d]?\ \d[A-Z]{{2}})\b
      |(?-i:,\ [A-Z][a-z]+(?:\ [A-Z][a-z]+)?(?:,\ [A-Z]{{2}}\b|(?=[.?!]|$))))?
    |\d{{1,4}},?\ {cue_pattern("street_after")}(?:\ [\w'’-]{{1,20}}){{1,4}}
        (?:,?\ \d{{5}}(?-i:\ [A-ZÉ][\w-]{{1,30}})?)?""",
    re.I | re.X,
)
_STREET_BEFORE = re.compile(rf"\b{cue_pattern('street_before')},? $")
_HOUSE = re.compile(r"\d{1,4}[a-z]?(?:/\d{1,4})?\b(?:, (?:\w+\. ?\d+|\d{4,5} [^\W\d][\w-]{1,30}))?")
_HAN_STREET = re.compile(cue_pattern("street").replace("HAN", "[\u4e00-\u9fff]"))


def looks_random(token: str) -> bool:
    """Whether a string has the shape of an id, rather than of a version, a model or a package."""
    if _VERSION.search(token):
        return False
    longest = 0
    for part in re.split(r"[_.,-]", token):
        runs = _RUNS.findall(part)
        numbers = [len(run) for run in runs if run[0].isdigit()]
        longest = max([longest, *numbers])
        if len(part) >= 8 and (
            (numbers and len(runs) >= (3 if part.isupper() and len(part) >= 9 else 5))
            or (len(runs) >= 6 and len(part) < 2.5 * len(runs))
        ):
            return True
    if token.isdigit():
        return longest >= 6 and not token.endswith("0000")
    if "." in token or "," in token:
        return longest >= 7
    return (
        longest >= 5
        or bool(re.fullmatch(r"\d{3,4}(?:-\d{2,4}){2,}|[A-Z]{2,5}-\d{4}(?:-\w+)+", token))
        or (token.isupper() and len(token) >= 10 and token.isalnum() and longest > 0)
    )


def _link(match: re.Match[str]) -> Span:
    key = re.sub(r"^(?:https?://)?(?:www\.)?", "", match[0], flags=re.I).rstrip("/")
    path = re.sub(r"^[^/?#]*|#[\w-]*$" if _PUBLISHED.search(key) else r"^[^/?#]*", "", key)
    odd = [part for part in re.findall(r"[A-Za-z\d]{6,}", path) if looks_random(part)]
    short = re.fullmatch(r"(?:/\w)?/(?![A-Za-z]+\d{0,4}$)(?=\w*[A-Za-z])[A-Za-z\d]{5,12}", path)
    numbered_page = all(len(_RUNS.findall(part)) <= 2 for part in odd) and _PUBLISHED.search(key)
    private = _PRIVATE_LINK.search(key) or short or (odd and not numbered_page)
    return Span(*match.span(), "link" if private else "page", key.lower())


def _email(match: re.Match[str]) -> Span:
    if match[0].startswith("@"):
        return Span(match.start() + 1, match.end(), "username", match[0][1:].lower())
    return Span(*match.span(), "email", match[0].lower())


def _phone_at(text: str, opening: int, start: int) -> re.Match[str] | None:
    """The phone number that starts at a digit, or at the sign before it."""
    usual = _PHONE.match(text, opening) or _PHONE.match(text, start)
    if usual and len(phone_key(usual[0])) == 10:
        return usual
    spaced = _SPACED_PHONE.match(text, opening)
    if spaced and spaced[0].count("(") > spaced[0].count(")"):
        spaced = _SPACED_PHONE.match(text, start)
    return spaced if spaced and not (spaced["spelt"] and is_list(spaced[0])) else usual


def _address(text: str, start: int, end: int) -> Span:
    return Span(start, end, "address", bare(text[start:end]))


def _is_iban(value: str) -> bool:
    from stdnum import iban

    return bool(iban.is_valid(value, check_country=False))


def _token(text: str, start: int, end: int) -> Span:
    token = text[start:end]
    kind = "token"
    if len(token) >= 2 and (len(token) > 5 or "." not in token):
        label, clear = label_of(text, start, end)
        shortest = (2 if label == "reference" else 4) if clear else 5
        if label and len(token) >= shortest and not _VERSION.search(token):
            kind = label
        elif len(token) >= 6 and looks_random(token):
            kind = "reference"
    if kind == "phone":
        digits = sum(map(str.isdigit, token))
        return Span(start, end, "phone" if digits >= 6 else "token", phone_key(token))
    return Span(start, end, kind, number_key(token.lower()))


def _from_digit(text: str, start: int, done: int) -> Span:
    """The stretch that begins with the digit at `start`, or with a sign or words before it."""
    if found := quantity_at(text, start):
        return Span(*found)
    opening = start - (start > done and bool(_OPENING.search(text[max(0, start - 2) : start])))
    phone = _phone_at(text, opening, start)
    if phone and len(key := phone_key(phone[0])) >= 7:
        label, clear = label_of(text, *phone.span())
        if clear and label.endswith("_id"):
            return Span(*phone.span(), label, key)
        if len(key) > 7 or label == "phone" or key[-2:] != "00":  # 500-1000 is a range
            return Span(*phone.span(), "phone", key)
    if street := _STREET.match(text, start):
        return _address(text, *street.span())
    if groups := _GROUPS.match(text, start):
        label = label_of(text, *groups.span())[0]
        return Span(*groups.span(), label or "reference", number_key(bare(groups[0])))
    before = text[max(done, start - 50) : start]
    name = _STREET_BEFORE.search(before)
    if name and (house := _HOUSE.match(text, start)):
        return _address(text, start - len(name[0]), house.end())
    token = _TOKEN.match(text, start)
    return _token(text, start, token.end() if token else start + 1)


def _from_letter(text: str, start: int) -> Span:
    if (iban := _IBAN.match(text, start)) and len(iban[0]) >= 15:
        # A short word after the number looks like one more group of it.
        for value in (iban[0], iban[0].rpartition(" ")[0], iban[0].rsplit(" ", 2)[0]):
            if _is_iban(value):
                return Span(start, start + len(value), "iban", bare(value))
    if postcode := _POSTCODE.match(text, start):
        return Span(*postcode.span(), "postcode", bare(postcode[0]))
    token = _TOKEN.match(text, start)
    return _token(text, start, token.end() if token else start + 1)


def _numbers(text: str) -> Iterator[Span]:
    done = 0
    while digit := _DIGIT.search(text, done):
        start = digit.start()
        letters = start
        if start > done and text[start - 1] != " " and text[start - 1].isascii():
            letters -= len(_letters_before(text[max(done, start - 40) : start]))
        span = _from_letter(text, letters) if letters < start else _from_digit(text, start, done)
        span.start = max(span.start, done)
        done = max(span.end, start + 1)
        yield span


def _letters_before(text: str) -> str:
    match = _LETTERS_BACKWARDS.match(text[::-1])
    return match[0] if match else ""


def find_values(
    text: str, hide: Sequence[re.Pattern[str]] = (), known: KnownNumbers | None = None
) -> tuple[list[Span], str]:
    """A message's spans in order, and its text with them and any slots blanked out."""
    spans: list[Span] = []

    def take(found: list[Span]) -> str:
        spans.extend(found)
        return blanked(text, [(span.start, span.end) for span in found]) if found else text

    text = without_slots(text)
    if "/" in text or "www." in text:
        text = take([_link(match) for match in _LINK.finditer(text)])
    for pattern in hide:
        matches = (match for match in pattern.finditer(text) if match[0].strip(BLANK))
        text = take([Span(*match.span(), "detail", match[0].lower()) for match in matches])
    if "@" in text:
        text = take([_email(match) for match in _EMAIL.finditer(text)])
    if _DIGIT.search(text):
        if "号" in text or "號" in text:
            text = take([_address(text, *match.span()) for match in _HAN_STREET.finditer(text)])
        numbers = list(_numbers(text))
        if known and (missed := known.missed(text, numbers)):
            text = take(missed)
            numbers = list(_numbers(text))
        text = take(numbers)
    if len(spans) > 1:
        spans.sort(key=lambda span: span.start)
    return spans, text
