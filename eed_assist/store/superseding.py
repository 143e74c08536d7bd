"""Letting the helpdesk's version of a chat take the place of the one written in the app.

The two share no id. They are matched by what the customer wrote, which the agent pasted, and by
the replies, which the agent may have changed before sending them.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from rapidfuzz import fuzz

from eed_assist.chat import Turn
from eed_assist.store.database import writing
from eed_assist.store.history import decode_turns
from eed_assist.store.merging import LIVE, Merger
from eed_assist.store.versions import far_apart
from eed_assist.text import folded

_MOST_PASTED = 0.8  # of the live chat's customer text must stand in the helpdesk's version
_TELLING = 40  # characters of customer text: less may be said by many customers
_ALIKE = 60  # out of 100, for a reply that was changed in the helpdesk
_MOST_CANDIDATES = 20  # live chats found through any one line
_REPLY_WINDOW = 30  # replies ahead in which the next logged one is sought


@dataclass
class Superseded:
    """Live chats' keys with their successors' keys, and the successors that this changed."""

    successors: dict[int, int] = field(default_factory=dict)
    changed: set[int] = field(default_factory=set)


def _lines(turns: Sequence[Turn]) -> set[str]:
    """The customer's lines: several messages are often pasted as one."""
    said = (turn.text for turn in turns if turn.role == "customer")
    return {folded(line) for text in said for line in text.splitlines()} - {""}


def _replies(live: Sequence[Turn], sent: Sequence[Turn]) -> dict[int, Turn]:
    """The live replies, by the positions of their counterparts among the turns that were sent."""
    positions = [at for at, turn in enumerate(sent) if turn.role == "agent"]
    texts = [folded(sent[at].text)[:1000] for at in positions]
    found, start = {}, 0
    for reply in (turn for turn in live if turn.role == "agent"):
        text = folded(reply.text)[:1000]
        scores = [_likeness(text, other) for other in texts[start : start + _REPLY_WINDOW]]
        if scores and max(scores) >= _ALIKE:
            start += scores.index(max(scores)) + 1
            found[positions[start - 1]] = reply
    return found


def _likeness(logged: str, sent: str) -> float:
    return max(fuzz.ratio(logged, sent), _ALIKE if logged in sent else 0)


def _fit(live: Sequence[Turn], sent: Sequence[Turn], lines: set[str]) -> float:
    """How well `sent` fits as the helpdesk's version of `live`; 0 if it is another chat."""
    pasted = _lines(live)
    shared = sum(map(len, pasted & lines))
    if shared < _MOST_PASTED * sum(map(len, pasted)) or far_apart(live, sent):
        return 0
    logged = sum(turn.role == "agent" for turn in live)
    if sum(turn.role == "agent" for turn in sent) < logged / 2:
        return 0  # exported before most of it happened
    covered = shared / sum(map(len, lines))
    matched = len(_replies(live, sent)) / logged if logged else 1
    signs = (shared >= _TELLING) + (covered >= _MOST_PASTED) + (matched >= 0.5)
    return covered + matched if signs >= 2 else 0


def _with_outcomes(sent: Sequence[Turn], replies: dict[int, Turn]) -> tuple[Turn, ...]:
    turns = list(sent)
    for at, logged in replies.items():
        if logged.outcome:
            rewritten = logged.outcome == "accepted" and folded(logged.text) != folded(
                sent[at].text
            )
            outcome = "edited" if rewritten else logged.outcome
            turns[at] = replace(sent[at], outcome=outcome, via=logged.via, keys=logged.keys)
    return tuple(turns)


def _chats(merger: Merger, condition: str) -> Iterator[tuple[int, tuple[Turn, ...]]]:
    query = f"SELECT key, turns FROM chats WHERE origin != 'pack' AND NOT open AND {condition}"
    for key, turns in merger.batch.db.execute(query, [LIVE]):
        yield key, decode_turns(turns)


def supersede(merger: Merger, imported: set[int]) -> Superseded:
    """Stage the helpdesk's chats with their live versions' outcomes. One of each two is `imported`.

    The caller removes the live versions as it publishes.
    """
    live = dict(_chats(merger, "source = ?"))
    by_line = defaultdict(list)
    for key, turns in live.items():
        for line in sorted(_lines(turns), key=len)[-3:]:
            by_line[line].append(key)
    if not by_line:
        return Superseded()

    any_live_imported = not imported.isdisjoint(live)
    fits = []
    for key, sent in _chats(merger, "source != ?"):
        if any_live_imported or key in imported:
            lines = _lines(sent)
            found = {k for line in lines for k in by_line.get(line, [])[-_MOST_CANDIDATES:]}
            fits += [
                (-fit, live_key, key)
                for live_key in found
                if (key in imported or live_key in imported)
                and (fit := _fit(live[live_key], sent, lines))
            ]

    result, taken = Superseded(), defaultdict[int, set[int]](set)
    for _, live_key, key in sorted(fits):
        if live_key in result.successors:
            continue
        with writing(merger.batch.db):
            if (stored := merger.current(key)) is None:
                continue
            replies = _replies(live[live_key], stored.chat.turns)
            # Two agents may share a ticket, but no two live chats wrote the same reply.
            if key in taken and (not replies or taken[key] & replies.keys()):
                continue
            taken[key] |= replies.keys()
            result.successors[live_key] = key
            turns = _with_outcomes(stored.chat.turns, replies)
            if turns != stored.chat.turns:
                merger.put(replace(stored.chat, turns=turns), stored)
                result.changed.add(key)
    return result


def remove_superseded(merger: Merger, superseded: Superseded) -> None:
    """Remove the live versions, inside the block that publishes."""
    batch = merger.batch
    for live_key, key in superseded.successors.items():
        if batch.db.execute("SELECT 1 FROM chats WHERE key = ? AND open", [live_key]).fetchone():
            continue
        batch.db.execute("DELETE FROM chats WHERE key = ? AND batch = ?", [live_key, batch.id])
        batch.remove("key = ? AND +origin != 'pack'", [live_key])
        batch.db.execute("DELETE FROM drafts WHERE key = ?", [live_key])
        # The log follows, so that forgetting the chat still clears it.
        batch.db.execute("UPDATE log SET key = ? WHERE key = ?", [key, live_key])
