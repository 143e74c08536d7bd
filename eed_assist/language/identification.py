"""Telling languages apart, in a history that mixes them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache
from typing import Any

from eed_assist.chat import Turn
from eed_assist.privacy.slots import SLOT

SAMPLE_CHARS = 400
SURE = 0.9


@cache
def _identifier() -> Any:
    # Its model takes half a second and 100 MB, so it is loaded only when needed.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def language_of(turns: Sequence[Turn]) -> str:
    """The language that the agent wrote in, or "" where there is too little to tell."""
    text = " ".join(turn.text[:SAMPLE_CHARS] for turn in turns[:20] if turn.role == "agent")
    language, chance = _identifier().classify(SLOT.sub("", text[:SAMPLE_CHARS]))
    return language if chance >= SURE else ""


def language_among(text: str, known: Set[str] = frozenset()) -> str:
    """The likeliest of the `known` languages, or with none of those, any that is sure."""
    if not known:
        return language_of([Turn("agent", text)])
    ranked = _identifier().rank(text[:SAMPLE_CHARS])
    return next((language for language, _ in ranked if language in known), "")


def in_use(chats: Mapping[str, int]) -> tuple[str, ...]:
    """The languages with too many chats to be slips of the identifier."""
    floor = max(2, sum(chats.values()) // 500)
    return tuple(sorted(name for name, count in chats.items() if name and count >= floor))


def english_share(chats: Mapping[str, int]) -> float:
    told = sum(count for name, count in chats.items() if name)
    return chats.get("en", 0) / told if told else 1.0


def vote(neighbours: Iterable[tuple[str, float]]) -> str:
    """A live chat is in the language of the past chats that share its words."""
    votes: dict[str, float] = defaultdict(float)
    for language, weight in neighbours:
        if language:
            votes[language] += weight
    return max(votes, key=votes.__getitem__, default="")
