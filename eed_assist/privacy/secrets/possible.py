"""Finding what may be a password or a code. It is stored as written, and masked in the index.

`certain.py` finds what surely is one, and destroys it. The two cannot be merged, and these rules
must not change: release 0.1 hashed erased chats after masking them so (see
`store/erasure_hashes.py`), and a change would let such a chat be imported again.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import pairwise

import msgspec

from eed_assist.chat import Turn
from eed_assist.privacy.secrets.cards import card_number
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.words import COMMON

PASSWORD_NAMES = (
    "password", "passwd", "passcode", "passphrase", "pass word", "pwd", "passwort", "kennwort",
    "contraseña", "mot de passe", "senha", "wachtwoord", "hasło", "пароль", "密码", "密碼",
    "パスワード", "비밀번호",
)  # fmt: skip
_ASCII_HINTS = ("pass", "pwd", "kennwort", "senha", "wachtwoord")
_NAME = "(?:" + "|".join(PASSWORD_NAMES) + ")"
_VALUE = r"[\"'“‘`*]{0,2}(?P<value>[!-~]{4,64}+)"
# "password is X", "password, Mr. Doe: X", "password has been reset to X"
_STATED = re.compile(
    rf"(?<![/\w-]){_NAME}(?P<link>[^\n.?!:=]{{0,50}}?(?:\b(?:is|was|be|to|as|ist|lautet|es|est)\b"
    rf"\s?:?|[:=])|\s?[—–,-]|)\s{{1,3}}(?={_VALUE})"
    rf"|(?<![/-]){_NAME}(?P<tight>[:=：是为は]|[已改重设置]{{1,4}}[为成])\s?"
    rf"(?={_VALUE.replace('value', 'near')})",
    re.I,
)
_HANDED = re.compile(r"(?:^|(?<=[\s:]))[A-Za-z\d!#$%&*?@_+-]{6,64}+(?=[.,]?(?:\s|$))")
_HANDING = re.compile(r"(?:^|:|\b(?:is|it's|its|be|use|try|to)[.:]?)\s*$", re.I)
_ALONE = re.compile(r"[ .]*$| is (?:your|my) (?:new |temporary )?pass")
_OTHER_VALUE = re.compile(
    r"\b(?:user ?name|login|id|order|account|e-?mail|code|pin|zip)\b[^.?!]{0,16}$", re.I
)
_SHORT_CODE = re.compile(
    r"\b(?:(?P<card>cvv2?|cvc|card security code)|pin(?: number| code)?)"
    r"(?: is|:| #)?:? ?(?P<code>\d{3,8})\b(?![.-]\d)",
    re.I,
)
_CARD = re.compile(r"[2-6](?<![\dA-Za-z+/=#-][2-6])\d{3}(?:[ .-]?\d){9,15}(?![\dA-Za-z])")
_OTHER_NUMBER = re.compile(r"(?:order|tracking|invoice|imei|serial|订单)[^\d.,?!]{0,14}$", re.I)
_GLUED = re.compile(r"[A-Za-z\d]|^\{\}$")
_DIGITS = re.compile(r"\d{4}")


def _cards(text: str) -> Iterator[str]:
    for match in _CARD.finditer(text):
        before = text[max(0, match.start() - 30) : match.start()]
        if _OTHER_NUMBER.search(before) and "card" not in before.lower():
            continue
        if number := card_number(match[0]):
            yield number


def _is_odd(value: str) -> bool:
    """Whether a string is unlike a word, a number, a path or an address."""
    if re.search(
        r"[/\\]|@.+\.|^[-!]|\.[a-z]{2,4}$|^\d+-[a-z]+$|^\d+[a-z]{1,10}$(?<![a-z]{8})", value
    ):
        return False
    letters = any(map(str.isalpha, value))
    return letters and bool(
        re.search(r"\d|[!#$%&*@+?].|[a-z][A-Z].*[a-z][A-Z]|[b-df-hj-np-tv-xz]{6}", value)
    )


def _stated(text: str, ordinary: Set[str]) -> Iterator[str]:
    for match in _STATED.finditer(text):
        raw = match["value"] or match["near"]
        value = raw.rstrip(".,;:)\"'`*?")
        link = (match["tight"] or match["link"]).strip().lower()
        if len(value) < 4 or SLOT.search(raw) or _OTHER_VALUE.search(link):
            continue
        start = match.start("value" if match["value"] else "near")
        ends = (
            raw != value
            or not text[start + len(raw) : start + len(raw) + 2].strip(" ")[:1].isalnum()
        )
        direct = link in ("is", ":", "=", "is:", "is :") or bool(match["tight"])
        quoted = text[start - 1] in "\"'“‘`" and link != ""
        word = value.lower().rstrip("!")
        plain = ends and value.rstrip("!").isalpha() and word not in ordinary
        # "Your new password is sunshine" gives one away. "My password is rejected" does not.
        issued = re.search(
            r"(?:new|temporary|temp) $", text[max(0, match.start() - 10) : match.start()], re.I
        )
        describes = word.endswith(("ed", "ing", "ive", "id", "ble", "ly", "ty"))
        if _is_odd(value) or (direct and value.isdigit()) or (quoted and direct):
            yield value
        elif direct and plain and not describes and (issued or link != "is"):
            yield value.rstrip("!")


def _handed_over(text: str) -> Iterator[str]:
    """Odd strings that stand alone, or after "it is", where a password is expected."""
    for match in _HANDED.finditer(text):
        if match[0].isalpha() and len(match[0]) < len(text):
            continue
        before = text[max(0, match.start() - 40) : match.start()]
        after = text[match.end() : match.end() + 40].lower()
        placed = _HANDING.search(before) if before else _ALONE.match(after)
        if before.rstrip().endswith(":") and not mentions_password(text.lower()):
            placed = _HANDING.search(before.rstrip(": "))
        if placed and _is_odd(match[0]) and not _OTHER_VALUE.search(before):
            yield match[0]


def mentions_password(lower: str) -> bool:
    if lower.isascii() and not any(map(lower.__contains__, _ASCII_HINTS)):
        return False
    return any(map(lower.__contains__, PASSWORD_NAMES))


def _secrets_in(text: str, ordinary: Set[str]) -> dict[str, str]:
    """The secrets that a text gives away by itself, each with its slot."""
    found: dict[str, str] = {}
    lower = text.lower()
    if _DIGITS.search(text):
        found |= dict.fromkeys(_cards(text), "{card}")
    if "pin" in lower or "cv" in lower or "security code" in lower:
        for match in _SHORT_CODE.finditer(text):
            if match["card"] or len(match["code"]) > 3:
                found[match["code"]] = "{code}"
    if mentions_password(lower):
        found |= dict.fromkeys(_stated(text, ordinary), "{password}")
    return found


def _answers(turns: Sequence[Turn]) -> Iterator[str]:
    """Passwords that are given a message or two after the word."""
    waiting = 0
    for turn in turns:
        lower = turn.text.lower()
        mentions = mentions_password(lower)
        # A customer's odd string is a password only where nothing else was asked for.
        if (mentions or waiting) if turn.role == "agent" else waiting == 3:
            yield from _handed_over(turn.text.strip())
        if mentions and turn.role == "agent":
            other = re.search(r"user ?name|\bid\b|e-?mail|\border|\bpin\b|\bname\b", lower)
            waiting = 2 if other else 3
        elif turn.role == "agent" and "?" in lower:
            waiting = 0
        else:
            waiting = max(0, waiting - 1)


def _without(text: str, secrets: list[tuple[str, str]]) -> str:
    """The text with each secret as its slot, except within a longer word or number, or a slot."""
    for secret, slot in secrets:
        if secret in text:
            parts = text.split(secret)
            text = parts[0] + "".join(
                (secret if _GLUED.search(before[-1:] + after[:1]) else slot) + after
                for before, after in pairwise(parts)
            )
    return text


def possible_secrets(turns: Sequence[Turn], ordinary: Set[str] = COMMON) -> dict[str, str]:
    """The texts that may be secrets, each with its slot. An `ordinary` word is no password."""
    whole = "\n\0\n".join([turn.text for turn in turns])
    found = _secrets_in(whole, ordinary)
    if mentions_password(whole.lower()):
        found = dict.fromkeys(_answers(turns), "{password}") | found
    return found


def mask_possible_secrets(
    turns: Iterable[Turn], but: Set[str] = frozenset(), ordinary: Set[str] = COMMON
) -> tuple[Turn, ...]:
    """The turns with a slot for each possible secret, except for the texts in `but`."""
    turns = tuple(turns)
    found = {
        text: slot for text, slot in possible_secrets(turns, ordinary).items() if text not in but
    }
    if not found:
        return turns
    secrets = sorted(found.items(), key=lambda item: -len(item[0]))
    return tuple(msgspec.structs.replace(turn, text=_without(turn.text, secrets)) for turn in turns)
