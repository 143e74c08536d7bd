"""Replacing a reply that the team has stopped using with the near-twin that took its place."""

from collections.abc import Callable, Sequence
from math import comb

import numpy as np

from eed_assist.retrieval.coverage import likeness
from eed_assist.suggest.catalog import RuledReply

COMPARED = 20  # of the likeliest replies
TWIN = 0.85  # the least similarity of two wordings of one reply
FEWEST_USES = 3  # of the new wording, since the old one's last
CHANCE = 0.01  # two wordings that are both in use must be less likely to show such a run


def successors(
    chats_since: Callable[[int, str], int], replies: Sequence[RuledReply]
) -> dict[int, int]:
    """For each outdated reply's id, that of its newest wording."""
    dated = sorted((r for r in replies[:COMPARED] if r.reply.time), key=lambda r: r.reply.time)
    texts, found = [ruled.folded for ruled in dated], dict[int, int]()
    for older, newer in np.argwhere(np.triu(likeness(texts, texts) >= TWIN, 1)).tolist():
        old, new = dated[older].reply, dated[newer].reply
        run = chats_since(new.id, old.time) if new.time > old.time else 0
        if run >= FEWEST_USES and comb(new.chats, run) / comb(new.chats + old.chats, run) < CHANCE:
            found[old.id] = new.id
    for old_id in reversed(found):  # a successor may have one of its own
        found[old_id] = found.get(found[old_id], found[old_id])
    return found
