"""The gate's decisions, on a bench whose results are given."""

import math
from types import SimpleNamespace

import pytest

from eed_assist.evaluation.outcomes import Comparison, ReplyScore
from eed_assist.generation.registry import switch
from tests.team.support import make_bundle
from trainer.cross_validation import FoldOutcomes
from trainer.encoder.adaptation import Adaptation
from trainer.gate import Gate


def results(hits, replies):
    return [ReplyScore(n, float(n < hits), [n < hits]) for n in range(replies)]


def judged(
    home,
    hits,
    *,
    replies=200,
    in_use=None,
    adaptation=None,
    deadline=math.inf,
    name="new",
    folds=None,
):
    """`hits` has the right replies at each influence."""
    bench = SimpleNamespace(
        home=home,
        generator=lambda bundle: SimpleNamespace(),
        assistant=lambda bundle: None,
        outcomes=lambda model, *_: results(hits[model.influence if model else 0], replies),
        outcomes_of=lambda assistant: results(in_use, replies),
    )
    if in_use is not None:
        switch(home, make_bundle(home.models / "old", keys=range(replies - 20, replies)))
    return Gate(bench).judge(make_bundle(home.models / name), adaptation, deadline, folds=folds)


def test_the_influence_that_does_best_is_kept(home):
    verdict = judged(home, {0: 50, 0.5: 70, 1: 60, 1.5: 40})
    assert (verdict.influence, verdict.helps, verdict.score) == (0.5, True, 0.35)


def test_of_two_that_do_about_as_well_the_lesser_is_kept(home):
    assert judged(home, {0: 50, 0.5: 55, 1: 70, 1.5: 70}).influence == 1
    assert judged(home, {0: 50, 0.5: 70, 1: 70, 1.5: 70}, name="other").influence == 0.5


def test_a_model_that_only_hurts_gets_no_say(home):
    verdict = judged(home, {0: 50, 0.5: 49, 1: 40, 1.5: 30})
    assert (verdict.influence, verdict.helps) == (0, False)


def test_too_few_replies_keep_what_is_in_use(home):
    verdict = judged(home, {0: 5, 0.5: 17, 1: 17, 1.5: 17}, replies=17)
    assert (verdict.influence, verdict.helps, verdict.enough) == (0, False, False)


def test_unless_cross_validation_has_approved_the_encoder(home, encoder):
    adaptation = Adaptation(Comparison(0.02, 0.01, True), 300, encoder)
    verdict = judged(home, {0: 5}, replies=17, adaptation=adaptation)
    assert (verdict.influence, verdict.helps) == (0, True)


@pytest.mark.parametrize(("in_use", "helps"), [(61, False), (60, True)])
def test_it_must_be_no_worse_than_the_model_in_use_on_chats_that_neither_saw(home, in_use, helps):
    verdict = judged(home, {0: 50, 0.5: 55, 1: 60, 1.5: 40}, in_use=in_use)
    assert (verdict.helps, verdict.replies, verdict.baseline) == (helps, 180, "old")


def test_past_the_deadline_one_influence_is_tried(home):
    assert judged(home, {0: 50, 1: 60}, deadline=0).influence == 1


@pytest.mark.parametrize("replies", [17, 150])
def test_folds_show_a_gain_that_a_few_held_out_replies_cannot(home, replies):
    folds = FoldOutcomes(results(110, 600), results(95, 600))
    verdict = judged(home, {0: 5, 0.5: 4}, replies=replies, folds=folds)
    assert (verdict.influence, verdict.helps, verdict.replies) == (0.5, True, 600 + replies)


def test_and_overrule_a_lucky_one(home):
    folds = FoldOutcomes(results(90, 600), results(95, 600))
    verdict = judged(home, {0: 20, 0.5: 25, 1: 25, 1.5: 25}, replies=150, folds=folds)
    assert (verdict.influence, verdict.helps) == (0, False)
