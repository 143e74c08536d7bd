"""Gathering a history's replies into groups that mean the same."""

from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from eed_assist.language.words import wording_key
from eed_assist.retrieval.index import Reply
from eed_assist.text import folded

LOOKALIKE = 0.85  # the share of characters that need no edit
MAX_LOOKALIKES = 30


@dataclass(eq=False)
class ReplyGroup:
    """Replies with one `wording_key`: a rule on any of them reaches them all."""

    replies: list[Reply] = field(default_factory=list)
    searched: str = ""  # their folded texts, one a line
    uses: int = 0
    time: str = ""  # the day on which any was last used
    source: str = ""  # of a text that no chat has: which saved reply or article it is

    @property
    def text(self) -> str:
        return self.replies[0].text


class ReplyGroups:
    """Add the most used replies first: the first of a group stands for it."""

    def __init__(self) -> None:
        self.by_key: dict[str, ReplyGroup] = {}
        self._by_reply: dict[int, ReplyGroup] = {}

    def add(self, reply: Reply) -> ReplyGroup:
        if known := self._by_reply.get(reply.id):
            return known
        group = self.by_key.setdefault(wording_key(reply.text), ReplyGroup())
        group.replies.append(reply)
        group.searched += folded(reply.text) + "\n"
        group.uses += reply.uses
        group.time = max(group.time, reply.time)
        self._by_reply[reply.id] = group
        return group

    def lookalikes(self, text: str) -> list[ReplyGroup]:
        """Other groups that read much like a text, nearest first. They may mean something else."""
        key, scorer = wording_key(text), Levenshtein.normalized_similarity
        near = extract(
            key, list(self.by_key), scorer=scorer, score_cutoff=LOOKALIKE, limit=MAX_LOOKALIKES
        )
        return [self.by_key[other] for other, _, _ in near if other != key]
