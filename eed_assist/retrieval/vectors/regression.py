"""Predicting the reply from the examples nearest in meaning, by kernel ridge regression.

A plain look-up lets one stray neighbour, or many that say the same, decide. The regression weighs
the neighbours against each other, so that what sets a topic apart from the next one counts most.
"""

from collections.abc import Sequence

import msgspec
import numpy as np

from eed_assist.retrieval.vectors.embeddings import NO_CHAT, meanings, spellings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.examples import OWN_TEXT
from eed_assist.retrieval.vectors.index import Neighbour, ReplyUse

# These were chosen on banking questions, and results change little around them.
NEIGHBOURS = 64
SHARPNESS = 2.5  # how fast the kernel falls with the cosine
SPELLING_WEIGHT = 0.2  # of spelling beside meaning, for typos and names that the encoder lacks
RIDGE = 0.2
OTHER_PLACE = 0.3  # an agent's first reply as evidence for a later one, and the other way round


class MeaningMatch(msgspec.Struct, gc=False):
    score: float = 0.0  # about the share of such questions that get this reply; it can be negative
    cosine: float = 0.0  # of the nearest question or title that led to it, or 0 if none did
    use: ReplyUse | None = None  # its nearest use in a past chat
    accepts: int = 0  # how often an agent sent it unedited for such a question


def meaning_kernel(cosines: Vectors) -> Vectors:
    return np.exp(SHARPNESS * (cosines - 1))


def regress(
    query: bytes, neighbours: Sequence[Neighbour], follows: bool
) -> dict[int, MeaningMatch]:
    """The replies that the neighbours speak for, by id. If `follows`, the agent wrote last."""
    if not neighbours:
        return {}
    vectors = [query, *(neighbour.vector for neighbour in neighbours)]
    meaning, spelling = meanings(vectors), spellings(vectors)
    cosines = meaning @ meaning.T
    kernel = meaning_kernel(cosines) + SPELLING_WEIGHT * (spelling @ spelling.T)
    ridge = np.diag([RIDGE / len(neighbour.uses) for neighbour in neighbours])
    weights = np.linalg.solve(kernel[1:, 1:] + ridge, kernel[0, 1:]).tolist()
    closeness = cosines[0, 1:].tolist()
    found: dict[int, MeaningMatch] = {}
    for row in np.argsort(-cosines[0, 1:], kind="stable").tolist():
        uses = neighbours[row].uses
        shares = [1 if use.follows == follows else OTHER_PLACE for use in uses]
        each = weights[row] / sum(shares)
        for use, share in zip(uses, shares, strict=True):
            match = found.get(use.reply) or found.setdefault(use.reply, MeaningMatch())
            match.score += each * share
            if use.section != OWN_TEXT:
                match.accepts += use.accepted
                if not match.cosine:
                    match.cosine, match.use = closeness[row], None
            if not match.use and use.chat != NO_CHAT:
                match.use = use
    return found
