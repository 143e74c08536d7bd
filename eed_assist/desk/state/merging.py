"""Adding a pasted transcript to a chat that may already hold part of it."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from rapidfuzz.distance import Indel

from eed_assist.chat import Turn
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.store.identity.alignment import Match, equal_matches, joined, overlap, with_alike
from eed_assist.text import folded

# A pasted reply with this similarity, from 0 to 1, is the copied one as it was changed in the
# helpdesk.
_REWORDED = 0.7
_NEARBY = 8  # Up to this many pasted messages in a row are tried as one message of the chat.
_DISTINCTIVE = 40  # fewer shared characters than this ("yes", "thanks") may be shared by chance


def merge(chat: Sequence[Turn], pasted: Sequence[Turn]) -> tuple[Turn, ...]:
    """The chat, with each pasted turn that it lacks put where the transcript has it."""
    pasted = list(_joined_as_in(chat, pasted))
    # A chat that was read back from the store has its secrets masked.
    keys = [folded(turn.text) for turn in scrub([*chat, *pasted])]
    ours, theirs = keys[: len(chat)], keys[len(chat) :]
    found = _matches(chat, ours, theirs)
    start = 0 if found else _last_replies(chat)  # with nothing in common, it follows the chat
    found = with_alike(
        found, len(chat), len(pasted), lambda a, b: a >= start and _reworded(chat[a], pasted[b])
    )
    turns = list(chat)
    for mine, new in found:
        turn = chat[mine] if ours[mine] == theirs[new] else chat[mine].reworded(pasted[new].text)
        turns[mine] = replace(turn, author=turn.author or pasted[new].author)
    return joined(turns, pasted, found, lambda turn, _: turn)


def unseen_part(chat: Sequence[Turn], text: str) -> str:
    """What follows the chat in a copy of the whole conversation that names no speakers."""
    said = [folded(line) for turn in chat for line in turn.text.splitlines() if line.strip()]
    lines = [line for line in text.splitlines() if line.strip()]
    if said and [folded(line) for line in lines[: len(said)]] == said:
        return "\n".join(lines[len(said) :])
    return text


def _joined_as_in(chat: Sequence[Turn], pasted: Sequence[Turn]) -> Iterator[Turn]:
    """Several short messages are often pasted as one. Join them again, so that they match."""
    wholes = {folded(turn.text) for turn in chat if "\n" in turn.text}
    start = 0
    while start < len(pasted):
        runs = (pasted[start : start + size] for size in range(_NEARBY if wholes else 1, 1, -1))
        run = next((run for run in runs if folded(_text(run)) in wholes), [pasted[start]])
        yield replace(run[0], text=_text(run))
        start += len(run)


def _text(turns: Sequence[Turn]) -> str:
    return "\n".join(turn.text for turn in turns)


def _last_replies(chat: Sequence[Turn]) -> int:
    """Where the agent's replies since the customer's last message begin."""
    return max((place + 1 for place, turn in enumerate(chat) if turn.role == "customer"), default=0)


def _matches(chat: Sequence[Turn], ours: list[str], theirs: list[str]) -> list[Match]:
    common = equal_matches(ours, theirs)
    whole = len(common) == len(ours) or (len(common) > 1 and len(common) == len(theirs))
    asked = _last_replies(chat) - 1
    from_start = common[:1] == [(0, 0)] and any(mine == asked for mine, _ in common)
    if whole or from_start or sum(len(ours[mine]) for mine, _ in common) >= _DISTINCTIVE:
        return common
    return overlap(ours, theirs)


def _reworded(ours: Turn, theirs: Turn) -> bool:
    if not ours.outcome or theirs.role != "agent":
        return False
    texts = folded(ours.text), folded(theirs.text)
    return bool(Indel.normalized_similarity(*texts, score_cutoff=_REWORDED))
