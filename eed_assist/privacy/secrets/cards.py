"""Finding payment cards' numbers, and the security codes that follow them."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from eed_assist.chat import Turn
from eed_assist.privacy.secrets.secret_words import CARD_TALK, OTHER, OTHER_BEFORE, caseless

CARD, CODE = "{card}", "{code}"

CARD_DIGITS = re.compile(r"(?<!\d)\d{4}(?:(?:\s?[.–-]\s?|\s{1,2})?\d){9,15}(?!\d)")
_ISSUERS = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[068]\d{12}|6\d{18}"
)
_IN_LONGER_VALUE = re.compile(r"(?:\d{4}[ -]|[A-Za-z\d]-|[A-Za-z+/=])$")
_IN_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4})* ?$")
_EXPIRY = r"[\s,;|/]+(?:(?:exp\w*|valid)\D{0,8})?(?:0?[1-9]|1[0-2]) ?[/. -] ?(?:20)?\d\d"
_CODE_LABEL = r"(?:code|cid|cvn|cvd|cav2|sec)(?: is|:)? ?"  # these mean other things elsewhere
_AFTER_CARD = caseless(
    rf"(?:{_EXPIRY}[\s,;|/]+(?:and )?(?:{_CODE_LABEL})?|[\s,;|/]+{_CODE_LABEL})"
    r"(\d{3,4})(?![\w/]|[.,]\d| (?!exp|valid)[a-z])"
)


def card_number(digits: str) -> str:
    """The card number that a run of digits starts with, if any. An expiry date may follow it."""
    from stdnum import luhn

    for gap in reversed(list(re.finditer(r"(?<=\d)(?!\d)", digits))):
        bare = "".join(str(int(digit)) for digit in digits[: gap.start()] if digit.isdecimal())
        if _ISSUERS.fullmatch(bare) and luhn.is_valid(bare):
            return digits[: gap.start()]
    return ""


def cards_in(text: str, asked: str) -> Iterator[tuple[str, str]]:
    """Each card number and security code in a text, with its slot.

    One long number in ten passes a card's checksum by chance, so the words around it must allow a
    card too.
    """
    at = card_end = 0
    while match := CARD_DIGITS.search(text, at):
        start, at = match.start(), match.start() + 1
        if not (number := card_number(match[0])):
            continue
        end = start + len(number)
        before = text[max(card_end, start - 40) : start]
        if _IN_IBAN.search(before) or number.count(".") == 1:  # or a decimal fraction
            continue
        if not CARD_TALK.search(f"{asked[-200:]} {before} {text[end : end + 40]}"):
            named = OTHER_BEFORE.search(before) or (not before and OTHER.search(asked[-80:]))
            unusual = number.isdecimal() and (named or len(number) not in (15, 16))
            if unusual or _IN_LONGER_VALUE.search(before):
                continue
        at = card_end = end
        yield number, CARD
        if code := _AFTER_CARD.match(text, end):
            yield code[1], CODE


def split_cards(turns: Iterable[Turn]) -> Iterator[tuple[str, str]]:
    """The parts of card numbers that were sent in several messages."""
    asked = ""
    for _, run in groupby(turns, lambda turn: turn.role):
        texts = [turn.text.strip() for turn in run]
        whole = "\n".join(texts)
        of_cards = CARD_TALK.search(f"{asked} {whole}")
        for number, slot in cards_in(whole, asked) if len(texts) > 1 else ():
            parts = number.split("\n")
            if slot == CARD and (len(parts) == 1 or min(map(len, parts)) < 4):
                continue
            # Two order numbers in a row may pass the checksum too.
            in_fours = re.fullmatch(r"\d{4}(?:\D\d{4}){3}", number)
            if slot == CODE or in_fours or of_cards:
                yield from ((part.strip(), slot) for part in parts)
        asked = texts[-1]
