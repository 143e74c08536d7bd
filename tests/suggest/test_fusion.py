"""One ranking from those of several retrievers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist import Assistant, Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.pair_search import fuse
from eed_assist.retrieval.sync import refresh
from tests.support import texts, turns

QUESTION = "how long do I have to return it"
OLD, NEW = (f"You can return any unused item within {days} days of delivery." for days in (30, 14))
weighted = st.lists(st.tuples(st.integers(0, 9), st.floats(0.01, 100)), max_size=20)


def ranking(pairs):
    return np.array([i for i, _ in pairs], np.int64), np.array([w for _, w in pairs], float)


def test_weights_add_up_within_and_across_retrievers():
    fused = fuse([ranking([(1, 1), (2, 3), (1, 1)]), ranking([(3, 1), (1, 4)]), ranking([])], 2)
    assert fused == pytest.approx({1: 0.6, 2: 0.3})
    assert list(fused) == [1, 2]


@given(st.lists(weighted, min_size=1, max_size=4))
def test_the_result_is_a_distribution_in_order_whatever_the_retrievers_order(lists):
    fused = fuse(map(ranking, lists), 10)
    assert list(fused.values()) == sorted(fused.values(), reverse=True)
    assert sum(fused.values()) == pytest.approx(int(any(lists)))
    assert fused == pytest.approx(fuse(map(ranking, reversed(lists)), 10))


def answered(home, replies, outcomes=None):
    """One chat a day, with each of the replies in turn."""
    chats = []
    for number, reply in enumerate(replies):
        time = f"{np.datetime64('2026-01-01') + np.timedelta64(number, 'D')}T10:00:00"
        asked = Turn("customer", f"{QUESTION} {'.' * number}", time=time)
        sent = Turn("agent", reply, time=time, outcome=outcomes and outcomes[number])
        chats.append(Chat(str(number), (asked, sent)))
    import_chats(home, chats)
    refresh(home)
    return Assistant(home)


def test_a_wording_that_took_over_wins_everywhere_however_common_the_old_one_was(home):
    with answered(home, [OLD] * 40 + [NEW] * 5) as assistant:
        answer = assistant.suggest(turns(QUESTION))
        assert texts(answer) == [exemplar.reply for exemplar in answer.exemplars] == [NEW]
        assert answer.suggestions[0].cue == "likely"
        ghost = assistant.complete(turns(QUESTION), "You can return any unused item within ")
    assert ghost == "14 days of delivery."


def test_a_wording_that_is_still_in_use_is_not_replaced(home):
    with answered(home, [OLD, OLD, OLD, NEW] * 8) as assistant:
        assert texts(assistant.suggest(turns(QUESTION)))[0] == OLD


def test_a_wording_that_agents_keep_accepting_is_not_replaced(home):
    outcomes = [None] * 20 + (["accepted"] * 7 + ["edited"]) * 3
    with answered(home, [OLD] * 20 + ([OLD] * 7 + [NEW]) * 3, outcomes) as assistant:
        assert texts(assistant.suggest(turns(QUESTION)))[0] == OLD
