"""Card numbers and passwords, which are masked before a chat is stored at all."""

import re
from collections.abc import Iterable, Iterator

import msgspec

from eed_assist.chat import Turn

_CARD = re.compile(r"[2-6](?<![\dA-Za-z][2-6])\d{3}(?:[ -]?\d){9,15}(?!\d)")
_PASSWORD = re.compile(
    r"(?:password|passcode|passphrase)\b(?: is|:)?:?\s+((?=\S*\d)(?=\S*[A-Za-z])\S{5,64}?)[.,]?(?!\S)",
    re.I,
)


def _secrets(text: str) -> Iterator[tuple[str, str]]:
    for match in _CARD.finditer(text):
        from stdnum import luhn

        if luhn.is_valid(re.sub(r"\D", "", match[0])):
            yield match[0], "{card}"
    for match in _PASSWORD.finditer(text):
        yield match[1], "{password}"


def scrub(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """The turns with card numbers and recognised passwords masked. It needs no history."""
    turns = tuple(turns)
    found = dict(secret for turn in turns for secret in _secrets(turn.text))
    if not found:
        return turns
    pattern = re.compile("|".join(map(re.escape, sorted(found, key=len, reverse=True))))
    return tuple(
        msgspec.structs.replace(turn, text=pattern.sub(lambda match: found[match[0]], turn.text))
        for turn in turns
    )
