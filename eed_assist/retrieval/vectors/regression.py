"""Predicting the reply from the past questions nearest in meaning, by kernel ridge regression.

A plain look-up lets one stray neighbour, or many that say the same, decide. The regression weighs
the neighbours against each other, so that what sets a topic apart from the next one counts most.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from eed_assist.retrieval.vectors.embeddings import NO_CHAT, meanings, spellings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import Neighbour

NEIGHBOURS = 64
SHARPNESS = 2.5  # how fast the kernel falls with the cosine
SPELLING_WEIGHT = 0.2  # for typos, and for names that the encoder does not know
RIDGE = 0.2
OTHER_PLACE = 0.3  # an agent's first reply as evidence for a later one, and the other way round


class MeaningMatch(msgspec.Struct, gc=False):
    score: float  # about the share of such questions that get this reply
    cosine: float  # of the nearest text that led to it
    use: tuple[int, int] | None  # the chat key and position of its nearest use
    lone: bool  # one past chat alone speaks for it


def meaning_kernel(cosines: Vectors) -> Vectors:
    return np.exp(SHARPNESS * (cosines - 1))


def kernel_weights(meaning: Vectors, spelling: Vectors, uses: Sequence[int]) -> list[float]:
    """The weight of each row but the first, which is the query. `uses` counts each one's askers."""
    kernel = meaning_kernel(meaning @ meaning.T) + SPELLING_WEIGHT * (spelling @ spelling.T)
    return np.linalg.solve(kernel[1:, 1:] + np.diag(RIDGE / np.array(uses)), kernel[0, 1:]).tolist()


def regress(
    query: bytes, neighbours: Sequence[Neighbour], follows: bool = False
) -> dict[int, MeaningMatch]:
    """The replies that the neighbours speak for, by id, from the nearest neighbour on."""
    if not neighbours:
        return {}
    vectors = [query, *(neighbour.vector for neighbour in neighbours)]
    meaning, spelling = meanings(vectors), spellings(vectors)
    weights = kernel_weights(meaning, spelling, [len(one.uses) for one in neighbours])
    cosines = meaning[1:] @ meaning[0]
    closeness = cosines.tolist()
    found: dict[int, MeaningMatch] = {}
    for row in np.argsort(-cosines, kind="stable").tolist():
        uses = neighbours[row].uses
        shares = [1 if use.follows == follows else OTHER_PLACE for use in uses]
        each = weights[row] / sum(shares)
        for use, share in zip(uses, shares, strict=True):
            place = None if use.chat == NO_CHAT else (use.chat, use.position)
            if match := found.get(use.reply):
                match.score += each * share
                match.lone &= match.use is not None and match.use[0] == use.chat
                match.use = match.use or place
            else:
                found[use.reply] = MeaningMatch(each * share, closeness[row], place, bool(place))
    for match in found.values():
        match.score = max(match.score, 0)
    return found


def best_of(
    one: dict[int, MeaningMatch], other: dict[int, MeaningMatch]
) -> dict[int, MeaningMatch]:
    """The replies to either of two questions, each with its better match."""
    return one | {r: match for r, match in other.items() if match.score >= one.get(r, match).score}
