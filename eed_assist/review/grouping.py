"""Gathering a history's replies into groups of near-twins, in time that grows with their number."""

from collections import defaultdict
from dataclasses import dataclass
from heapq import nsmallest
from zlib import crc32

from eed_assist.retrieval.index import Reply
from eed_assist.suggest.matching import twins
from eed_assist.text import folded

# Near-twins share most of their stretches of a few bytes, and so nearly always one of those with
# the lowest hashes. A reply is compared only with the first few groups under each of these.
_STRETCH, _MARKS, _PER_MARK = 5, 10, 48
_MARKED_BYTES = 400


@dataclass(eq=False)
class ReplyGroup:
    replies: list[Reply]  # the others are near-twins of the first, so a rule on it reaches them
    keys: list[str]  # their folded texts
    uses: int = 0
    time: str = ""  # the day on which any was last used

    @property
    def text(self) -> str:
        return self.replies[0].text


class ReplyGroups:
    """Add the most used replies first: the first of a group stands for it."""

    def __init__(self) -> None:
        self.all: list[ReplyGroup] = []
        self._of: dict[int, ReplyGroup] = {}
        self._marked: defaultdict[int, list[ReplyGroup]] = defaultdict(list)

    def add(self, reply: Reply) -> ReplyGroup:
        if known := self._of.get(reply.id):
            return known
        key = folded(reply.text)
        marks = _marks(key)
        near = list(dict.fromkeys(group for mark in marks for group in self._marked[mark]))
        place = next(twins(key, [group.keys[0] for group in near]), None)
        if place is None:
            group = ReplyGroup([], [])
            self.all.append(group)
            for mark in marks:
                if len(self._marked[mark]) < _PER_MARK:
                    self._marked[mark].append(group)
        else:
            group = near[place]
        group.replies.append(reply)
        group.keys.append(key)
        group.uses += reply.uses
        group.time = max(group.time, reply.time)
        self._of[reply.id] = group
        return group


def _marks(key: str) -> list[int]:
    data = key.encode()[:_MARKED_BYTES]
    starts = range(max(len(data) - _STRETCH, 0) + 1)
    hashes = {crc32(data[at : at + _STRETCH]) for at in starts}
    return [crc32(data), *nsmallest(_MARKS, hashes)]
