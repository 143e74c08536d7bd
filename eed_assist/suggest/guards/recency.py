"""Replacing a reply that the team has stopped using with the near-twin that took its place."""

from collections.abc import Callable, Sequence
from functools import cache
from math import comb

import numpy as np

from eed_assist.language.likeness import likeness
from eed_assist.suggest.catalog import RuledReply

COMPARED = 20  # of the likeliest replies
TWIN = 0.85  # the least similarity of two wordings of one reply
FEWEST_USES = 3  # of the new wording, since the old one's last
CHANCE = 0.01  # two wordings that are both in use must be less likely to show such a run


def successors(
    days_used: Callable[[int], list[str]], replies: Sequence[RuledReply]
) -> dict[int, int]:
    """For each outdated reply's id, that of its newest wording."""
    ids = [ruled.reply.id for ruled in replies[:COMPARED]]
    texts = [ruled.folded for ruled in replies[:COMPARED]]
    twins, days = np.argwhere(likeness(texts, texts, TWIN)).tolist(), cache(days_used)
    found: dict[int, int] = {}
    for one, other in twins:
        if one != other and replies[other].reply.chats >= FEWEST_USES:
            old, new = days(ids[one]), days(ids[other])
            last = max(old, default="")
            run = sum(day > last for day in new) if last else 0
            if run >= FEWEST_USES and comb(len(new), run) / comb(len(new) + len(old), run) < CHANCE:
                found[ids[one]] = ids[other]
    for old_id in found:  # a successor may have one of its own
        while found[old_id] in found:
            found[old_id] = found[found[old_id]]
    return found
