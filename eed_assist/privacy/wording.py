"""The rule for what may be offered: wording that is trusted, in this chat, or shared.

It counts, and asks no detector, so it holds in any language. docs/privacy.md states it in full.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from eed_assist.chat import Turn, digest
from eed_assist.privacy.tokens import Sentence, Token, tokenised, words_in

SHARED_WORD = 3  # A word is shared once agents have written it to this many different customers.
SHARED_DETAIL = 5  # A capitalised word, a sum, a long number, a link or an address needs this many.
SHARED_PAIR = 2  # Two words side by side must have been written so to this many customers.
EVERYDAY_WORD = 8  # That is not asked of words that were each written to this many.
# A trusted text up to this long is a phrase, whose figures may stand beside any word.
PHRASE_CHARS = 24

Stretch = tuple[int, int]


def _sentence_key(sentence: Sentence) -> str:
    return f"\n{digest(*(token.word for token in sentence.tokens if token.word)):x}"


def sentence_keys(text: str) -> list[str]:
    """The entries of `counted_wording` that stand for a text's whole sentences."""
    return [_sentence_key(sentence) for sentence in tokenised(text)]


def _pairs(sentence: Sentence) -> Iterator[tuple[str, Token, Token]]:
    for first, second in pairwise(sentence.tokens):
        if first.word and second.word and first.end <= second.start:  # windows overlap already
            yield f"{first.word} {second.word}", first, second


@lru_cache(maxsize=8192)
def _phrases(text: str) -> frozenset[str]:
    found = tokenised(text)
    pairs = (pair for sentence in found for pair, _, _ in _pairs(sentence))
    return frozenset((*map(_sentence_key, found), *pairs))


@lru_cache(maxsize=2)  # the trusted texts outlast each change to the index
def _wording_of(texts: tuple[str, ...]) -> set[str]:
    return {one for text in texts for one in words_in(text) | _phrases(text)}


def counted_wording(turns: Sequence[Turn]) -> set[str]:
    """The words, pairs and sentences that a masked chat is evidence for.

    A word that the customer wrote first is theirs, and an unedited accept is no new evidence.
    """
    found: set[str] = set()
    brought: set[str] = set()
    for turn in turns:
        if turn.role == "customer":
            brought |= words_in(turn.text)
        elif turn.outcome != "accepted":
            found |= words_in(turn.text) - brought
            found |= _phrases(turn.text)
    return found


class Doubt(NamedTuple):
    """A word that the history does not vouch for in its place."""

    start: int
    end: int
    word: str


class SharedWording:
    """`count` gives the number of customers for an entry of `counted_wording`."""

    def __init__(self, count: Callable[[str], int], trusted: Iterable[str] = ()) -> None:
        self._history, self._trusted_texts = count, tuple(trusted)
        self._count = lru_cache(maxsize=100_000)(self._count_of)
        self._doubts = lru_cache(maxsize=20_000)(self._doubts_in)

    def unshared(self, text: str, said: Set[str] = frozenset()) -> list[Stretch]:
        """The stretches of a masked text that may not be offered in a chat with these words."""
        stretches: list[Stretch] = []
        for start, end, word in self._doubts(text):
            if word in said:
                continue
            if stretches and not text[stretches[-1][1] : start].strip(" ,-"):
                start = stretches.pop()[0]
            stretches.append((start, end))
        return stretches

    @cached_property
    def _trusted(self) -> set[str]:
        return _wording_of(self._trusted_texts)

    @cached_property
    def _figures(self) -> set[str]:
        """The figures of trusted phrases, which a lead's rule may put beside any word."""
        found = (words_in(text) for text in self._trusted_texts if len(text) <= PHRASE_CHARS)
        return {word for words in found for word in words if any(map(str.isdigit, word))}

    def _count_of(self, wording: str) -> int:
        return max(self._history(wording), SHARED_DETAIL * (wording in self._trusted))

    def _doubts_in(self, text: str) -> tuple[Doubt, ...]:
        doubted = {token for sentence in tokenised(text) for token in self._doubted(sentence)}
        return tuple(Doubt(token.start, token.end, token.word) for token in sorted(doubted))

    def _doubted(self, sentence: Sentence) -> Iterator[Token]:
        tokens, count = [token for token in sentence.tokens if token.word], self._count
        whole = count(_sentence_key(sentence))
        if whole >= SHARED_DETAIL:
            return
        needed = {token: SHARED_DETAIL if token.sensitive else SHARED_WORD for token in tokens}
        rare = {token for token in tokens if max(whole, count(token.word)) < needed[token]}
        yield from rare
        for pair, *both in _pairs(sentence) if whole < SHARED_PAIR else ():
            # A pair with a rare word in it is never shared. That is no reason to mark its ordinary
            # neighbour too.
            plain_passes = not rare.isdisjoint(both)
            unusual = [t for t in both if t.sensitive or not (plain_passes or self._everyday(t))]
            if (
                unusual
                and count(pair) < SHARED_PAIR
                and self._figures.isdisjoint(t.word for t in both)
            ):
                yield from unusual

    def _everyday(self, token: Token) -> bool:
        return token.word.replace("'", "").isalpha() and self._count(token.word) >= EVERYDAY_WORD
