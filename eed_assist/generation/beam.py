"""Beam search over any decoder whose state it need not look into."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.generation.tokenizer import AGENT, END, Ids

WIDTH = 5
# (each beam's last token, the row of `state` that it continues, state)
#   -> (log-probabilities of each beam's best next tokens, those tokens, the new state)
Step = Callable[[Ids, Ids, Any], tuple[NDArray[np.float32], Ids, Any]]


class Hypothesis(NamedTuple):
    tokens: tuple[int, ...]
    score: float  # average log-likelihood per token, END included


def beam_search(
    step: Step, state: Any, groups: int, limit: int, width: int = WIDTH
) -> list[list[Hypothesis]]:
    """For each row of the first state, the replies that end within `limit` tokens, best first.

    All groups advance in one batch. A beam that ends gives up its place, so the batch shrinks.
    """
    finished: list[list[Hypothesis]] = [[] for _ in range(groups)]
    # A beam: its group, total log-likelihood, tokens, and its parent's row in the state.
    beams: list[tuple[int, float, tuple[int, ...], int]] = [
        (group, 0.0, (AGENT,), group) for group in range(groups)
    ]
    for length in range(1, limit + 1):
        last, parents = np.array([(beam[2][-1], beam[3]) for beam in beams], np.int64).T.copy()
        scores, tokens, state = step(last, parents, state)
        # With five beams, plain lists are quicker than arrays.
        options = [
            (beam[1] + score, row, token)
            for row, beam, best, ids in zip(
                range(len(beams)), beams, scores.tolist(), tokens.tolist(), strict=True
            )
            for score, token in zip(best, ids, strict=True)
        ]
        options.sort(reverse=True)
        room = [width - len(done) for done in finished]
        free, grown = sum(room), []
        for total, row, token in options:
            group, _, so_far, _ = beams[row]
            if room[group]:
                room[group] -= 1
                if token == END:
                    finished[group].append(Hypothesis(so_far[1:], total / length))
                else:
                    grown.append((group, total, (*so_far, token), row))
                if not (free := free - 1):
                    break
        if not (beams := grown):
            break
    return [sorted(done, key=lambda hypothesis: -hypothesis.score) for done in finished]
