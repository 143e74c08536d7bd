"""What an evaluation finds. Any text in it is masked, but for the words of a leak."""

import msgspec

from eed_assist.chat import Turn
from eed_assist.suggest.results import ConfidenceLevel

CONSTANT, BM25, HISTORY = "constant replies", "plain BM25", "history by consensus"
DENSE, SHIPPED = "plain embeddings", "assistant as shipped"

MEANINGS = {
    "facts@1": "Replies with an answer whose first suggestion has the same facts, in any wording.",
    "facts@3": "The same, for one of the three suggestions.",
    "unmarked@1": "facts@1, counting only suggestions with no marked words.",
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
    "wrong_name": "Replies for which another customer's name or address was offered unmarked.",
    "keys_saved": "Keys saved by taking a right completion, or its first word, with one key.",
    "ghost_right": "Shown completions that were taken, whole or their first word.",
    "ghost_chars": "Characters of shown completions that were taken.",
}
GROUPS = {
    "Right facts": ("facts@1", "facts@3", "unmarked@1"),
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
    facts: Figure | None = None  # the same difference in facts@1


class CueRecord(msgspec.Struct, frozen=True):
    cue: ConfidenceLevel
    suggestions: int
    shown: float  # its share of all suggestions
    confidence: float  # the mean that the assistant stated
    usable: Figure
    right: Figure


class Slice(msgspec.Struct, frozen=True):
    """The shipped assistant's usable@3 on some of the replies, and the same in any wording."""

    label: str
    replies: int
    usable: Figure
    right: Figure


class ShownSuggestion(msgspec.Struct, frozen=True):
    text: str
    source: str
    cue: ConfidenceLevel
    usable: bool
    right: bool


class WorkedExample(msgspec.Struct, frozen=True):
    context: tuple[Turn, ...]
    reply: str
    offers: tuple[ShownSuggestion, ...]


class Gap(msgspec.Struct, frozen=True):
    """A common question that no article and no shared reply answers."""

    chats: int
    questions: list[str]  # the most typical first


class Leak(msgspec.Struct, frozen=True):
    """Another customer's name or address, and the masked sentence in which it stood unmarked."""

    words: str
    sentence: str


class Evaluation(msgspec.Struct, frozen=True, kw_only=True):
    verdict: str = ""
    reasons: list[str] = []
    advice: list[str] = []
    leaks: list[Leak]
    created: str
    history_chats: int  # in the last round
    rounds: int  # each held out other chats
    chats: int
    replies: int
    answers: int  # of the replies, those that hold one
    answer_chats: int  # the chats that those are from
    typed: int
    model: str | None  # the one that the shipped assistant uses
    encoder: bool  # whether a sentence encoder is downloaded
    articles: bool  # whether any are stored
    rows: list[SystemRow]
    gains: list[Gain]
    calibration: list[CueRecord]
    by_place: list[Slice]  # by how far the chat has come
    worst_words: list[Slice]  # by a word in the customer's last message
    examples: dict[str, list[WorkedExample]]
    notes: list[str]
    gaps: list[Gap] = []

    @property
    def plain_search(self) -> str:
        """The name of the better plain search, by words or by meaning."""
        facts = {row.system: row.figures.get("facts@1") for row in self.rows}
        return max((BM25, DENSE), key=lambda name: one.value if (one := facts.get(name)) else 0)

    def figures_of(self, system: str) -> dict[str, Figure]:
        return next(row.figures for row in self.rows if row.system == system)
