"""How far one reply can stand in for another."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import count

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from eed_assist.language.letters import LONG_CHARS
from eed_assist.language.words import subject_stems
from eed_assist.text import UNSPACED, folded

# Credit for being near a likely reply rises between these two similarities. A ramp is steadier
# than a step at USABLE, since the likely replies are only a sample of what an agent might write.
NEAR, SAME = 0.6, 0.75
EXACTNESS = 0.02  # the credit that only equal texts get, so that a near-copy loses to its original
# One word can turn a long reply round and leave it nearly the same, so the near ones get less.
LONG_EXACTNESS = 0.2
LETTERWISE_CHARS = 300  # longer replies are compared word by word, which is far quicker
_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")


def similarities(
    rows: Sequence[str], columns: Sequence[str], floor: float = 0.0
) -> NDArray[np.float32]:
    """One minus the share of characters to edit, for each two folded texts; 0 below `floor`."""
    return cdist(rows, columns, scorer=Levenshtein.normalized_similarity, score_cutoff=floor)


def likeness(
    rows: Sequence[str], columns: Sequence[str], floor: float = NEAR
) -> NDArray[np.float32]:
    """The similarity of each two whole folded texts, or 0 below `floor`."""
    if max(map(len, [*rows, *columns]), default=0) <= LETTERWISE_CHARS:
        return similarities(rows, columns, floor)
    starts = [[text[:LETTERWISE_CHARS] for text in side] for side in (rows, columns)]
    alike = similarities(starts[0], starts[1], min(floor, NEAR))
    cut = np.logical_or.outer(*(_longer(side, LETTERWISE_CHARS) for side in (rows, columns)))
    if (cut := cut & (alike > 0)).any():
        numbers: dict[str, int] = defaultdict(count().__next__)
        some = np.flatnonzero(cut.any(1)), np.flatnonzero(cut.any(0))
        numbered = (
            [[numbers[word] for word in _WORD.findall(side[place])] for place in places.tolist()]
            for side, places in zip((rows, columns), some, strict=True)
        )
        whole = cdist(*numbered, scorer=Levenshtein.normalized_similarity, score_cutoff=NEAR)
        block = np.ix_(*some)
        alike[block] = np.where(cut[block], whole, alike[block])
    return alike * (alike >= floor)


def differ_in_subject(one: str, other: str) -> bool:
    """Whether two texts are near-copies, but have different subject words at some place.

    An encoder hardly tells "Students get 10% off" from "Nurses get 10% off".
    """
    if not likeness([folded(one)], [folded(other)], SAME).any():
        return False
    ours, theirs = folded(one).split(), folded(other).split()
    our_stems, their_stems = subject_stems(one), subject_stems(other)
    return any(
        subject_stems(" ".join(ours[start:end])) - their_stems
        and subject_stems(" ".join(theirs[first:last])) - our_stems
        for _, start, end, first, last in SequenceMatcher(None, ours, theirs).get_opcodes()
    )


def credit(rows: Sequence[str], alike: NDArray[np.float32]) -> NDArray[np.float32]:
    """From 0 to 1, how well each row's text would serve where a column's is wanted."""
    held_back = np.where(_longer(rows, LONG_CHARS), LONG_EXACTNESS, EXACTNESS).astype(np.float32)
    return np.clip((alike - NEAR) / (SAME - NEAR), 0, 1) * (1 - held_back[:, None] * (alike < 1))


def _longer(texts: Sequence[str], chars: int) -> NDArray[np.bool_]:
    return np.fromiter(map(len, texts), int, len(texts)) > chars
