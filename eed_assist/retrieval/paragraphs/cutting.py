"""Cutting long replies into the blocks that recur in them, and telling answers from courtesies."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from eed_assist.retrieval.coverage import likeness
from eed_assist.sentences import sentences
from eed_assist.text import USABLE, folded

LONG_CHARS = 160  # a shorter reply is only ever offered whole
RECURS = 2  # replies
# Neighbours are one block if this share of the commoner one's uses have them side by side.
JOINED_SENTENCES, JOINED_PARAGRAPHS = 0.6, 0.8
ONE_SIDED = 0.85  # the share of its uses in which a courtesy stands on one side of the substance
FULL_CHARS = 120  # a longer block is no likelier to be the substance of its reply
HABIT = 10  # replies that must begin or end with a block, for its place alone to decide
_PARAGRAPH = re.compile(r"\S(?:.|\n(?![ \t]*\n))*")
_SALUTATION = re.compile(r".{1,40}[,，、][ \t]*\n[ \t]*\n")
_TYPING = re.compile(r"[,.!’']")

Side = Literal["opening", "closing"]


class ReplyBlock(NamedTuple):
    """A stretch of one reply: a paragraph, several that go together, or some sentences of one."""

    key: str  # the same for blocks that differ only in how they were typed
    text: str
    gap: str  # the white space before it


class _Unit(NamedTuple):
    key: str
    start: int
    end: int
    opens: bool  # a paragraph


def paragraphs_of(text: str) -> list[re.Match[str]]:
    return list(_PARAGRAPH.finditer(text))


@lru_cache(maxsize=20_000)
def block_key(text: str) -> str:
    return folded(_TYPING.sub(lambda mark: mark[0] * text[mark.end() :][:1].isdigit(), text))


def cut(replies: Sequence[str]) -> list[list[ReplyBlock]]:
    """Each reply's blocks, in order and leaving nothing out."""
    wholes = Counter(
        key
        for found in map(paragraphs_of, replies)
        if len(found) > 1
        for key in {block_key(paragraph[0]) for paragraph in found}
    )
    units = [list(_units(reply, wholes)) for reply in replies]
    alone = Counter(key for row in units for key in {unit.key for unit in row})
    paired = Counter(two for row in units for two in set(pairwise(unit.key for unit in row)))

    def joined(first: _Unit, second: _Unit) -> bool:
        most = max(alone[first.key], alone[second.key])
        if second.opens and most <= RECURS:  # so few may stand together by chance
            return False
        share = JOINED_PARAGRAPHS if second.opens else JOINED_SENTENCES
        return paired[first.key, second.key] >= share * most

    found = []
    for reply, row in zip(replies, units, strict=True):
        starts = [at for at in range(len(row)) if not at or not joined(row[at - 1], row[at])]
        # Where one answer is all that follows a greeting, the two always stand together.
        first_end = row[[*starts, len(row)][1] - 1].end if row else 0
        if first_end >= FULL_CHARS and _SALUTATION.match(reply):
            starts = sorted({*starts, *[at for at, unit in enumerate(row) if unit.opens][:2]})
        blocks, done = [], 0
        for first, after in pairwise([*starts, len(row)]):
            start, end = row[first].start, row[after - 1].end
            text = reply[start:end].rstrip()
            blocks.append(ReplyBlock(block_key(text), text, reply[done:start]))
            done = start + len(text)
        found.append(blocks)
    return found


def _units(reply: str, wholes: Counter[str]) -> Iterator[_Unit]:
    """A paragraph that recurs stays whole, unless a sentence of it is a paragraph more often."""
    found = paragraphs_of(reply)
    for paragraph in found:
        key, parts, at = block_key(paragraph[0]), sentences(paragraph[0]), paragraph.start()
        keys = [block_key(part[0]) for part in parts]
        if len(found) > 1 and wholes[key] >= max([RECURS, *(wholes[one] for one in keys)]):
            yield _Unit(key, *paragraph.span(), True)
        else:
            for part_key, part in zip(keys, parts, strict=True):
                yield _Unit(part_key, at + part.start(), at + part.end(), not part.start())


def sides(replies: Sequence[Sequence[ReplyBlock]]) -> dict[str, Side]:
    """The blocks that keep to one side of their replies' substance, as greetings and closings do.

    An answer is now before another answer, now after it, and often the substance itself. A long
    block that only ever follows one substance is the rest of that answer.
    """
    counts = Counter(block.key for blocks in replies for block in blocks)
    seen: dict[Side, Counter[str]] = defaultdict(Counter)
    beside: dict[str, set[str]] = defaultdict(set)
    for blocks in (blocks for blocks in replies if len(blocks) > 1):
        weights = [
            min(len(block.text), FULL_CHARS) * math.log(1 + len(replies) / counts[block.key])
            for block in blocks
        ]
        core = weights.index(max(weights))
        for place, block in enumerate(blocks):
            beside[block.key].add(blocks[core].key)
            habit = counts[block.key] >= HABIT
            seen["opening"][block.key] += place < core or (habit and not place)
            seen["closing"][block.key] += place > core or (habit and place == len(blocks) - 1)
    return {
        key: side
        for side, uses in seen.items()
        for key, count in uses.items()
        if count >= ONE_SIDED * counts[key] and (len(key) < FULL_CHARS / 2 or len(beside[key]) > 1)
    }


def families(counts: dict[str, int]) -> dict[str, str]:
    """For each block's key, that of the commonest block of which it is a near copy or a part."""
    heads: list[str] = []
    found = {}
    for key in sorted(counts, key=lambda key: (-counts[key], -len(key))):
        alike = (likeness([key], heads)[0] >= USABLE).tolist()
        kin = (h for h, near in zip(heads, alike, strict=True) if near or _overlaps(key, h))
        found[key] = next(kin, key)
        if found[key] == key:
            heads.append(key)
    return found


def _overlaps(one: str, other: str) -> bool:
    return min(len(one), len(other)) >= FULL_CHARS / 3 and (one in other or other in one)
