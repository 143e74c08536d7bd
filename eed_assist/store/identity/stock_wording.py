"""Telling a chat's own messages from the greetings, menus and courtesies that any chat may hold."""

import re
from collections.abc import Iterable, Iterator

from eed_assist.chat import Turn
from eed_assist.privacy.slots import SLOT
from eed_assist.text import LETTER, UNSPACED
from eed_assist.word_lists import read_word_lists

WORD = re.compile(rf"{LETTER}+|[{UNSPACED}]")
VALUE = re.compile(r"\d(?:[ -]?\d){4}|\w@\w+\.")  # a long number or an e-mail address

_LISTS = read_word_lists(__package__, "stock_words")
_STOCK = frozenset(" ".join(_LISTS.values()).casefold().split())
_HELLO, _WELCOME = (frozenset(_LISTS[name].casefold().split()) for name in ("hello", "welcome"))
_QUESTION = re.compile(r"(?<![^.!?。！？\n])[^.!?。！？\n]*+[?？]")


def distinctive(turns: Iterable[Turn]) -> Iterator[bool]:
    """For each message, whether it or its customer's name holds more than stock words.

    An agent's greeting and questions never count: they are asked of everyone.
    """
    asked = False
    for turn in turns:
        if turn.role == "customer":
            asked = asked or not _HELLO.issuperset(_words(turn.text))
            yield not _STOCK.issuperset(_words(f"{turn.author or ''} {turn.text}"))
        else:
            told = _QUESTION.sub("", turn.text)
            greeting = not asked or not _WELCOME.isdisjoint(_words(told))
            yield not (greeting or _STOCK.issuperset(_words(told))) or (
                asked and bool(VALUE.search(turn.text))
            )


def _words(text: str) -> Iterator[str]:
    """A text's words, one at a time, since the first few mostly settle whether it is stock."""
    return (word[0] for word in WORD.finditer(SLOT.sub("", text).casefold()))
