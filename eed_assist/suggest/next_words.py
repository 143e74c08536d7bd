"""The chances of a draft's next word, from the likeliest replies, all replies and the model."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.generation import tokenizer
from eed_assist.generation.generator import Writing
from eed_assist.retrieval.ngrams import END, NgramTable

Chances = NDArray[np.float64]

# How slowly each phrasebook comes to trust the few replies that share a draft's last words.
NEAR_CAUTION, WIDE_CAUTION = 4.0, 2.0
NEAR_SHARE = 0.6  # at most, for the likeliest replies
MODEL_SHARE = 0.5  # of the rest
SAMPLED_PLACES = 3000  # after a very common word, a sample is as good as all


class Outlook(NamedTuple):
    known: Chances  # for each word of the whole history's vocabulary
    others: dict[str, float]  # words that only the likeliest replies hold


class NextWords:
    def __init__(self, wide: NgramTable, near: NgramTable, writing: Writing | None) -> None:
        self.wide, self.near, self.writing = wide, near, writing
        numbers = np.array([wide.numbers.get(word, -1) for word in near.vocabulary], np.int64)
        self._shared, self._others = np.flatnonzero(numbers >= 0), np.flatnonzero(numbers < 0)
        self._numbers = numbers[self._shared]
        self._outlooks: dict[tuple[tuple[str, ...], bool], Outlook] = {}

    def after(self, history: tuple[str, ...], near_only: bool = False) -> Outlook:
        """Remembered, since every letter of a word asks about the same history."""
        if (history, near_only) not in self._outlooks:
            if len(self._outlooks) > 40:
                del self._outlooks[next(iter(self._outlooks))]
            self._outlooks[history, near_only] = self._after(history, near_only)
        return self._outlooks[history, near_only]

    def _after(self, history: tuple[str, ...], near_only: bool) -> Outlook:
        near, unsure = _interpolated(self.near, history, NEAR_CAUTION)
        if near_only:
            known = np.zeros(len(self.wide.vocabulary))
        else:
            near *= NEAR_SHARE
            known = self._wide(history) * (1 - NEAR_SHARE * (1 - unsure))
        known[self._numbers] += near[self._shared]
        others = self._others[near[self._others] > 0].tolist()
        return Outlook(known, {self.near.vocabulary[n]: float(near[n]) for n in others})

    def _wide(self, history: tuple[str, ...]) -> Chances:
        chances, unsure = _interpolated(self.wide, history, WIDE_CAUTION)
        modelled = self._modelled("".join(history[1:]))
        if modelled is None:
            return chances + unsure * self.wide.frequencies
        return (1 - MODEL_SHARE) * chances + (MODEL_SHARE + (1 - MODEL_SHARE) * unsure) * modelled

    def _modelled(self, text: str) -> Chances | None:
        """One decoder step: the words that start with a token share its chance by frequency."""
        if not self.writing:
            return None
        generator = self.writing.generator
        tokens = generator.tokenizer.encode(text[: 12 * generator.manifest.turn_tokens])
        if len(tokens) >= generator.manifest.turn_tokens:
            return None
        first, shares = _first_tokens(self.wide, generator.tokenizer)
        return self.writing.chances(tokens)[first] * shares


@lru_cache(maxsize=1)
def _first_tokens(book: NgramTable, cutter: tokenizer.Tokenizer) -> tuple[tokenizer.Ids, Chances]:
    first = cutter.first_tokens(book.vocabulary)
    if END in book.numbers:
        first[book.numbers[END]] = tokenizer.END
    return first, book.frequencies / (np.bincount(first, book.frequencies)[first] + 1e-12)


def _interpolated(
    book: NgramTable, history: tuple[str, ...], caution: float
) -> tuple[Chances, float]:
    """Witten-Bell smoothing from the longest match down, and the share left unassigned."""
    unsure, previous = 1.0, None
    words, shares = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
    for span in reversed(list(book.following(history))):
        if unsure < 0.03:
            break
        if span != previous:  # else the same places again, as at the start of a reply
            some = slice(span.start, span.stop, 1 + (span.stop - span.start) // SAMPLED_PLACES)
            found, weights = book.table[0, some], book.weights[some]
            total, seen = float(weights.sum()), min(len(found), 200)
            trust = seen / (seen + caution * len(set(found[:: 1 + len(found) // 200].tolist())))
            words.append(found)
            shares.append(weights * (unsure * trust / total))
        else:
            shares[-1] *= 1 + unsure * trust / float(shares[-1].sum())
        unsure *= 1 - trust
        previous = span
    chances = np.bincount(np.concatenate(words), np.concatenate(shares), len(book.vocabulary))
    return chances.astype(np.float64, copy=False), unsure
