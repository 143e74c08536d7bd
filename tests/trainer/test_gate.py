"""The gate's decisions, on a bench whose results are given."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from eed_assist.evaluation.outcomes import ReplyScore
from eed_assist.generation.bundle import TRUSTED_PAIRS, Bundle
from eed_assist.generation.registry import switch
from tests.team.support import make_bundle
from trainer.gate import Gate


def results(hits, replies):
    return [ReplyScore(n, float(n < hits), [n < hits]) for n in range(replies)]


def judged(home, hits, *, replies=200, pairs=TRUSTED_PAIRS, in_use=None, adapted=None, paper=False):
    """`hits` has the right replies at each influence that may be tested."""
    bench = SimpleNamespace(
        home=home,
        generator=lambda bundle: SimpleNamespace(),
        assistant=lambda bundle: None,
        outcomes=lambda model, *_: results(hits[model.influence if model else 0], replies),
        outcomes_of=lambda assistant: results(in_use, replies),
    )
    if in_use is not None:
        switch(home, make_bundle(home.models / "old", keys=range(replies - 20, replies)))
    new = make_bundle(home.models / "new")
    return Gate(bench).judge(Bundle(new.folder, replace(new.manifest, pairs=pairs)), adapted, paper)


def test_a_generator_that_gains_gets_the_usual_influence(home):
    verdict = judged(home, {0: 50, 1: 70})
    assert (verdict.influence, verdict.helps, verdict.score) == (1, True, 0.35)


def test_one_from_a_small_history_gets_half(home):
    assert judged(home, {0: 50, 0.5: 55}, pairs=TRUSTED_PAIRS - 1).influence == 0.5


@pytest.mark.parametrize("hits", [40, 50])
def test_one_that_gains_nothing_gets_none(home, hits):
    verdict = judged(home, {0: 50, 1: hits})
    assert (verdict.influence, verdict.helps) == (0, False)


def test_the_papers_models_keep_theirs_but_do_not_go_into_use_if_they_hurt(home):
    verdict = judged(home, {0: 50, 1: 40}, pairs=10, paper=True)
    assert (verdict.influence, verdict.helps) == (1, False)


def test_too_few_replies_keep_what_is_in_use(home):
    verdict = judged(home, {0: 5, 1: 17}, replies=17)
    assert (verdict.influence, verdict.helps, verdict.enough) == (0, False, False)


def test_unless_cross_validation_has_approved_the_encoder(home, encoder):
    verdict = judged(home, {0: 5}, replies=17, adapted=encoder)
    assert (verdict.influence, verdict.helps) == (0, True)


@pytest.mark.parametrize(("in_use", "helps"), [(61, False), (60, True)])
def test_it_must_be_no_worse_than_the_model_in_use_on_chats_that_neither_saw(home, in_use, helps):
    verdict = judged(home, {0: 50, 1: 60}, in_use=in_use)
    assert (verdict.helps, verdict.replies, verdict.baseline) == (helps, 180, "old")
