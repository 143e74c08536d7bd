"""The replies that a system is tested on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from eed_assist.chat import MAX_TURNS, Record, Turn, digest, pairs
from eed_assist.evaluation.facts import same_facts
from eed_assist.language.likeness import similarities
from eed_assist.language.questions import as_searched
from eed_assist.language.terms import CONTEXT_TURNS
from eed_assist.text import USABLE, folded, printable

EDGE_TURNS = 2  # an agent's first and last ones, which are mostly greetings


@dataclass(frozen=True, slots=True)
class EvalCase:
    """What an agent really wrote at one point of a held-out chat."""

    key: int
    turns: Sequence[Turn]
    position: int
    mid_chat: bool
    holds_answer: bool = False  # rather than a courtesy or a routine request
    body: str = ""  # the reply without its greeting and closing
    looked_up: Mapping[str, object] | None = None  # the customer's row in a table of records

    @property
    def context(self) -> Sequence[Turn]:
        return self.turns[max(0, self.position - MAX_TURNS) : self.position]

    @property
    def reply(self) -> str:
        return printable(self.turns[self.position].text).strip()

    @property
    def record(self) -> Mapping[str, object] | None:
        return self.turns[self.position].record or self.looked_up

    @property
    def agent(self) -> str:
        return self.turns[self.position].author or ""

    def usable(self, suggestions: Sequence[str]) -> list[bool]:
        """Which of the suggestions would have needed little editing."""
        texts = [folded(text) for text in suggestions]
        # Single precision holds an exact 0.7 as slightly less.
        return (similarities([folded(self.reply)], texts)[0] >= USABLE - 1e-6).tolist()

    def right(self, suggestions: Sequence[str]) -> list[bool]:
        """Which of them give the reply's facts in any wording, or are usable if it is routine."""
        if not self.holds_answer:
            return self.usable(suggestions)
        said = " ".join(turn.text for turn in self.context[-CONTEXT_TURNS:])
        return [same_facts(self.body, text, said) for text in suggestions]


def sample(records: Iterable[Record], count: int) -> list[EvalCase]:
    """Some of the chats' replies, in a shuffled order that is the same each time."""
    cases = []
    for record in records:
        turns = as_searched(record.chat).turns
        spoken = [position for position, turn in enumerate(turns) if turn.role == "agent"]
        middle = set(spoken[EDGE_TURNS:-EDGE_TURNS])
        cases += [
            EvalCase(record.key, turns, p.position, p.position in middle) for p in pairs(turns)
        ]
    cases.sort(key=lambda case: digest(str(case.key), str(case.position)))
    return [case for case in cases if case.reply][:count]
