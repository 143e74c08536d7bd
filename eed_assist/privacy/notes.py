"""All that one message shows by itself. It is worked out once, however often the chat is read."""

import re
from collections.abc import Sequence

import msgspec

from eed_assist.chat import Turn
from eed_assist.privacy.details import Span, find_details
from eed_assist.privacy.labels import asked_for
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.names import TRIGGERS, Clue, find_clues, find_unspaced_clues
from eed_assist.privacy.quantities import spelt_times
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.words import BLANK, COMMON, TWO_WAY, VERBS, listed, words_of

WEEKDAYS = listed("monday tuesday wednesday thursday friday saturday sunday")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(sorted(WEEKDAYS))})\b", re.I | re.A)
_TIMELY = WEEKDAYS | listed("noon morning afternoon evening night pm")
_EAST_ASIAN = re.compile("[\u3040-\u9fff가-힣]")
_CAPITAL_WITHIN = re.compile(r"[A-Z](?<=[^.!?] [A-Z])[a-z']")


class Note(msgspec.Struct, gc=False):
    text: str
    agent: bool
    rest: str  # the text with its spans and slots blanked out
    spans: list[Span]
    words: set[str]  # of `rest`
    strange: set[str]  # those that the lexicon does not know
    clues: list[Clue]
    asks: tuple[str, ...]  # kinds of detail that an agent asks for
    slots: Sequence[str]  # already in the text


def _may_name(text: str, words: set[str]) -> bool:
    """Whether a message of known words could still hold a name. Most need no closer look."""
    if len(words) <= 3 or "name" in words:
        return True
    two_way, led = TWO_WAY & words, not TRIGGERS.isdisjoint(words)
    if led and (_CAPITAL_WITHIN.search(text) or "\n" in text or two_way - VERBS):
        return True
    return any(
        word.title() in text and (word not in VERBS or f"{word.title()} I" not in text)
        for word in two_way
    )


def take_note(
    text: str, agent: bool, lexicon: Lexicon, hide: Sequence[re.Pattern[str]] = ()
) -> Note:
    spans, rest = find_details(text.replace(BLANK, " "), hide)
    words = set(words_of(rest))
    strange = words - lexicon.known
    if not _TIMELY.isdisjoint(words):
        spans += (Span(*found) for found in spelt_times(rest))
        spans += (Span(*day.span(), "day", day[0].lower()) for day in _WEEKDAY.finditer(rest))
        spans.sort(key=lambda span: span.start)
    clues: list[Clue] = []
    if not words <= COMMON and (strange or _may_name(rest, words)):
        clues += find_clues(rest, lexicon)
    if not rest.isascii() and _EAST_ASIAN.search(rest):
        clues += find_unspaced_clues(rest)
    asks = asked_for(rest, words) if agent else ()
    slots = SLOT.findall(text) if "{" in text else ()
    return Note(text, agent, rest, spans, words, strange, clues, asks, slots)


class Notebook:
    """Remembers the notes of recent messages, up to a fixed amount of text."""

    _ROOM = 400_000  # characters

    def __init__(self, lexicon: Lexicon, hide: Sequence[re.Pattern[str]] = ()):
        self._lexicon, self._hide = lexicon, hide
        self._notes: dict[tuple[str, str], Note] = {}
        self._room = self._ROOM

    def notes(self, turns: Sequence[Turn]) -> list[Note]:
        if self._room < 0:
            self._notes, self._room = {}, self._ROOM
        return [self._notes.get((turn.role, turn.text)) or self._add(turn) for turn in turns]

    def _add(self, turn: Turn) -> Note:
        note = take_note(turn.text, turn.role == "agent", self._lexicon, self._hide)
        self._notes[turn.role, turn.text] = note
        self._room -= len(turn.text) + 40
        return note
