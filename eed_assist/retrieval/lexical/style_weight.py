"""Measuring on a team's own chats how much an agent's style tells about their next reply.

Style tells much where agents word things freely, and misleads where they share macros.
"""

import random
from itertools import islice

import numpy as np

from eed_assist.chat import Pair, pairs
from eed_assist.language.likeness import likeness
from eed_assist.retrieval.index import NEIGHBOURS, Index
from eed_assist.text import USABLE, folded

STRENGTHS = (0, 3, 10, 30)
SAMPLED_CHATS, SAMPLED_PAIRS = 400, 400
FEWEST_PAIRS = 500
# Added to each chance, so that replies too rare to be suggested anyway do not decide.
NEGLIGIBLE = 0.02
# Of each unit of strength, in log-likelihood: a consensus of fewer chats is less steady.
COST = 0.0015


def style_strength(index: Index) -> int:
    """The strength under which past replies are likeliest, each judged without its own chat."""
    if index.pairs < FEWEST_PAIRS:
        return STRENGTHS[1]
    cases = _sampled_pairs(index)
    count = min(SAMPLED_PAIRS, index.pairs // 10, len(cases))
    likelihood = np.zeros(len(STRENGTHS))
    for key, pair in random.Random(0).sample(cases, count):
        if not (styles := index.similar_style(pair.context, without=key)):
            continue
        hits = index.similar(pair.context, NEIGHBOURS, also=list(styles))
        texts = {reply.id: folded(reply.text) for reply in index.replies(hits.replies)}
        wanted = [folded(pair.reply.text)]
        usable = likeness(wanted, [texts[reply] for reply in hits.replies])[0] >= USABLE
        closeness = hits.closeness() * (np.array(hits.chats) != key)
        alike = np.array([styles.get(chat, 0) for chat in hits.chats])
        weights = closeness * (1 + np.outer(STRENGTHS, alike))
        likelihood += np.log(NEGLIGIBLE + weights @ usable / (weights.sum(1) + 1e-9))
    return STRENGTHS[int((likelihood / count - COST * np.array(STRENGTHS)).argmax())]


def _sampled_pairs(index: Index) -> list[tuple[int, Pair]]:
    chats = islice(index.chats(), SAMPLED_CHATS)  # keys are hashes, so this is a fair sample
    return [(key, pair) for key, chat in chats for pair in pairs(chat.turns)]
