"""Probable typos, judged by how often the team writes a word and those one slip away from it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from eed_assist.retrieval.lexical.ngrams import NgramTable
from eed_assist.text import LETTER

MIN_USES = 3  # of a correction
RARER = 200  # agents make typos too: a word this much rarer than its correction is still one
MIN_LETTERS = 3
ANY_SLIP_LETTERS = 6  # shorter words have too many real words one letter away
MAX_WORDS = 1_000  # of a draft, from its end

_WORD = re.compile(rf"{LETTER}+(?:['’]{LETTER}+)*")
_NOT_PROSE = re.compile(r"(?<!\S)\S*?(?:[\d_@/\\{]|\w\.\w)\S*")  # links, ids and slots
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])\W*")


class Typo(NamedTuple):
    word: str
    correction: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.word)


class SpellChecker:
    def __init__(self, replies: NgramTable, trusted: Iterable[str]) -> None:
        self._uses: Counter[str] = Counter()
        uses = np.bincount(replies.table[0], replies.weights, len(replies.vocabulary))
        for word, count in zip(replies.vocabulary, uses.tolist(), strict=True):
            self._uses[_key(word.strip())] += count
        self._trusted = _keys(trusted)
        self._uses.update(dict.fromkeys(self._trusted, MIN_USES))
        self._corrections = [
            w for w, n in self._uses.items() if n >= MIN_USES and _WORD.fullmatch(w)
        ]
        self._correct = lru_cache(4096)(self._correction)

    def typos(self, text: str, chat: Iterable[str]) -> tuple[Typo, ...]:
        """Words that stand in the chat are left alone, as are names and abbreviations."""
        prose = _NOT_PROSE.sub(lambda match: "_" * len(match[0]), text)
        sentences = {match.end() for match in _SENTENCE_START.finditer(prose)}
        found = []
        for match in list(_WORD.finditer(prose))[-MAX_WORDS:]:
            word, start = match[0], match.start()
            opens_sentence = start in sentences and word == word.capitalize()
            if (word.islower() or opens_sentence) and (correction := self._correct(_key(word))):
                found.append(
                    Typo(word, correction if word.islower() else correction.capitalize(), start)
                )
        said = _keys(chat) if found else set()
        return tuple(typo for typo in found if _key(typo.word) not in said)

    def _correction(self, word: str) -> str | None:
        if len(word) < MIN_LETTERS or word in self._trusted:
            return None
        near = extract(word, self._corrections, scorer=OSA.distance, score_cutoff=1, limit=None)
        slips = (other for other, distance, _ in near if distance and _is_slip(word, other))
        best = max(slips, key=self._uses.__getitem__, default=None)
        return best if best and self._uses[best] > RARER * self._uses[word] else None


def _is_slip(typed: str, meant: str) -> bool:
    """Of two words one edit apart. Another first or last letter mostly makes another word."""
    swapped = sorted(typed) == sorted(meant)
    doubled = [letter for letter, _ in groupby(typed)] == [letter for letter, _ in groupby(meant)]
    inside = typed[0] == meant[0] and typed[-1] == meant[-1]
    return swapped or doubled or (inside and max(len(typed), len(meant)) >= ANY_SLIP_LETTERS)


def _key(word: str) -> str:
    return word.lower().replace("’", "'")


def _keys(texts: Iterable[str]) -> set[str]:
    return {_key(word) for text in texts for word in _WORD.findall(text)}
