"""An agent's style: the turns of phrase by which their other chats can be found.

Agents repeat themselves far more than they repeat each other, and logs seldom say who wrote what.
"""

from collections.abc import Sequence
from functools import lru_cache

from eed_assist.chat import Turn
from eed_assist.retrieval.lexical.ngrams import words

REPLIES, CHARS = 16, 300  # of a chat and of a reply, which are enough to know a style by
_SPACES = str.maketrans(" \t\n\r\x0b\x0c", "______")


@lru_cache(maxsize=1024)
def _phrases(text: str) -> tuple[str, ...]:
    """The reply and each three words of it, exactly as typed: case and spacing tell the most."""
    row = ["^", *(word.translate(_SPACES) for word in words(text[:CHARS])), "$"]
    return "".join(row), *map("".join, zip(row, row[1:], row[2:], strict=False))


def style_features(turns: Sequence[Turn]) -> set[str]:
    replies = [turn.text for turn in turns if turn.role == "agent"]
    return {phrase for reply in replies[:REPLIES] for phrase in _phrases(reply)}
