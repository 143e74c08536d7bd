import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.generation.beam import WIDTH, beam_search
from eed_assist.generation.tokenizer import AGENT, END

WORDS, LIMIT = 8, 12


def decoder(seed):
    """Chances that depend on all the tokens so far, which are the state."""

    def chances(path):
        return np.log(np.random.default_rng([seed, *path]).dirichlet(np.ones(WORDS)))

    def step(tokens, parents, state):
        state = [(*state[parent], token) for parent, token in zip(parents, tokens, strict=True)]
        scores = np.array([chances(path) for path in state])
        best = np.argsort(-scores)[:, :WIDTH]
        return np.take_along_axis(scores, best, 1), best, state

    return chances, step


@given(st.integers(0, 10_000))
def test_a_beam_of_one_is_greedy(seed):
    chances, step = decoder(seed)
    path = [AGENT]
    while len(path) <= LIMIT and path[-1] != END:
        path.append(int(chances(path).argmax()))
    (found,) = beam_search(step, [()], 1, LIMIT, width=1)
    assert [each.tokens for each in found] == ([tuple(path[1:-1])] if path[-1] == END else [])


@given(st.integers(0, 10_000))
def test_replies_are_ranked_by_average_log_likelihood(seed):
    chances, step = decoder(seed)
    (found,) = beam_search(step, [()], 1, LIMIT)
    assert len({each.tokens for each in found}) == len(found) <= WIDTH
    assert found == sorted(found, key=lambda each: -each.score)
    for tokens, score in found:
        path = [AGENT, *tokens, END]
        each = [chances(path[:place])[path[place]] for place in range(1, len(path))]
        assert score == pytest.approx(np.mean(each))


@given(st.integers(0, 10_000))
def test_groups_in_one_batch_give_what_each_gives_alone(seed):
    _, step = decoder(seed)
    starts = [(1,), (2,), (3,)]
    alone = [beam_search(step, [start], 1, LIMIT)[0] for start in starts]
    assert beam_search(step, starts, 3, LIMIT) == alone
