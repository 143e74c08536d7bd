"""Telling whether two lists of turns are one conversation, and joining them if so."""

from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from eed_assist.chat import Turn
from eed_assist.store.staging import moment
from eed_assist.text import folded

Turns = Sequence[Turn]

# Two exports of one chat may differ by a time zone, and a reply is logged before it is sent.
_CLOCK_SLACK = timedelta(hours=26)
_TELLING = 20  # characters: shorter messages, such as "Hi", say nothing about which chat this is


def _said(turns: Turns) -> list[Hashable]:
    return [(turn.role, folded(turn.text)) for turn in turns]


def _said_when(turns: Turns) -> list[Hashable]:
    """Each turn with its minute, the finest time that every export gives."""
    minutes = (time and time.timestamp() // 60 for time in map(moment, (t.time for t in turns)))
    return list(zip(_said(turns), minutes, strict=True))


def _span(turns: Turns) -> tuple[datetime, datetime] | None:
    times = [time for turn in turns if (time := moment(turn.time))]
    return (min(times), max(times)) if times else None


def _dated(turns: Turns) -> bool:
    return all(turn.time for turn in turns)


def far_apart(one: Turns, other: Turns) -> bool:
    """Whether their times rule out that they are the same conversation."""
    first, second = _span(one), _span(other)
    if not first or not second:
        return False
    return max(first[0], second[0]) - min(first[1], second[1]) > _CLOCK_SLACK


def _customers(turns: Turns) -> set[str]:
    return {turn.author for turn in turns if turn.role == "customer" and turn.author}


def _continues(old: Turns, new: Turns) -> bool:
    return all(one == other for one, other in zip(_said(old), _said(new), strict=False))


def _same_start(old: Turn, new: Turn) -> bool:
    """Whether two times are one, give or take a time zone or a day read as the month."""
    first, second = moment(old.time), moment(new.time)
    if not first or not second:
        return False
    if (first.month, first.day, first.time()) == (second.day, second.month, second.time()):
        return first.year == second.year
    gap = abs(first - second)
    return gap < timedelta(days=1) and not gap % timedelta(minutes=15)


def same_text(old: Turns, new: Turns) -> bool:
    """For chats without ids: one is the start of the other, or they share dated messages."""
    first, second = _customers(old), _customers(new)
    if first and second and not first & second:  # a contact may have been renamed
        return _dated(old) and _said_when(old[: len(new)]) == _said_when(new[: len(old)])
    if _dated(old) and _dated(new):
        if _continues(old, new) and _same_start(old[0], new[0]):
            return True
        return len(set(_said_when(old)) & set(_said_when(new))) >= min(2, len(old), len(new))
    return _continues(old, new)


def same_chat(old: Turns, new: Turns) -> bool:
    """For chats with one id: whether they are one chat, or two systems that both count from 1."""
    if _continues(old, new):
        return True
    if _dated(old) and _dated(new):
        if _customers(old) & _customers(new) or set(_said_when(old)) & set(_said_when(new)):
            return True
        if far_apart(old, new):
            return False
    first, second = ({folded(t.text) for t in ts if t.role == "customer"} for ts in (old, new))
    shared, shorter = _size(first & second), min(_size(first), _size(second))
    return shared >= min(_TELLING, shorter) and shared >= shorter / 2 and shared > 0


def _size(texts: set[str]) -> int:
    return sum(map(len, texts))


def merged(old: Turns, new: Turns) -> tuple[Turn, ...]:
    """Both versions' turns, each once. Where a message was rewritten, `new` has the last word."""
    dated = _dated(old) and _dated(new)
    first, second = _said(old), _said(new)
    if dated:
        timed = _said_when(old), _said_when(new)
        clock_moved = first[:1] == second[:1] and not set(timed[0]) & set(timed[1])
        first, second = (first, second) if clock_moved else timed
    numbers: dict[Hashable, int] = {}
    coded = ([numbers.setdefault(said, len(numbers)) for said in side] for side in (first, second))
    turns: list[Turn] = []
    left = right = 0
    for block in Indel.editops(*coded).as_matching_blocks():
        turns += _between(old[left : block.a], new[right : block.b], dated)
        left, right = block.a + block.size, block.b + block.size
        turns += map(_filled, old[block.a : left], new[block.b : right])
    return tuple(turns)


def _between(old: Turns, new: Turns, dated: bool) -> list[Turn]:
    """Join the stretches in which two versions differ."""
    if [(t.role, dated and t.time) for t in old] == [(t.role, dated and t.time) for t in new]:
        return list(new)
    if dated:
        return sorted(
            [*old, *new], key=lambda t: ((time := moment(t.time)) and time.timestamp()) or 0
        )
    return [*old, *new]


def _filled(old: Turn, new: Turn) -> Turn:
    """The new turn, with whatever only the old one knows."""
    if old == new:
        return old
    logged = new if new.outcome else old
    return replace(
        logged,
        text=new.text,
        time=new.time or old.time,
        author=new.author or old.author,
        id=new.id or old.id,
        address=new.address or old.address,
    )
