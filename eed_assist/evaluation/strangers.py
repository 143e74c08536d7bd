"""Noticing another customer's name in a suggestion."""

from collections import Counter
from collections.abc import Iterable, Sequence

from eed_assist.chat import Chat
from eed_assist.evaluation.cases import EvalCase
from eed_assist.privacy.masker import Masker
from eed_assist.retrieval.terms import terms


def customer_names(chats: Iterable[Chat], masker: Masker) -> frozenset[str]:
    """The words that name the customer in at least half of the chats that hold them.

    That leaves out names that are also plain words, such as Will, and keeps a name that masking
    finds in most chats and misses in some.
    """
    named: Counter[str] = Counter()
    held: Counter[str] = Counter()
    for chat in chats:
        words = _words(turn.text for turn in chat.turns)
        authors = (turn.author or "" for turn in chat.turns if turn.role == "customer")
        name = _words([masker.read(chat.turns).name or "", *authors]) & words
        named.update(word for word in name if len(word) > 1 and word.isalpha())
        held.update(words)
    return frozenset(word for word, count in named.items() if 2 * count >= held[word])


def names_a_stranger(case: EvalCase, suggestions: Sequence[str], names: frozenset[str]) -> bool:
    if not (found := _words(suggestions) & names):
        return False
    known = [case.agent, *(f"{turn.author or ''} {turn.text}" for turn in case.context)]
    said = " ".join(known).casefold()
    return any(name not in said for name in found)


def _words(texts: Iterable[str]) -> set[str]:
    return {term for text in texts for term in terms(text)}
