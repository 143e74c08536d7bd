"""Choosing the chats that no model trains on, and that evaluation tests on."""

from collections.abc import Iterable, Set

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Chat, digest, pairs
from eed_assist.text import folded

SHARE, FEWEST, MOST = 0.05, 5, 300
# Chats that share this much of their wording are near-duplicates, and stay on one side.
ALIKE = 0.7
HASHES = 64
SKETCHED_CHARS = 8000
# Each search reads every chat's sketch, so a bound on searches keeps the whole linear.
SEARCHES = 4 * MOST

_MULTIPLIERS = np.array([[digest("sketch", str(n)) % 2**32 | 1] for n in range(HASHES)], np.uint32)


def held_out(chats: Iterable[tuple[int, Chat]], seen: Set[int] = frozenset()) -> frozenset[int]:
    """The keys of about one chat in twenty, and never more than one in five.

    They are the newest if most chats have dates. Otherwise a hash of the key decides, so that the
    set barely changes as the history grows. Chats that a model has `seen` are passed over, and so
    are their near-duplicates.
    """
    keys, times, sketched = [], [], bytearray()
    for key, chat in chats:
        if any(pair.reply.text for pair in pairs(chat.turns)):
            keys.append(key)
            times.append(chat.time or "")
            sketched += _sketch(chat)
    order = sorted(range(len(keys)), key=lambda row: digest("held out", str(keys[row])))
    if 2 * sum(map(bool, times)) > len(keys):
        order.sort(key=times.__getitem__, reverse=True)

    wanted = min(max(round(SHARE * len(keys)), FEWEST), MOST, len(keys) // 5)
    room = min(len(keys) // 5, MOST + MOST // 10)
    sketches = np.frombuffer(sketched, np.uint8).reshape(-1, HASHES)
    families = _Families(sketches, np.array([key in seen for key in keys], bool))
    held: set[int] = set()
    for row in order:
        if len(held) >= wanted or families.searches >= SEARCHES:
            break
        held |= families.take(row, room - len(held))
    return frozenset(keys[row] for row in held)


def _sketch(chat: Chat) -> bytes:
    """A MinHash over runs of eight bytes, which needs no words and so suits any script."""
    text = folded(" ".join(turn.text[:SKETCHED_CHARS] for turn in chat.turns))
    data = text[:SKETCHED_CHARS].encode("utf-8", "replace").ljust(8)
    runs = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    mixed = (runs ^ (runs >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    hashed = (mixed >> np.uint64(32)).astype(np.uint32)
    return (hashed * _MULTIPLIERS).min(1).astype(np.uint8).tobytes()


class _Families:
    """Chats joined by chains of near-duplicates."""

    def __init__(self, sketches: NDArray[np.uint8], settled: NDArray[np.bool_]) -> None:
        self._columns = np.ascontiguousarray(sketches.T)
        self._settled = settled  # those whose side is decided
        self.searches = 0

    def take(self, row: int, room: int) -> set[int]:
        """A chat's whole family, or nothing if that is too large or partly settled."""
        if self._settled[row]:
            return set()
        family, waiting, fits = {row}, [row], True
        while waiting and fits:
            self.searches += 1
            same = (self._columns == self._columns[:, [waiting.pop()]]).sum(0, np.uint8)
            near = np.flatnonzero(same >= ALIKE * HASHES)
            waiting += (new := set(near.tolist()) - family)
            family |= new
            fits = len(family) <= room and not self._settled[near].any()
        self._settled[list(family)] = True
        return family if fits else set()
