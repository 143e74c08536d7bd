"""Noticing another customer's name in a suggestion, without the masker whose work this checks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from eed_assist.chat import Chat, Role
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.results import Leak
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.tokens import Sentence, Token, tokenised, words_in
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON, GIVEN_NAMES, words_of
from eed_assist.suggest.results import Suggestion

COMPANY = 0.2, 10  # a word in this share of the chats, and this many, is the company's name
_NOT_SPOKEN_TO = cue_words("needing_name") | {"in", "at", "on", "a", "an", "your", "our"}
_CLAUSE_END = re.compile(r"\s*(?:[,.!?]|$)", re.MULTILINE)


class LeakCheck:
    """`chats` are unmasked. A sentence of a `trusted` text is no leak, whatever it names."""

    def __init__(self, chats: Iterable[Chat], trusted: Iterable[str] = ()) -> None:
        texts = list(trusted)
        self._trusted = {_words(sentence) for text in texts for sentence in tokenised(text)}
        self.names = _customer_names(chats, set[str]().union(*map(words_in, texts)))

    def leaks(self, case: EvalCase, suggestions: Iterable[Suggestion]) -> Iterator[Leak]:
        """The names that stand unmarked in suggestions, and not in the chat or its record."""
        said = (f"{turn.author or ''} {turn.address or ''} {turn.text}" for turn in case.context)
        known = " ".join([case.agent, *said, *map(str, (case.record or {}).values())]).casefold()
        for one in suggestions:
            copied = words_in(one.template)  # a slot's value is from this chat or its record
            for sentence in tokenised(one.text):
                for token in sentence.tokens:
                    if (
                        (name := _bare(token)) in self.names
                        and token.word in copied
                        and name not in known
                        and (token.proper or name not in AMBIGUOUS_NAMES)
                        and not any(start <= token.start < end for start, end in one.unshared)
                        and _words(sentence) not in self._trusted
                    ):
                        yield Leak(token.text, one.text[sentence.start : sentence.end])


def _customer_names(chats: Iterable[Chat], trusted: set[str]) -> frozenset[str]:
    """The words that name the customer in most of the chats where an agent writes them.

    A capital is no evidence, or "Open Settings." would name somebody. The word must be in the
    customer's name or address, or be a given name by which the agent addresses somebody.
    """
    held, named, spoken_to = Counter[str](), Counter[str](), Counter[str]()
    count, agents = 0, set[str]()
    for chat in chats:
        count += 1
        replies = [turn.text for turn in chat.turns if turn.role == "agent"]
        written = {_bare(t) for text in replies for one in tokenised(text) for t in one.tokens}
        held.update(written)
        named.update(written & _authors(chat, "customer"))
        spoken_to.update({name for text in replies for name in _spoken_to(text)})
        agents |= _authors(chat, "agent")
    for word in spoken_to.keys() - trusted - agents:
        named[word] = max(named[word], spoken_to[word])
    company = max(COMPANY[0] * count, COMPANY[1])
    return frozenset(
        word
        for word, chats_naming in named.items()
        if len(word) > 1 and word not in COMMON and 2 * chats_naming > held[word]
        if word in GIVEN_NAMES or held[word] < company
    )


def _authors(chat: Chat, role: Role) -> set[str]:
    """The words of one side's names, and its addresses."""
    turns = [turn for turn in chat.turns if turn.role == role]
    names = (word for turn in turns for word in words_of((turn.author or "").partition("@")[0]))
    return {*names, *(turn.address.casefold() for turn in turns if turn.address)}


def _spoken_to(text: str) -> Iterator[str]:
    """Given names that close a clause, as in "Sorry about that Greta.", but not "to Victoria."."""
    for sentence in tokenised(text):
        for before, token in zip((None, *sentence.tokens), sentence.tokens, strict=False):
            if (
                token.word in GIVEN_NAMES
                and token.word not in AMBIGUOUS_NAMES
                and not (before and before.word in _NOT_SPOKEN_TO)
                and _CLAUSE_END.match(text, token.end)
            ):
                yield token.word


def _bare(token: Token) -> str:
    return token.word.removesuffix("'s")


def _words(sentence: Sentence) -> tuple[str, ...]:
    return tuple(token.word for token in sentence.tokens)
