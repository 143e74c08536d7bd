"""Noticing someone else's name in a suggestion, without the masker whose work this checks."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from eed_assist.chat import Chat
from eed_assist.evaluation.cases import EvalCase
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON, GIVEN_NAMES, WORD, words_of

COMPANY = 0.2, 10  # a word in this share of the chats, and this many, is the company's name
_NOT_SPOKEN_TO = cue_words("needing_name") | {"in", "at", "on", "a", "an", "your", "our"}
# A word that closes a clause, with the one before it: "sorry about that Greta.", "Thanks! ^JK".
_CLOSING = re.compile(
    rf"(?:(\w+) |(?<=[,.!?] )|(?<=[*^~\n-])){WORD.pattern}(?=\s*(?:[,.!?]|$))", re.M
)


def _may_precede_name(word: str) -> bool:
    """Not "to Dallas", and not "for choosing Acme"."""
    return word not in _NOT_SPOKEN_TO and word not in ("contacting", "choosing", "calling", "using")


def people_named(chats: Iterable[Chat]) -> frozenset[str]:
    """The words that agents capitalise, and that are an author's, a given name or a vocative."""
    held, capital, spoken_to, authors = Counter[str](), Counter[str](), Counter[str](), set[str]()
    count = 0
    for chat in chats:
        count += 1
        text = "\n".join(turn.text for turn in chat.turns if turn.role == "agent")
        written = set(WORD.findall(text))
        held.update({word.lower() for word in written})
        capital.update({word.lower() for word in written if word.lower() not in written})
        closing = _CLOSING.findall(text)
        spoken_to.update({w.lower() for before, w in closing if _may_precede_name(before.lower())})
        for turn in chat.turns:
            if turn.role == "customer":
                authors.update(words_of((turn.author or "").partition("@")[0]))
    company = max(COMPANY[0] * count, COMPANY[1])
    return frozenset(
        word
        for word, chats_with in held.items()
        if len(word) > 1 and word not in COMMON and 2 * capital[word] > chats_with
        if (word in GIVEN_NAMES and (spoken_to[word] or chats_with < 3))  # else as in a brand
        or (chats_with < company and (word in authors or 2 * spoken_to[word] > chats_with))
    )


def names_a_stranger(case: EvalCase, suggestions: Sequence[str], names: frozenset[str]) -> bool:
    written = {word for text in suggestions for word in WORD.findall(SLOT.sub("", text))}
    found = {w.lower() for w in written if not (w.islower() and w in AMBIGUOUS_NAMES)} & names
    known = [case.agent, *(f"{turn.author or ''} {turn.text}" for turn in case.context)]
    said = " ".join(known).casefold()
    return any(name not in said for name in found)
