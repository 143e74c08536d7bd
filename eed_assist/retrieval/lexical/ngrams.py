"""Which word follows which, in a set of weighted replies."""

import re
import zlib
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from eed_assist.errors import index_file_errors
from eed_assist.text import LETTER, UNSPACED

ORDER = 6  # words of history
START, END = "\x02", "\x03"
# A word carries the space before it, so that joining words gives the text back.
WORD = re.compile(
    rf"\s*(?:\{{(?:[a-z_]+|record\.[\w:]+)\}}|{LETTER}+(?:['’]{LETTER}*)?|[{UNSPACED}]|\S)|\s+"
)


def words(text: str) -> list[str]:
    return WORD.findall(text)


@lru_cache(maxsize=4096)  # the likeliest replies of one chat are often those of the next
def _reply_words(text: str) -> tuple[str, ...]:
    return START, *words(text), END


def _checksum(folder: Path) -> str:
    return " ".join(str(zlib.crc32(path.read_bytes())) for path in sorted(folder.glob("*.*")))


@dataclass(frozen=True, eq=False)
class NgramTable:
    """Every place in the replies, sorted by the words before it, nearest word first.

    The places that follow a phrase are then one range, which narrows as the phrase grows.
    """

    vocabulary: list[str]  # sorted, so the words with a given start are one range as well
    table: NDArray[np.int32]  # row 0: the word at each place; row n: the word n places before
    weights: NDArray[np.float32]

    @classmethod
    def of(cls, replies: Iterable[tuple[str, float]]) -> "NgramTable":
        seen: dict[str, int] = defaultdict(count().__next__)  # words, numbered as they come
        numbers, lengths, weights = array("i"), [], []
        for text, weight in replies:
            row = _reply_words(text)
            numbers.extend(map(seen.__getitem__, row))
            lengths.append(len(row))
            weights.append(weight)
        vocabulary = sorted(seen)
        stream = np.argsort([seen[word] for word in vocabulary]).astype(np.int32).take(numbers)
        places = np.flatnonzero(np.array(numbers))  # all but START, which came first
        table = np.stack([stream.take(places - n, mode="wrap") for n in range(ORDER + 1)])
        order = np.lexsort(table[:0:-1])
        each = np.repeat(np.array(weights, np.float32), lengths)
        return cls(vocabulary, table.take(order, 1), each[places[order]])

    def save(self, folder: Path) -> None:
        """Its checksum also covers the files that the folder holds already."""
        folder.mkdir(mode=0o700, exist_ok=True)
        (folder / "words.json").write_bytes(msgspec.json.encode(self.vocabulary))
        np.save(folder / "table.npy", self.table)
        np.save(folder / "weights.npy", self.weights)
        (folder / "checksum").write_text(_checksum(folder))

    @classmethod
    @index_file_errors()
    def load(cls, folder: Path) -> "NgramTable":
        if _checksum(folder) != (folder / "checksum").read_text():
            raise ValueError("the n-gram table does not match its checksum")
        vocabulary = msgspec.json.decode((folder / "words.json").read_bytes(), type=list[str])
        table, weights = (np.load(folder / f"{n}.npy", mmap_mode="r") for n in ("table", "weights"))
        return cls(vocabulary, np.asarray(table), np.asarray(weights))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}

    @cached_property
    def frequencies(self) -> NDArray[np.float64]:
        """Each word's share of all places."""
        return np.bincount(self.table[0], minlength=len(self.vocabulary)) / max(
            len(self.weights), 1
        )

    def starting(self, start: str) -> tuple[int, int]:
        """The range of the vocabulary whose words begin with `start`."""
        low = bisect_left(self.vocabulary, start)
        return low, bisect_left(self.vocabulary, start + "\U0010ffff", low)

    def following(self, history: Sequence[str]) -> Iterator[slice]:
        """The places after the last word of `history`, after its last two, and so on."""
        low, high = 0, len(self.weights)
        for row, word in zip(self.table[1:], reversed(history), strict=False):
            if (number := self.numbers.get(word)) is None:
                return
            first, last = (
                row[low:high].searchsorted(np.array([number, number + 1], np.int32)).tolist()
            )
            low, high = low + first, low + last
            if low == high:
                return
            yield slice(low, high)
