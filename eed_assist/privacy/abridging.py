"""Reading only the ends of oversized messages, such as pasted logs, without letting a secret by.

A secret is known by the words around it, and is then masked wherever the chat repeats it. So any
unusual word that also stands in a part that is not read may be one, and becomes a slot.
"""

import re
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from eed_assist.chat import Turn
from eed_assist.privacy.possible_secrets import PASSWORD_NAMES, mentions_password
from eed_assist.privacy.repair import OPENED
from eed_assist.text import LETTER, UNSPACED, printable

WHOLE_CHARS = 20_000  # messages are read whole, from the latest back, as long as they fit in this
SHORT_CHARS = 5000  # and one this short, as written mails are, always is
# Of any other, the start is read: more of the customer's latest, and less where there are several.
LATEST_CHARS, HEADS_CHARS, HEAD_CHARS = 6000, 800, 80
TAIL_CHARS = 160  # so is the end of the latest, and of an agent's that is answered: either may ask
CUT_CHARS = 80  # a word this near to a cut may have lost the words that give it away
SEARCHED_CHARS = 16_000_000  # for all words together; past this, words count as found
WIDE_CHAR = 4  # the characters that one counts for in the search for a word that is not ASCII

_STRING = re.compile(rf"[^\s{UNSPACED}]+")
_CUT_STRING = re.compile(f"^{_STRING.pattern}")
_WORD = re.compile(f"{LETTER}+")
_PLAIN = re.compile(rf"{LETTER}+(?:['’]{LETTER}+)?")
_ENCLOSING = ".,;:!?\"'“”‘’`*()[]<>，。！？：；、"
_SLOTS = re.compile(rf"{re.escape(OPENED)}(?:\W*{re.escape(OPENED)})+")


class Abridged(NamedTuple):
    turns: list[Turn]  # printable
    unsure: int  # so many first turns have values that one in an unread part may replace


def abridged(turns: Sequence[Turn], known: Set[str]) -> Abridged:
    """`known` has the history's ordinary words."""
    texts, oversized = [turn.text for turn in turns], _oversized(turns)
    unread: dict[int, str] = {}
    for place in oversized:
        latest = place == len(turns) - 1 and turns[place].role == "customer"
        head = LATEST_CHARS if latest else max(HEADS_CHARS // len(oversized), HEAD_CHARS)
        if len(text := texts[place]) > head + TAIL_CHARS:
            unread[place] = text[head - CUT_CHARS :]
            texts[place] = _CUT_STRING.sub("", text[:head][::-1])[::-1] + "\n…"
            answered = place + 1 not in oversized and turns[place].role == "agent"
            texts[place] += _tail(text) if answered or latest else ""
    texts = [printable(text).strip() for text in texts]
    search = _UnreadParts(unread, known)
    # Whole messages come first, since the search may not get to every word.
    for place in sorted(range(len(turns)), key=lambda place: (place in unread, -place)):
        texts[place] = search.masked(texts[place])
    read = [
        type(one)(one.role, text, one.time, one.author, record=one.record)
        for one, text in zip(turns, texts, strict=True)
    ]
    return Abridged(read, search.last_with_values() + 1)


def _oversized(turns: Sequence[Turn]) -> set[int]:
    room, found = WHOLE_CHARS, set()
    for place in reversed(range(len(turns))):
        if (size := len(turns[place].text)) <= max(room, SHORT_CHARS):
            room -= size
        else:
            found.add(place)
    return found


def _tail(text: str) -> str:
    """That one word, wherever it stands, makes an odd string in the answer a password."""
    cue = " password" if mentions_password(text.lower()) else ""
    return f"{cue}\n{_CUT_STRING.sub('', text[-TAIL_CHARS:])}"


class _UnreadParts:
    def __init__(self, parts: Mapping[int, str], known: Set[str]) -> None:
        """`parts` are by the place of their message."""
        self._parts, self._known, self._budget = parts, known, SEARCHED_CHARS
        # Most values are ASCII, and little of a text in another script is.
        self._ascii = {n: part.encode("ascii", "ignore").decode() for n, part in parts.items()}
        self._held: dict[str, bool] = {}

    def last_with_values(self) -> int:
        """The place of the last part with a digit or an address, or -1."""
        found = (n for n, part in self._ascii.items() if any(map(part.__contains__, "0123456789@")))
        return max(found, default=-1)

    def masked(self, text: str) -> str:
        return _SLOTS.sub(OPENED, _STRING.sub(self._masked_string, text)) if self._parts else text

    def _masked_string(self, match: re.Match[str]) -> str:
        value = match[0].strip(_ENCLOSING)
        if len(value) < 3 or value.lower() in PASSWORD_NAMES:
            return match[0]
        unusual = [word for word in _WORD.findall(value) if word.lower() not in self._known]
        wanted = unusual or ([] if _PLAIN.fullmatch(value) else [value])
        return match[0].replace(value, OPENED) if any(map(self._holds, wanted)) else match[0]

    def _holds(self, word: str) -> bool:
        if word not in self._held:
            parts = (self._ascii if word.isascii() else self._parts).values()
            self._budget -= sum(map(len, parts)) * (1 if word.isascii() else WIDE_CHAR)
            self._held[word] = self._budget < 0 or any(word in part for part in parts)
        return self._held[word]
