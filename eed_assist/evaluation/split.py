"""Choosing the chats that no model trains on, and that evaluation tests on."""

from collections.abc import Iterable, Set

import numpy as np

from eed_assist.chat import Chat, digest, pairs
from eed_assist.text import folded

SHARE, FEWEST, MOST = 0.05, 5, 300
# The newest part of a history stands for tomorrow. Its last days alone may be one incident.
RECENT = 1 / 3
# Chats whose customers share this much wording are copies, and stay on one side. The agents'
# wording does not count: it is the same in every chat on a topic.
ALIKE = 0.7
MOST_COPIES = 3  # what more customers write is a common question, which will come again
HASHES = 64
SKETCHED_CHARS = 8000
# Each search reads every chat's sketch, so a bound on searches keeps the whole linear.
SEARCHES = 4 * MOST

_MULTIPLIERS = np.array([[digest("sketch", str(n)) % 2**32 | 1] for n in range(HASHES)], np.uint32)


def held_out(
    chats: Iterable[tuple[int, Chat]], seen: Set[int] = frozenset(), fewest: int = FEWEST
) -> frozenset[int]:
    """The keys of about one chat in twenty or the `fewest`, and never more than one in five.

    A hash of the key chooses them, among the recent ones if most chats have dates. Chats that a
    model has `seen` are passed over, and so are their copies.
    """
    keys, times, sketched = [], [], bytearray()
    for key, chat in chats:
        if any(pair.reply.text for pair in pairs(chat.turns)):
            keys.append(key)
            times.append(chat.time or "")
            sketched += _sketch(chat)
    since = sorted(times)[int((1 - RECENT) * len(keys))] if times else ""
    dated = 2 * sum(map(bool, times)) > len(keys)
    order = sorted(
        (row for row, key in enumerate(keys) if key not in seen),
        key=lambda row: (dated and times[row] < since, digest("held out", str(keys[row]))),
    )

    wanted = min(max(round(SHARE * len(keys)), fewest), MOST, len(keys) // 5)
    sketches = np.ascontiguousarray(np.frombuffer(sketched, np.uint8).reshape(-1, HASHES).T)
    held: set[int] = set()
    for row in order[:SEARCHES]:
        if len(held) >= wanted:
            break
        near = np.flatnonzero((sketches == sketches[:, [row]]).sum(0, np.uint8) >= ALIKE * HASHES)
        copies = {keys[one] for one in (near if len(near) <= MOST_COPIES else [row])}
        if copies.isdisjoint(seen) and len(held | copies) <= len(keys) // 5:
            held |= copies
    return frozenset(held)


def _sketch(chat: Chat) -> bytes:
    """A MinHash over runs of eight bytes, which needs no words and so suits any script."""
    said = (turn.text[:SKETCHED_CHARS] for turn in chat.turns if turn.role == "customer")
    data = folded(" ".join(said))[:SKETCHED_CHARS].encode("utf-8", "replace").ljust(8)
    runs = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    mixed = (runs ^ (runs >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    hashed = (mixed >> np.uint64(32)).astype(np.uint32)
    return (hashed * _MULTIPLIERS).min(1).astype(np.uint8).tobytes()
