"""The logistic regression, its shipped coefficients, and what the confidence says."""

import numpy as np
import pytest

from eed_assist import Assistant
from eed_assist.store.rules import Rule
from eed_assist.suggest.ranking import model
from tests.suggest.support import rule, told
from tests.support import store, texts, turns

RETURNS = "You can return any unused item within 30 days of delivery."
CLOSE = "Close your account under Settings, and we delete its data after a week."


def test_fitting_finds_the_coefficients_that_chose_the_outcomes():
    draw, truth, groups = np.random.default_rng(0), np.array([2.0, -1.0, 0.0]), 4000
    inputs = draw.normal(size=(groups, 3, 3))
    with_none = np.column_stack([inputs @ truth, np.zeros(groups)])
    chosen = (with_none + draw.gumbel(size=with_none.shape)).argmax(1)
    right = (chosen[:, None] == np.arange(3)).ravel()
    examples = model.Examples(
        inputs.reshape(-1, 3), 0.0 * right, right, np.full(groups, 3), chosen == 3, np.ones(groups)
    )
    assert model.fit(examples, penalty=0.5) == pytest.approx(truth, abs=0.1)


@pytest.mark.parametrize("by_meaning", [False, True])
def test_each_feature_has_a_coefficient_and_each_coefficient_a_feature(home, by_meaning):
    store(home, *told("Can I return it?", RETURNS), *told("Can I return it?", "One moment."))
    with Assistant(home) as assistant:
        features = assistant.pipeline(turns("Can I return it?")).ranked.features
        named = {*features.of_routine(), *next(features.of_answers())}
    assert named == set(model.shipped(by_meaning))


def test_a_question_that_nothing_answers_gets_at_most_a_guess_with_a_check(home, real_encoder):
    store(home, *told("Can I return an unused item?", RETURNS))
    with Assistant(home) as assistant:
        known = assistant.suggest(turns("Can I send back something I have not used?"))
        unknown = assistant.suggest(turns("Do you sponsor school football teams?"))
    assert known.familiar and known.suggestions[0].cue != "guess"
    assert not unknown.familiar and texts(unknown) == [RETURNS]
    assert (unknown.suggestions[0].cue, bool(unknown.suggestions[0].check)) == ("guess", True)


def test_a_saved_reply_for_the_opposite_wish_is_checked(home):
    rule(home, Rule("saved", CLOSE, title="Close my account"))
    with Assistant(home) as assistant:
        wanted = assistant.suggest(turns("Please close my account")).suggestions[0]
        unwanted = assistant.suggest(turns("Don't close my account, I only forgot my password"))
    assert wanted.text == CLOSE and not wanted.check
    assert all(one.check and one.cue != "likely" for one in unwanted.suggestions)


def test_a_step_that_the_customer_has_done_is_checked(home):
    reply = "Please e-mail us your student card, and we take 10% off."
    store(home, *told("Is there a student discount?", reply))
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns("Here is my student card for the student discount."))
    assert answer.suggestions and all(one.check for one in answer.suggestions)


def test_no_paragraph_meets_grief_with_cheer(home, real_encoder):
    cheer = "Great news, closing an account takes only a minute in Settings. Have a wonderful day!"
    store(home, *told("How do I close an account?", cheer), *told("Can I return it?", RETURNS))
    message = "My wife died on Monday. How do I close her account? Also, can I return her order?"
    with Assistant(home) as assistant:
        offered = " ".join(texts(assistant.suggest(turns(message))))
    assert RETURNS in offered and "wonderful" not in offered
