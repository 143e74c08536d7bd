"""The salted hashes by which release 0.1 remembered erased chats. None are written any more.

It hashed a chat's key, its whole text, and what its customer wrote up to a distinctive point.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from eed_assist.chat import Turn
from eed_assist.privacy.secrets.possible import mask_possible_secrets
from eed_assist.store.identity.stock_wording import distinctive
from eed_assist.word_lists import read_word_lists

ErasureHash = tuple[str, str]  # salt, hash

# An opening with this many characters identifies its chat even without a long number.
_LONG_OPENING = 300
_ORDINARY = frozenset(read_word_lists(__package__, "erasure_hashes")["ordinary"].split())
_NUMBER = re.compile(r"\d{6}")


def _hasher(start: bytes) -> "hashlib.blake2b":
    return hashlib.blake2b(start, digest_size=16)


class ErasureHashes:
    def __init__(self, rows: Iterable[ErasureHash]) -> None:
        self._hashes = defaultdict[str, set[str]](set)
        for salt, value in rows:
            self._hashes[salt].add(value)

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def _has(self, mark: "hashlib.blake2b") -> bool:
        value = mark.digest()
        return any(
            _hasher(salt.encode() + value).hexdigest() in known
            for salt, known in self._hashes.items()
        )

    def has_key(self, key: int) -> bool:
        return self._has(_hasher(f"key {key}".encode()))

    def erased_turns(self, key: int, turns: Sequence[Turn]) -> int:
        """How many of a chat's first turns were erased.

        An equal id or equal stock wording is not enough by itself, since another chat may have
        either.
        """
        text, opening = _hasher(b"text "), _hasher(b"opening")
        whole = opened = said = 0
        numbered = personal = False
        for count, turn in enumerate(mask_possible_secrets(turns, ordinary=_ORDINARY), 1):
            bare = "".join(turn.text.casefold().split())
            text.update(bare.encode("utf-8", "replace"))
            whole = count if self._has(text) else whole
            if turn.role == "customer":
                opening.update(bare.encode("utf-8", "replace"))
                said += len(bare)
                numbered = numbered or bool(_NUMBER.search(turn.text))
                if self._has(opening):
                    opened, personal = count, numbered or said >= _LONG_OPENING
        named = self.has_key(key)
        if whole and not any(distinctive(turns[:whole])):
            whole *= named and whole == len(turns)
        if whole and (named or opened or whole == len(turns)):
            return whole
        # It hashed no text of a chat with a single message.
        return len(turns) if personal or (named and len(turns) == 1) else 0
