"""Confidence intervals. Replies in one chat are not independent, so whole chats are resampled."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from eed_assist.evaluation.results import Figure

ROUNDS = 2000
FEWEST_CHATS = 5


def ratio(chats: Sequence[int], parts: ArrayLike, wholes: ArrayLike = 1) -> Figure | None:
    """The sum of `parts` over the sum of `wholes`, given the chat that each came from."""
    _, chat = np.unique(np.array(chats, np.int64), return_inverse=True)
    part, whole = (
        np.bincount(chat, np.broadcast_to(np.asarray(values, float), chat.shape))
        for values in (parts, wholes)
    )
    part, whole = part[whole > 0], whole[whole > 0]
    if not len(whole):
        return None
    value = round(float(part.sum() / whole.sum()), 4)
    # From a few chats, or ones that all agree, resampling claims a certainty that is not there.
    if len(whole) < FEWEST_CHATS or not np.ptp(part / whole):
        return Figure(value)
    drawn = np.random.default_rng(0).integers(len(whole), size=(ROUNDS, len(whole)))
    low, high = np.quantile(part[drawn].sum(1) / whole[drawn].sum(1), (0.025, 0.975))
    return Figure(value, round(float(low), 4), round(float(high), 4))
