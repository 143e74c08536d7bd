"""Adding a pasted transcript to a chat that may already hold part of it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from eed_assist.chat import Turn
from eed_assist.privacy.secrets import scrub
from eed_assist.text import folded

_REWORDED = 0.7  # this alike, a pasted reply is the copied one, changed in the helpdesk
_NEARBY = 8  # turns
_TELLING = 40  # fewer shared characters than this ("yes", "thanks") may be shared by chance

Match = tuple[int, int]  # a place in the chat, and a place in the paste


def merge(chat: Sequence[Turn], pasted: Sequence[Turn]) -> tuple[Turn, ...]:
    """The chat, with each pasted turn that it lacks put where the transcript has it."""
    pasted = list(_joined_as_in(chat, pasted))
    # A chat that was read back from the store has its secrets masked.
    keys = [folded(turn.text) for turn in scrub([*chat, *pasted])]
    ours, theirs = keys[: len(chat)], keys[len(chat) :]
    merged: list[Turn] = []
    here = there = 0
    for mine, new in [*_matches(chat, ours, theirs), (len(chat), len(pasted))]:
        if not (here or there) and mine == len(chat):  # nothing in common
            here = _last_replies(chat)
            merged += chat[:here]
        merged += _fill_gap(chat[here:mine], pasted[there:new])
        if mine < len(chat):
            merged.append(replace(chat[mine], author=chat[mine].author or pasted[new].author))
        here, there = mine + 1, new + 1
    return tuple(merged)


def unseen_part(chat: Sequence[Turn], text: str) -> str:
    """What follows the chat in a copy of the whole conversation that names no speakers."""
    said = [folded(line) for turn in chat for line in turn.text.splitlines() if line.strip()]
    lines = [line for line in text.splitlines() if line.strip()]
    if said and [folded(line) for line in lines[: len(said)]] == said:
        return "\n".join(lines[len(said) :])
    return text


def _joined_as_in(chat: Sequence[Turn], pasted: Sequence[Turn]) -> Iterator[Turn]:
    """Several short messages are often pasted as one. Join them again, so that they match."""
    joined = {folded(turn.text) for turn in chat if "\n" in turn.text}
    start = 0
    while start < len(pasted):
        runs = (pasted[start : start + size] for size in range(_NEARBY if joined else 1, 1, -1))
        run = next((run for run in runs if folded(_text(run)) in joined), [pasted[start]])
        yield replace(run[0], text=_text(run))
        start += len(run)


def _text(turns: Sequence[Turn]) -> str:
    return "\n".join(turn.text for turn in turns)


def _last_replies(chat: Sequence[Turn]) -> int:
    """Where the agent's replies since the customer's last message begin."""
    return max((place + 1 for place, turn in enumerate(chat) if turn.role == "customer"), default=0)


def _matches(chat: Sequence[Turn], ours: list[str], theirs: list[str]) -> list[Match]:
    numbers = {key: number for number, key in enumerate(ours + theirs)}
    blocks = Indel.opcodes([numbers[key] for key in ours], [numbers[key] for key in theirs])
    common = [
        (block.a + step, block.b + step)
        for block in blocks.as_matching_blocks()
        for step in range(block.size)
    ]
    whole = len(common) == len(ours) or (len(common) > 1 and len(common) == len(theirs))
    asked = _last_replies(chat) - 1
    from_start = common[:1] == [(0, 0)] and any(mine == asked for mine, _ in common)
    if whole or from_start or sum(len(ours[mine]) for mine, _ in common) >= _TELLING:
        return common
    for size in range(min(len(ours), len(theirs)), 0, -1):  # does it begin where the chat ends?
        if ours[-size] == theirs[0] and ours[-size:] == theirs[:size]:
            return [(len(ours) - size + step, step) for step in range(size)]
    return []


def _fill_gap(ours: Sequence[Turn], theirs: Sequence[Turn]) -> list[Turn]:
    """Join the turns that lie between the same two matches."""
    filled: list[Turn] = []
    taken = 0
    waiting: list[Turn] = []
    for turn in theirs:
        nearby = range(taken, min(taken + _NEARBY, len(ours)))
        twin = next((at for at in nearby if _reworded(ours[at], turn)), None)
        if twin is None:
            waiting.append(turn)
            continue
        outcome = "edited" if ours[twin].outcome == "accepted" else ours[twin].outcome
        filled += [
            *ours[taken:twin],
            *waiting,
            replace(ours[twin], text=turn.text, outcome=outcome),
        ]
        taken, waiting = twin + 1, []
    return [*filled, *ours[taken:], *waiting]


def _reworded(ours: Turn, theirs: Turn) -> bool:
    if not ours.outcome or theirs.role != "agent":
        return False
    texts = folded(ours.text), folded(theirs.text)
    return bool(Indel.normalized_similarity(*texts, score_cutoff=_REWORDED))
