"""Lining up two versions of a chat, and joining them. Imports, pastes and erasure all use it."""

from collections.abc import Callable, Hashable, Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from eed_assist.chat import Turn, unix_time
from eed_assist.privacy.slots import SLOT
from eed_assist.text import folded

Match = tuple[int, int]  # a place in the first version, and its place in the second
Alike = Callable[[int, int], bool]

_NEARBY = 30  # A changed message is looked for among this many of the messages that follow.


def equal_matches(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[Match]:
    """The longest common subsequence."""
    numbers: dict[Hashable, int] = {}
    coded = ([numbers.setdefault(key, len(numbers)) for key in side] for side in (first, second))
    blocks = Indel.editops(*coded).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


def overlap(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[Match]:
    """The matches if the second version begins where the first ends."""
    for size in range(min(len(first), len(second)), 0, -1):
        if first[-size] == second[0] and all(first[at - size] == second[at] for at in range(size)):
            return [(len(first) - size + step, step) for step in range(size)]
    return []


def unmatched(matches: Sequence[Match], first: int, second: int) -> Iterator[tuple[range, range]]:
    """The unmatched places before each match, and after the last. The numbers are lengths."""
    here = there = 0
    for left, right in [*matches, (first, second)]:
        yield range(here, left), range(there, right)
        here, there = left + 1, right + 1


def with_alike(matches: Sequence[Match], first: int, second: int, alike: Alike) -> list[Match]:
    """The matches, and in each gap between them the messages that were only changed."""
    found = list(matches)
    for lefts, rights in unmatched(matches, first, second):
        for left in lefts:
            at = next((at for at, right in enumerate(rights[:_NEARBY]) if alike(left, right)), None)
            if at is not None:
                found.append((left, rights[at]))
                rights = rights[at + 1 :]
    return sorted(found)


def joined(
    old: Sequence[Turn],
    new: Sequence[Turn],
    matches: Sequence[Match],
    join: Callable[[Turn, Turn], Turn],
    *,
    by_time: bool = False,
) -> tuple[Turn, ...]:
    """Both versions' messages, each once.

    Messages that only one version has are put in the order of their times if `by_time` is set.
    Otherwise the old version's come first.
    """
    turns: list[Turn] = []
    for lefts, rights in unmatched(matches, len(old), len(new)):
        between = [*old[lefts.start : lefts.stop], *new[rights.start : rights.stop]]
        if by_time and lefts and rights:
            between.sort(key=lambda turn: unix_time(turn.time))
        turns += between
        if lefts.stop < len(old):
            turns.append(join(old[lefts.stop], new[rights.stop]))
    return tuple(turns)


def updated(old: Turn, new: Turn) -> Turn:
    """The new version of a message, with whatever only the old one knows."""
    if old == new:
        return old
    logged = new if new.outcome else old
    # A masked reply differs from its other version without having been edited.
    if folded(logged.text) != folded(new.text) and not SLOT.search(logged.text + new.text):
        logged = logged.reworded(new.text)
    return replace(
        logged,
        text=new.text,
        time=new.time or old.time,
        author=new.author or old.author,
        id=new.id or old.id,
        address=new.address or old.address,
        record=old.record or new.record,
    )
