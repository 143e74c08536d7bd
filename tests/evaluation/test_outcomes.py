import math

import pytest

from eed_assist.evaluation.cases import EvalCase
from eed_assist.evaluation.outcomes import INTERCEPT_EFFECT, ReplyScore, compare, overconfidence
from eed_assist.suggest.results import Suggestion
from tests.support import turns


def outcomes(credits, chats=None):
    return [ReplyScore(n % (chats or len(credits)), c, []) for n, c in enumerate(credits)]


def test_the_first_place_and_answers_earn_more():
    def credit(*texts, answer=False):
        case = EvalCase(0, turns("Hi", "right"), 1, False, answer)
        return ReplyScore.of(case, [Suggestion(t, "history", t, 0, "guess") for t in texts]).credit

    assert [credit(), credit("no", "right"), credit("right")] == [0, 0.5, 1]
    assert credit("right", answer=True) == 2


def test_a_gain_within_its_error_is_no_worse_but_not_better():
    comparison = compare(outcomes([1] * 51 + [0] * 49), outcomes([0] * 51 + [1] * 49))
    assert comparison.error == pytest.approx(0.1, abs=0.001)
    assert (comparison.no_worse, comparison.better) == (True, False)
    assert compare(outcomes([1] * 10 + [0] * 90), outcomes([0] * 100)).better


@pytest.mark.parametrize(("replies", "chats"), [(0, 0), (17, 17), (500, 3)])
def test_few_replies_or_chats_show_nothing(replies, chats):
    comparison = compare(outcomes([1] * replies, chats), outcomes([0] * replies, chats))
    assert not comparison.no_worse
    assert not comparison.better


def test_only_a_rise_in_the_confidence_of_answers_is_overconfidence():
    def scores(*confidences):
        return [ReplyScore(0, 0, [], confidence) for confidence in confidences]

    rise = overconfidence(scores(0.75, 0.9, 0), scores(0.5, 0.75, 0.1))
    assert rise == pytest.approx(math.log(3) / INTERCEPT_EFFECT)
    assert overconfidence(scores(0.5), scores(0.75)) == overconfidence(scores(0), scores(0)) == 0
