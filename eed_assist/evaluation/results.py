"""What an evaluation finds. Any text in it is masked."""

import msgspec

from eed_assist.chat import Turn
from eed_assist.suggest.results import ConfidenceLevel

CONSTANT, BM25, HISTORY = "constant replies", "plain BM25", "history by consensus"
DENSE, SHIPPED = "plain embeddings", "assistant as shipped"

MEANINGS = {
    "usable@1": "The first suggestion needs at most 30% of its characters edited.",
    "usable@3": "One of the three suggestions needs at most 30% of its characters edited.",
    "mid_chat@3": "usable@3 without a chat's first two and last two replies.",
    "text@3": "usable@3 weighted by the reply's length.",
    "answer@1": "usable@1 on the replies that hold an answer.",
    "answer@3": "usable@3 on the replies that hold an answer.",
    "courtesy@3": "usable@3 on the others: courtesies and routine requests.",
    "whole@1": "Long replies whose first suggestion has all their usual paragraphs, and no other.",
    "parts@1": "Of a long reply's usual paragraphs, those that the first suggestion has.",
    "stray@1": "Long replies whose first suggestion has a usual paragraph that they lack.",
    "distinct_first": "Different first suggestions per request. Low means bland.",
    "wrong_name": "Answers that hold another customer's name.",
    "keys_saved": "Keys saved by taking a right completion, or its first word, with one key.",
    "ghost_right": "Shown completions that were taken, whole or their first word.",
    "ghost_chars": "Characters of shown completions that were taken.",
}
GROUPS = {
    "Suggestions": ("usable@1", "usable@3", "mid_chat@3", "text@3"),
    "Answers": ("answer@1", "answer@3", "courtesy@3"),
    "Paragraphs": ("whole@1", "parts@1", "stray@1"),
    "Variety and safety": ("distinct_first", "wrong_name"),
    "Typing": ("keys_saved", "ghost_right", "ghost_chars"),
}


class Figure(msgspec.Struct, frozen=True, omit_defaults=True):
    """A share, with its 95% confidence interval where one can be given."""

    value: float
    low: float | None = None
    high: float | None = None

    @property
    def clear(self) -> bool:
        """Whether zero lies outside its interval."""
        if self.low is None or self.high is None:
            return self.value != 0
        return not self.low <= 0 <= self.high


class SystemRow(msgspec.Struct, frozen=True, omit_defaults=True):
    system: str
    figures: dict[str, Figure]  # one that does not apply is left out
    paper: dict[str, Figure | int] = {}


class Gain(msgspec.Struct, frozen=True):
    """The shipped assistant's usable@3 less another system's, on the same replies."""

    over: str
    difference: Figure


class CueRecord(msgspec.Struct, frozen=True):
    cue: ConfidenceLevel
    suggestions: int
    shown: float  # its share of all suggestions
    confidence: float  # the mean that the assistant stated
    usable: Figure


class Slice(msgspec.Struct, frozen=True):
    """The shipped assistant's usable@3 on some of the replies."""

    label: str
    replies: int
    usable: Figure


class ShownSuggestion(msgspec.Struct, frozen=True):
    text: str
    source: str
    cue: ConfidenceLevel
    usable: bool


class WorkedExample(msgspec.Struct, frozen=True):
    context: tuple[Turn, ...]
    reply: str
    offers: tuple[ShownSuggestion, ...]


class Gap(msgspec.Struct, frozen=True):
    """A common question that no article and no shared reply answers."""

    chats: int
    questions: list[str]  # the most typical first


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    verdict: str
    created: str
    history_chats: int
    chats: int
    replies: int
    answers: int  # of the replies, those that hold one
    typed: int
    model: str | None  # the one that the shipped assistant uses
    rows: list[SystemRow]
    gains: list[Gain]
    calibration: list[CueRecord]
    by_place: list[Slice]  # by how far the chat has come
    worst_words: list[Slice]  # by a word in the customer's last message
    examples: dict[str, list[WorkedExample]]
    notes: list[str]
    gaps: list[Gap] = []

    def figures_of(self, system: str) -> dict[str, Figure]:
        return next(row.figures for row in self.rows if row.system == system)
