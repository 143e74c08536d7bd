"""Counting keys for an agent who types a known reply and takes every right completion."""

import re
from collections.abc import Callable
from dataclasses import dataclass

TYPED_CHARS = 1000  # of one reply; the rest of a pasted log adds time and says nothing new
_FIRST_WORD = re.compile(r"\s*\S+")


@dataclass(slots=True)
class Typing:
    characters: int
    keys: int = 0
    shown: int = 0
    taken: int = 0
    characters_shown: int = 0
    characters_taken: int = 0


def type_out(reply: str, complete: Callable[[str], str]) -> Typing:
    """One key takes a wholly right completion, or else its first word, or else is a character."""
    reply = reply[:TYPED_CHARS]
    typing, done = Typing(len(reply)), 0
    while done < len(reply):
        ghost, gained = complete(reply[:done]), 0
        if word := _FIRST_WORD.match(ghost):
            gained = next((len(s) for s in (ghost, word[0]) if reply.startswith(s, done)), 0)
            typing.shown += 1
            typing.taken += gained > 0
        typing.characters_shown += len(ghost)
        typing.characters_taken += gained
        typing.keys += 1
        done += gained or 1
    return typing
