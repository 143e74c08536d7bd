"""How the assistant is used in practice, counted from the replies that went through the app."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing

import msgspec

from eed_assist.chat import Turn
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.usage import sent_replies


class ReplyCounts(msgspec.Struct):
    replies: int = 0
    accepted: int = 0
    edited: int = 0
    typed: int = 0
    characters: int = 0  # of the replies whose keys were counted
    keys_saved: int = 0  # their characters beyond the keys pressed

    @property
    def share_saved(self) -> float:
        return self.keys_saved / self.characters if self.characters else 0.0

    def add(self, turn: Turn) -> None:
        self.replies += 1
        outcome = "edited" if turn.adapted else turn.outcome  # it did not go out as offered
        self.accepted += outcome == "accepted"
        self.edited += outcome == "edited"
        self.typed += outcome == "typed"
        if turn.keys is not None:
            self.characters += len(turn.text)
            self.keys_saved += max(0, len(turn.text) - turn.keys)


class Stats(msgspec.Struct):
    total: ReplyCounts
    by_day: dict[str, ReplyCounts]
    by_source: dict[str, ReplyCounts]  # of the suggestion; "keyboard" for a reply that had none
    by_agent: dict[str, ReplyCounts]


def count(replies: Iterable[Turn]) -> Stats:
    total = ReplyCounts()
    days, sources, agents = (defaultdict[str, ReplyCounts](ReplyCounts) for _ in range(3))
    for turn in replies:
        total.add(turn)
        sources[turn.via or "keyboard"].add(turn)
        agents[turn.author or "(no name)"].add(turn)
        if turn.time:
            days[turn.time[:10]].add(turn)
    return Stats(total, dict(sorted(days.items())), _busiest(sources), _busiest(agents))


def gather(home: Home) -> Stats:
    with closing(connect(home)) as db:
        return count(reply.turn for reply in sent_replies(db))


def _busiest(tallies: dict[str, ReplyCounts]) -> dict[str, ReplyCounts]:
    return dict(sorted(tallies.items(), key=lambda item: (-item[1].replies, item[0])))
