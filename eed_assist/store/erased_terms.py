"""Finding the text that `forget --matching` names.

The text is held as salted hashes, so that it can be remembered without being stored. Those hashes
are in homes and packs, so the ways in which text and numbers are normalised here must not change.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Literal
from urllib.parse import unquote

import msgspec
from opencc import OpenCC

from eed_assist.chat import Chat
from eed_assist.errors import UserError
from eed_assist.privacy.fields.values import flat
from eed_assist.store.identity.fingerprints import PACK, idless_format, salted
from eed_assist.text import LETTER, UNSPACED

_ANY_PART = f"{UNSPACED}가-힣"  # Korean joins its particles to a name
_WORD = re.compile(rf"\d+(?:[./-]\d+)+(?!{LETTER})|[{_ANY_PART}]|(?:(?![_가-힣]){LETTER})+")
_LOCAL = rf"(?:(?![가-힣]){LETTER}|[.%+-]|(?<=[a-z\d])['&](?=[a-z\d]))"  # of an address
_EMAIL = re.compile(rf"(?<!{_LOCAL}){_LOCAL}{{1,64}}+@[a-z\d-]+(?:\.[a-z\d-]+)+")
_NUMBER = re.compile(
    r"(?<![a-z\d])(?!(?<=\d:)\d\d\b)"  # not a time's minutes
    r"\+?\(?\d(?:[ ()./‐-―-]{0,3}\d|,\d\d?\b)*+(?![a-z])"
)
_DAY = r"(?:[0-2]?\d|3[01])"
_DATE = rf"{_DAY}[./-]{_DAY}[./-](?:19|20)?\d\d|(?:19|20)\d\d[./-]{_DAY}[./-]{_DAY}"
_DATE_OR_AMOUNT = re.compile(rf"{_DATE}|(?!0\d)[\d.]+,\d+|(?!0\d)\d+\.\d\d?")
_FRACTION_OR_MILLIONS = re.compile(r"(?!0\d)\d+\.\d+|[1-9]\d\d(?:\.\d{3}){2}")
_OTHER_DIGIT = re.compile(r"(?![0-9])\d")
_HAN = re.compile(r"[\u3400-\u9fff]")
_ACCENTS = re.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u200b-\u200f\xad]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_COUNTRY = re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}")
_DIGITS = range(6, 19)  # A number with this many digits is matched however its digits are grouped.
_NATIONAL = 7  # the fewest digits after a country's code
_SHORTEST_DOTTED = 9  # digits in a phone number that is grouped by dots or slashes
# The hint has so few bits that it gives no word away, but it still rules out most words.
_HINT_BITS = 10


class Term(msgspec.Struct, frozen=True):
    kind: Literal["email", "number", "words"]
    hashes: frozenset[int]  # of each way to write it
    words: int = 0
    hint: int = 0  # a short hash of its first word, which spares hashing every phrase


def _plain(text: str) -> str:
    """The text without letter case and accents, in ASCII digits and simplified Chinese."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    bare = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), bare)
    bare = _HAN.sub(lambda character: _simplified(character[0]), bare)
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


@cache
def _simplified(character: str) -> str:
    return str(_converter().convert(character))


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")


def _spellings(text: str) -> list[str]:
    """The plain text, and also with its umlauts spelt out: Müller is Muller or Mueller."""
    spelt_out = unicodedata.normalize("NFC", text).lower().translate(_SPELT_OUT)
    return [_plain(each) for each in dict.fromkeys([text.lower(), spelt_out])]


def _number_forms(number: str, *, sought: bool) -> set[str]:
    """Forms that two writings of a number share. Two countries' numbers share none."""
    digits = re.sub(r"\D", "", number.replace("(0)", ""))
    abroad = number.lstrip("(").startswith(("+", "00"))
    if re.fullmatch(_DATE, number):
        return {re.sub(r"\D", "/", number)}
    dotted = len(digits) < _SHORTEST_DOTTED and re.search("[./]", number)
    in_groups = not abroad and any(map(_DATE_OR_AMOUNT.fullmatch, number.split()))
    if dotted or in_groups or _FRACTION_OR_MILLIONS.fullmatch(number):
        return {number}  # its signs are part of its value
    forms = {digits}
    if abroad or (len(digits) > 10 and digits[0] != "0"):
        digits = digits.lstrip("0") if abroad else digits
        country = _COUNTRY.match(digits)
        national = digits[country.end() :].lstrip("0") if country else ""
        if len(national) >= _NATIONAL:
            forms |= {digits, f"{'local' if sought else 'abroad'} {national}"}
    national = re.sub(r"^0|^8(?=\d{10}$)", "", digits)  # what is dialled first at home
    if not abroad and len(national) >= _NATIONAL:
        forms |= {f"local {national}", f"abroad {national}"} if sought else {f"local {national}"}
    return forms


def term_for(text: str, salt: str) -> Term:
    plain = _plain(text).strip().strip("<>")
    words = _WORD.findall(plain)
    if len("".join(words)) < (2 if re.search(f"[{_ANY_PART}]", plain) else 3):
        raise UserError(
            f"{text!r} is too short to tell chats apart: give a name, an address or a number."
        )
    if _EMAIL.fullmatch(plain):
        return Term("email", frozenset({_hash(salt, plain)}))
    if _NUMBER.fullmatch(plain.lstrip("(")) and sum(map(str.isdigit, plain)) in _DIGITS:
        return Term("number", frozenset(_hash(salt, f) for f in _number_forms(plain, sought=True)))
    hashes = frozenset(_hash(salt, " ".join(_WORD.findall(each))) for each in _spellings(text))
    return Term("words", hashes, len(words), _hint(salt, words[0]))


def _hash(salt: str, text: str) -> int:
    return salted(salt, text, 63)


@lru_cache(maxsize=1 << 16)
def _hint(salt: str, word: str) -> int:
    """A short hash of a word. It ignores "a" and "e", so that Muller and Mueller have the same."""
    return salted(salt, re.sub("[ae]", "", word), _HINT_BITS)


def _numbers(text: str) -> Iterator[str]:
    """Each number. A space may part two numbers or two groups of one, so both are tried."""
    for run in _NUMBER.findall(text):
        groups = run.split()
        for start in range(len(groups)):
            digits = 0
            for end in range(start, min(len(groups), start + _DIGITS[-1])):
                digits += sum(map(str.isdigit, groups[end]))
                if digits in _DIGITS:
                    yield " ".join(groups[start : end + 1])
            if run.startswith("+") and len(groups) < 6:  # its rest is no national number
                break


class TermFinder:
    """Looks for any number of terms that have one salt, in one pass."""

    def __init__(self, salt: str, terms: Iterable[Term]) -> None:
        self._salt = salt
        self._terms = defaultdict[int, list[Term]](list)
        self._lengths = defaultdict[int, set[int]](set)
        self._kinds = set[str]()
        for term in terms:
            self._kinds.add(term.kind)
            for value in term.hashes:
                self._terms[value].append(term)
            if term.words:
                self._lengths[term.hint].add(term.words)

    def find(self, text: str) -> Iterator[tuple[Term, str]]:
        """Each term that the text holds, with what matched."""
        for spelling in (
            s for each in dict.fromkeys([text, unquote(text)]) for s in _spellings(each)
        ):
            for form, written in self._forms(spelling):
                for term in self._terms.get(_hash(self._salt, form), ()):
                    yield term, written

    def holds(self, text: str) -> bool:
        return any(self.find(text))

    def _forms(self, text: str) -> Iterator[tuple[str, str]]:
        if "email" in self._kinds and "@" in text:
            yield from ((address, address) for address in _EMAIL.findall(text))
        if "number" in self._kinds:
            for number in _numbers(text):
                yield from ((form, number) for form in _number_forms(number, sought=False))
        if "words" in self._kinds:
            words = _WORD.findall(text)
            spans = None
            for at, word in enumerate(words):
                for length in self._lengths.get(_hint(self._salt, word), ()):
                    spans = spans or [match.span() for match in _WORD.finditer(text)]
                    if at + length <= len(words):
                        written = _widened(text, spans[at][0], spans[at + length - 1][1])
                        yield " ".join(words[at : at + length]), written


def _widened(text: str, start: int, end: int) -> str:
    """A stretch of words, with the rest of the address or compound that it stands in."""
    before = re.search(r"(?a)[\w.@-]*$", text[max(0, start - 40) : start])
    after = re.match(r"(?a)(?:[.@_-]\w+)*", text[end : end + 40])
    return f"{before and before[0]}{text[start:end]}{after and after[0]}"


def searched_texts(chat: Chat) -> Iterator[tuple[str, str]]:
    """Every text of a chat that a term may stand in, each after the name of its place."""
    line_number = idless_format(chat.source) is not None and chat.id.isdigit() and len(chat.id) < 7
    if chat.source != PACK and not line_number:
        yield "id", chat.id
    if chat.subject:
        yield "subject", chat.subject
    for turn in chat.turns:
        yield "messages", turn.text
    for turn in chat.turns:
        if turn.author:
            yield f"{turn.role}'s name", turn.author
        if turn.address and chat.source != PACK:
            yield f"{turn.role}'s address", turn.address
        if turn.record:
            yield "record", "\n".join(flat(turn.record).values())
