"""The past replies that an agent might write next, and how likely each is."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass

from eed_assist.chat import Turn
from eed_assist.generation.generator import Generator
from eed_assist.retrieval.index import NEIGHBOURS, Hits, Index, Reply
from eed_assist.retrieval.language import vote
from eed_assist.suggest.rulebook import Rulebook
from eed_assist.text import folded

RECALLED = 200
RECALLED_SHARE = 0.5  # of the weight goes to what the model recalls, when there is one
OWN_SHARE = 0.3  # of the weight goes to the agent's own reply to the very same context
CACHED_REPLIES = 50_000


@dataclass(slots=True)
class Entry:
    """A past reply with today's rules applied."""

    reply: Reply
    shown: str | None  # None if it is blocked
    offered: str | None  # None if it may not be sent either
    folded: str


@dataclass
class Pool:
    entries: list[Entry]  # likeliest first
    weights: list[float]  # they sum to 1
    hits: Hits
    best_hit: dict[int, int]  # reply id -> its first place in `hits`
    own: Set[int]  # ids of the replies that this agent wrote
    language: str


class Library:
    """The index as the rules leave it."""

    def __init__(self, index: Index, rules: Rulebook) -> None:
        self.index, self.rules = index, rules
        self._entries: dict[int, Entry | None] = {}

    def entries(self, ids: Sequence[int]) -> list[Entry]:
        if len(self._entries) > CACHED_REPLIES:
            self._entries.clear()
        if missing := [reply for reply in ids if reply not in self._entries]:
            self._entries.update(dict.fromkeys(missing))
            self._entries.update((r.id, self.entry(r)) for r in self.index.replies(missing))
        return [entry for reply in ids if (entry := self._entries[reply])]

    def entry(self, reply: Reply) -> Entry:
        shown: str | None = reply.text
        offered = shown
        if self.rules.restricts:
            shown = self.rules.show(reply.text)
            offered = self.rules.offer(reply.text) if self.rules.approved_only else shown
        return Entry(reply, shown, offered, folded(offered or ""))

    def _uses_in(self, chats: dict[int, float]) -> dict[int, float]:
        """How much each reply is used in some weighted chats."""
        uses: dict[int, float] = defaultdict(float)
        for key, replies in self.index.replies_of(list(chats)).items():
            for reply in replies:
                uses[reply] += chats[key]
        return uses

    def pool(self, context: Sequence[Turn], generator: Generator | None, without: Set[int]) -> Pool:
        """Join the neighbours of a masked context with the replies that the model recalls."""
        strength = self.index.about.voice
        alike = self.index.same_voice(context) if strength else {}
        voices = {key: strength * score for key, score in alike.items()}
        recalled = generator.recall(context, RECALLED, self._uses_in(voices)) if generator else {}
        hits = self.index.similar(context, NEIGHBOURS, also=list(voices))
        closeness = hits.closeness()
        say = [
            near * (1 + voices.get(key, 0)) for near, key in zip(closeness, hits.chats, strict=True)
        ]
        share = (1 - RECALLED_SHARE if recalled else 1) / (sum(say) or 1)
        weights: dict[int, float] = defaultdict(float)
        own: dict[int, float] = {}
        for reply, near, weight, mine in zip(hits.replies, closeness, say, hits.own, strict=True):
            weights[reply] += weight * share
            if mine:
                own.setdefault(reply, near**2)
        # The agent's own words speak loudest, and share their say once there are many.
        for reply, near in own.items():
            weights[reply] += OWN_SHARE * near / max(1, sum(own.values()))
        for reply, chance in recalled.items():
            weights[reply] += RECALLED_SHARE * chance

        entries = [e for e in self.entries(list(weights)) if e.shown and e.reply.id not in without]
        language = ""
        if len(languages := self.index.about.languages) > 1:
            spoken = {
                e.reply.id: e.reply.language for e in entries if e.reply.language in languages
            }
            nearest = zip(hits.replies[:30], closeness, strict=False)
            language = vote((spoken.get(reply, ""), near**2) for reply, near in nearest)
            entries = [e for e in entries if spoken.get(e.reply.id, language) == language]
        # Of two replies that fit equally, the recent one comes first.
        entries.sort(key=lambda e: (weights[e.reply.id], e.reply.time, e.reply.id), reverse=True)
        total = sum(weights[entry.reply.id] for entry in entries)
        best_hit = {reply: place for place, reply in reversed(list(enumerate(hits.replies)))}
        shares = [weights[entry.reply.id] / total for entry in entries]
        return Pool(entries, shares, hits, best_hit, {r for r in own if own[r] > 0.1}, language)
