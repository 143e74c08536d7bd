"""The examples in a past exchange: texts to embed, each with the reply that it calls for."""

from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np

from eed_assist.chat import State, Turn, digest
from eed_assist.language.letters import Letter, split_letter
from eed_assist.language.questions import SEARCHED_TURNS, question, sections
from eed_assist.language.words import holds_answer
from eed_assist.retrieval.vectors.encoder import Vectors

# Which text of an exchange an example is. The sections of the message count from 1.
MESSAGE, OWN_TEXT = 0, -1
ROUTINE_ACCEPT = -2  # no example: it only shows that a routine reply is still in use
# In place of a reply's id: the section asked for nothing, or it has not been aligned yet.
NO_REPLY, UNALIGNED = 0, -1
UNRELATED = 0.2  # a section with a lower cosine to every paragraph of the reply asked for nothing


class Example(NamedTuple):
    text: str
    reply: int  # the digest of the body of the reply, or of one of its paragraphs
    section: int


class PastExchange(NamedTuple):
    asked: str
    letter: Letter
    reply: int  # the id of the whole reply
    follows_answer: bool  # the agent had told the customer something before
    state: State  # of the customer's record, if the reply had one

    @classmethod
    def at(cls, turns: Sequence[Turn], position: int, stock: Set[int]) -> "PastExchange":
        before, reply = turns[max(0, position - SEARCHED_TURNS) : position], turns[position].text
        follows = any(turn.role == "agent" and holds_answer(turn.text) for turn in before)
        state = before[-1].state if before else ()
        return cls(question(before), split_letter(reply, stock), digest(reply), follows, state)

    def examples(self, accepted: bool) -> Iterator[Example]:
        """The message calls for the body, and an answer is an example of its own subject.

        An `accepted` courtesy is no example, or the assistant would teach itself its own habits.
        """
        answers = list(filter(holds_answer, self.letter.parts))
        kind = ROUTINE_ACCEPT if accepted and not answers else MESSAGE
        yield Example(self.asked, digest(self.letter.body), kind)
        yield from (Example(answer, digest(answer), OWN_TEXT) for answer in answers)
        if answers and len(found := sections(self.asked)) > 1:
            yield from (Example(one.text, UNALIGNED, n) for n, one in enumerate(found, 1))

    def section_text(self, section: int) -> str:
        found = sections(self.asked) if section > MESSAGE else []
        return found[section - 1].text if 0 < section <= len(found) else self.asked

    @property
    def answers(self) -> list[str]:
        """The paragraphs that hold an answer, or else the body."""
        return list(filter(holds_answer, self.letter.paragraphs)) or [self.letter.body]


def aligned(cosines: Vectors, answers: Sequence[str]) -> list[int | None]:
    """For each section, the id of the answer that it called for, NO_REPLY, or None if unclear.

    `cosines` has a row for each section and a column for each answer. The closest two are paired
    first, then the closest two of the rest.
    """
    found: list[int | None] = [NO_REPLY if row.max() < UNRELATED else None for row in cosines]
    left = cosines.copy()
    for _ in range(min(left.shape)):
        section, answer = divmod(int(left.argmax()), len(answers))
        found[section] = digest(answers[answer])
        left[section], left[:, answer] = -np.inf, -np.inf
    return found
