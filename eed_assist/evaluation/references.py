"""Reading the word lists and word vectors that the paper's metrics need."""

import gzip
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, cast

import numpy as np
from numpy.typing import NDArray

from eed_assist.errors import UserError
from eed_assist.text import LETTER, UNSPACED

Vector = NDArray[np.float32]
MAX_LINE_BYTES = 1 << 20

_WORD = re.compile(rf"[{UNSPACED}]|{LETTER}+(?:['’]{LETTER}+)*")


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold().replace("’", "'")))


class WordList:
    """Each line is a word or phrase that is its own tag, or `tag: phrase, phrase`."""

    def __init__(self, path: Path) -> None:
        try:
            lines = path.read_text(encoding="utf-8-sig").splitlines()
        except UnicodeDecodeError as error:
            raise UserError(f"{path} is not UTF-8 text: save the word list as UTF-8.") from error
        self._tags: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for line in lines:
            tag, colon, phrases = line.partition(":")
            for phrase in phrases.split(",") if colon else [tag]:
                if spelled := words(phrase):
                    self._tags[spelled].add(tag.strip().casefold())
        if not self._tags:
            raise UserError(f"{path} holds no words: give one a line, or `tag: word, word`.")
        self._lengths = {len(phrase) for phrase in self._tags}

    def tags(self, said: tuple[str, ...]) -> set[str]:
        runs = (run for length in self._lengths for run in ngrams(said, length))
        return {tag for run in runs for tag in self._tags.get(run, ())}


def ngrams(said: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return (tuple(said[at : at + length]) for at in range(len(said) - length + 1))


class VectorsFile:
    """Word vectors as GloVe, fastText or word2vec write them: text or .bin, gzipped or not."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._binary = ".bin" in path.suffixes
        with self._rows() as rows:  # a wrong file is refused before the long work begins
            if not [self._vector(numbers) for _, numbers in islice(rows, 3)]:
                raise ValueError("it is empty")

    def read(self, wanted: Set[str]) -> dict[str, Vector]:
        """Only the wanted words are kept. A word in lower case wins over its other forms."""
        found: dict[str, Vector] = {}
        with self._rows() as rows:
            for spelling, numbers in rows:
                word = spelling.decode("utf-8", "replace")
                if (key := word.casefold()) in wanted and (key == word or key not in found):
                    found[key] = self._vector(numbers)
        return found

    def _vector(self, numbers: bytes) -> Vector:
        vector = np.frombuffer(numbers, "<f4") if self._binary else np.array(numbers.split(), "f4")
        if not 0 < len(vector) == self._size or not np.isfinite(vector).all():
            raise ValueError("a vector is cut off or not finite")
        return vector

    @contextmanager
    def _rows(self) -> Iterator[Iterator[tuple[bytes, bytes]]]:
        opener = gzip.open if self._path.suffix == ".gz" else open
        try:
            with cast(IO[bytes], opener(self._path, "rb")) as file:
                first = file.readline(MAX_LINE_BYTES)
                fields = first.split()
                header = len(fields) == 2 and all(map(bytes.isdigit, fields))
                self._size = int(fields[1]) if header else len(fields) - 1
                if self._size * 4 > MAX_LINE_BYTES or (self._binary and not header):
                    raise ValueError("its first line gives no usable size")
                lines = file if header else chain([first], file)
                yield self._packed(file) if self._binary else self._written(lines)
        except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise UserError(
                f"{self._path} cannot be read as word vectors: give a whole file with a word and "
                "its numbers on each line, or a word2vec .bin file."
            ) from error

    def _written(self, lines: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
        for line in lines:
            word, _, numbers = line.strip().partition(b" ")
            if word and numbers.count(b" ") < self._size:  # GloVe has a few words with spaces
                yield word, numbers

    def _packed(self, file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
        while word := b"".join(iter(lambda: file.read(1).strip(b" "), b"")).strip():
            yield word, file.read(4 * self._size)
