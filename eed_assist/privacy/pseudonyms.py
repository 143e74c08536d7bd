"""The hashes that stand for the customer in a masked chat that came back from an agent.

They take the place of the customer's address, so they stay with the chat wherever it is stored.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from eed_assist.chat import Turn

# Each hash is 16 hexadecimal digits, spelt with letters so that none is taken for a phone number.
_TO_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_FROM_LETTERS = {letter: digit for digit, letter in _TO_LETTERS.items()}
_HASH = "[g-n][a-p]{15}"  # 63 bits
_ADDRESS = re.compile(f"pseudonym:((?:{_HASH})+):((?:{_HASH})*)")


class Pseudonym(NamedTuple):
    identifiers: Sequence[int] = ()  # by which one customer's chats count once; see customers.py
    details: Sequence[int] = ()  # of what masking took out, by which `forget --matching` finds it

    @property
    def address(self) -> str:
        return f"pseudonym:{_spelt(self.identifiers)}:{_spelt(self.details)}"


def _spelt(hashes: Iterable[int]) -> str:
    return "".join(f"{each:016x}" for each in hashes).translate(_TO_LETTERS)


def _read(letters: str) -> list[int]:
    return [int(each.translate(_FROM_LETTERS), 16) for each in re.findall(_HASH, letters)]


def pseudonym_of(turns: Sequence[Turn]) -> Pseudonym:
    """It is empty for a chat that did not come back masked."""
    for turn in turns:
        if turn.address and (found := _ADDRESS.fullmatch(turn.address)):
            return Pseudonym(*map(_read, found.groups()))
    return Pseudonym()
