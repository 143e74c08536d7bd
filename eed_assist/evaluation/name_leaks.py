"""Noticing another customer's name in a suggestion, without the masker whose work this checks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from eed_assist.chat import Chat, Role
from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.results import Leak
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.tokens import Sentence, Token, tokenised, words_in
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON, GIVEN_NAMES, words_of
from eed_assist.suggest.results import Suggestion

COMPANY = 0.2, 10  # a word in this share of the chats, and this many, is the company's name
_NOT_SPOKEN_TO = cue_words("needing_name") | {"in", "at", "on", "a", "an", "your", "our"}
_GREETINGS = cue_words("greetings")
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
            marked = words_in(" ".join(one.text[start:end] for start, end in one.unshared))
            for sentence in tokenised(one.template):  # slots hold only this customer's values
                for token in sentence.tokens if _words(sentence) not in self._trusted else ():
                    if (
                        (name := _bare(token)) in self.names
                        and name not in known
                        and token.word not in marked
                        and (token.proper or name not in AMBIGUOUS_NAMES)
                    ):
                        yield Leak(token.text, one.template[sentence.start : sentence.end])


def _customer_names(chats: Iterable[Chat], trusted: set[str]) -> frozenset[str]:
    """The words that name the customer in most of the chats where an agent writes them.

    A capital is no evidence, or "Open Settings." would name somebody. The word must be in the
    customer's name or address, or the agent must address somebody by it.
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
    """Names that close a clause, as in "Hi Zdravko," or "Sorry about that Sarah."."""
    for sentence in tokenised(text):
        for before, token in pairwise(sentence.tokens):
            greeted = token.proper and before.word in _GREETINGS
            given = token.word in GIVEN_NAMES and token.word not in AMBIGUOUS_NAMES
            addressed = greeted or (given and before.word not in _NOT_SPOKEN_TO)
            if addressed and _CLAUSE_END.match(text, token.end):
                yield token.word


def _bare(token: Token) -> str:
    return token.word.removesuffix("'s")


def _words(sentence: Sentence) -> tuple[str, ...]:
    return tuple(token.word for token in sentence.tokens)
