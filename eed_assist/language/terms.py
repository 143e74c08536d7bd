"""Cutting text into index terms, and a chat's recent turns into index fields."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from eed_assist.chat import NEW_RECORD, Turn
from eed_assist.text import LETTER, UNSPACED

CONTEXT_TURNS = 4
MAX_CHARS = 2000  # of one message; the rest of a pasted log adds time and no meaning

_TERM = re.compile(rf"[{UNSPACED}]|{LETTER}{{1,60}}|[?？]|[\U0001f300-\U0001faff]")
_BIGRAM = re.compile(rf"(?=([{UNSPACED}]{{2}}))")


@lru_cache(maxsize=4096)
def terms(text: str) -> tuple[str, ...]:
    """Words in lower case; in scripts without spaces, each character and each two."""
    text = text[:MAX_CHARS].casefold()
    words = _TERM.findall(text)
    return tuple(words if text.isascii() else words + _BIGRAM.findall(text))


def content_terms(wanted: set[str], text: str) -> set[str]:
    """The wanted terms that a text holds, but for short ones shared by chance: "for", "any"."""
    shared = wanted.intersection(terms(text))
    return {term for term in shared if len(term) > 3 or not term.isascii()}


def fields(context: Sequence[Turn]) -> dict[str, Sequence[str]]:
    """The terms of the last message, the agent's previous one, and the turns before the last."""
    last = context[-1]
    previous = next((turn for turn in reversed(context) if turn.role == "agent"), None)
    # Marks of who spoke and how far the chat has come; no word can look like one.
    marks = f"<{last.role}>", f"<{len(context).bit_length()}>"
    # A record that has just come tells as much as the last message, and an older one far less.
    state = [f"<{term}>" for term in last.state]
    is_new = NEW_RECORD in last.state
    return {
        "last": (*terms(last.text), marks[0], *state * is_new),
        "previous": terms(previous.text) if previous else ("<none>",),
        "context": [
            *(term for turn in context[-CONTEXT_TURNS - 1 : -1] for term in terms(turn.text)),
            marks[1],
            *state,
        ],
    }


def spans(text: str, wanted: Iterable[str]) -> tuple[tuple[int, int], ...]:
    """Where the wanted terms stand in a text."""
    known = set(wanted)
    return tuple(m.span() for m in _TERM.finditer(text, 0, MAX_CHARS) if m[0].casefold() in known)
