"""The next word of a draft, by the likeliest replies, all replies and the model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cachedmethod
from numpy.typing import NDArray

from eed_assist.generation import tokenizer
from eed_assist.generation.generator import DecodingSession
from eed_assist.retrieval.lexical.ngrams import END, NgramTable
from eed_assist.suggest.completion import weights

Probabilities = NDArray[np.float64]

CACHED_HISTORIES = 40
LEAST_SHARE = 0.03  # with less left to assign, shorter matches are not looked at
SAMPLED_PLACES = 3000  # after a very common word, a sample is as good as all


class WordDistribution(NamedTuple):
    known: Probabilities  # for each word of the whole history's vocabulary
    others: dict[str, float]  # words that only the likeliest replies hold


class NextWords:
    def __init__(
        self,
        global_table: NgramTable,
        local_tables: Sequence[NgramTable],
        decoder: DecodingSession | None,
        past: bool = True,
    ) -> None:
        """With `past` off, the global table gives only the vocabulary.

        Of the local tables, the first that holds the most of a draft's last words is used.
        """
        self._past = past
        self.global_table, self._local_tables, self.decoder = global_table, local_tables, decoder
        self._distributions: LRUCache[tuple, WordDistribution] = LRUCache(CACHED_HISTORIES)

    # Every letter of a word asks about the same history.
    @cachedmethod(lambda self: self._distributions)
    def after(self, history: tuple[str, ...], local_only: bool) -> WordDistribution:
        table, *further = self._local_tables
        if further:
            table = max(self._local_tables, key=lambda one: len(list(one.following(history))))
        shared, numbers, unknown = _alignment(table, self.global_table)
        local, unassigned = _interpolated(table, history, weights.LOCAL_CAUTION)
        if local_only:
            known = np.zeros(len(self.global_table.vocabulary))
        else:
            local *= weights.LOCAL_SHARE
            known = self._global(history) * (1 - weights.LOCAL_SHARE * (1 - unassigned))
        known[numbers] += local[shared]
        others = unknown[local[unknown] > 0].tolist()
        return WordDistribution(known, {table.vocabulary[n]: float(local[n]) for n in others})

    def _global(self, history: tuple[str, ...]) -> Probabilities:
        modelled = self._modelled("".join(history[1:]))
        if not self._past:
            return np.zeros(len(self.global_table.vocabulary)) if modelled is None else modelled
        probabilities, unassigned = _interpolated(
            self.global_table, history, weights.GLOBAL_CAUTION
        )
        if modelled is None or not self.decoder:
            return probabilities + unassigned * self.global_table.frequencies
        share = weights.MODEL_SHARE * self.decoder.generator.influence
        return (1 - share) * probabilities + (share + (1 - share) * unassigned) * modelled

    def _modelled(self, text: str) -> Probabilities | None:
        """One decoder step. Words that start with a token share its probability by frequency."""
        if not self.decoder:
            return None
        generator = self.decoder.generator
        tokens = generator.tokenizer.encode(text[: 12 * generator.manifest.turn_tokens])
        if len(tokens) >= generator.manifest.turn_tokens:
            return None
        first, shares = _first_tokens(self.global_table, generator.tokenizer)
        return self.decoder.probabilities(tokens)[first] * shares


@lru_cache(maxsize=4)
def _alignment(table: NgramTable, whole: NgramTable) -> tuple[tokenizer.Ids, ...]:
    """A table's words that the whole history has, their numbers there, and the other words."""
    numbers = np.array([whole.numbers.get(word, -1) for word in table.vocabulary], np.int64)
    return np.flatnonzero(numbers >= 0), numbers[numbers >= 0], np.flatnonzero(numbers < 0)


@lru_cache(maxsize=1)
def _first_tokens(
    ngrams: NgramTable, vocabulary: tokenizer.Tokenizer
) -> tuple[tokenizer.Ids, Probabilities]:
    first = vocabulary.first_tokens(ngrams.vocabulary)
    if END in ngrams.numbers:
        first[ngrams.numbers[END]] = tokenizer.END
    return first, ngrams.frequencies / (np.bincount(first, ngrams.frequencies)[first] + 1e-12)


def _interpolated(
    ngrams: NgramTable, history: tuple[str, ...], caution: float
) -> tuple[Probabilities, float]:
    """Witten-Bell smoothing from the longest match down, and the share left unassigned."""
    unassigned, previous = 1.0, None
    words, shares = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
    for span in reversed(list(ngrams.following(history))):
        if unassigned < LEAST_SHARE:
            break
        if span != previous:  # else the same places again, as at the start of a reply
            some = slice(span.start, span.stop, 1 + (span.stop - span.start) // SAMPLED_PLACES)
            found, mass = ngrams.table[0, some], ngrams.weights[some]
            total, seen = float(mass.sum()), min(len(found), 200)
            trust = seen / (seen + caution * len(set(found[:: 1 + len(found) // 200].tolist())))
            words.append(found)
            shares.append(mass * (unassigned * trust / total))
        else:
            shares[-1] *= 1 + unassigned * trust / float(shares[-1].sum())
        unassigned *= 1 - trust
        previous = span
    probabilities = np.bincount(
        np.concatenate(words), np.concatenate(shares), len(ngrams.vocabulary)
    )
    return probabilities.astype(np.float64, copy=False), unassigned
