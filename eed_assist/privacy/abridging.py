"""Reading only the ends of oversized messages, such as pasted logs, without missing a secret.

A secret is known by the words around it, and is then masked wherever the chat repeats it. So any
unusual word that also stands in a part that is not read may be one, and becomes a slot.
"""

import re
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from eed_assist.chat import Turn
from eed_assist.privacy.filling.repair import OPENED
from eed_assist.privacy.secrets.possible import PASSWORD_NAMES, mentions_password
from eed_assist.text import LETTER, UNSPACED, printable

# Messages are read whole, from the latest backwards, until they total this many characters.
WHOLE_CHARS = 20_000
# A message up to this length, as nearly every written mail is, is always read whole.
SHORT_CHARS = 5000
# So much is read of the start of the customer's latest message, if that is oversized.
LATEST_CHARS = 6000
HEADS_CHARS = 800  # The other oversized messages share this many characters for their starts.
HEAD_CHARS = 80  # Each of them gets at least this many.
# The end is read too, of the latest message and of an agent's that is answered, as it may hold a
# question.
TAIL_CHARS = 160
# A word this near to a cut counts as unread, since the words that show it to be a secret may be cut
# off.
CUT_CHARS = 80
# The unread parts are searched for this many characters in all. After that, every word counts as
# found.
SEARCHED_CHARS = 16_000_000
# A search for a word that is not ASCII is slower, so each character counts this many times.
WIDE_CHAR = 4

_STRING = re.compile(rf"[^\s{UNSPACED}]+")
_CUT_STRING = re.compile(f"^{_STRING.pattern}")
_WORD = re.compile(f"{LETTER}+")
_PLAIN = re.compile(rf"{LETTER}+(?:['’]{LETTER}+)?")
_ENCLOSING = ".,;:!?\"'“”‘’`*()[]<>，。！？：；、"
_SLOTS = re.compile(rf"{re.escape(OPENED)}(?:\W*{re.escape(OPENED)})+")


class Abridged(NamedTuple):
    turns: list[Turn]  # printable
    unsure: int  # So many turns at the start may hold values that an unread part corrects.


def abridged(turns: Sequence[Turn], known: Set[str]) -> Abridged:
    """The chat with its oversized messages cut short. `known` has the history's ordinary words."""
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
    """The end of a message, after the word "password" if the message has that anywhere.

    The word makes an odd string in the answer count as a password.
    """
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
