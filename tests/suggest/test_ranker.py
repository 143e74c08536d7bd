"""The logistic regression, its shipped coefficients, and what the confidence says."""

import numpy as np
import pytest

from eed_assist import Assistant
from eed_assist.language.reservations import read_reservations
from eed_assist.store.rules import Rule
from eed_assist.suggest.guards.checks import commitment
from eed_assist.suggest.ranking import model
from tests.articles.support import add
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


def test_the_opposite_wish_alone_gets_at_most_a_guess(home, real_encoder):
    rule(home, Rule("saved", "I have closed your account for good.", title="Close my account"))
    with Assistant(home) as assistant:
        [offered] = assistant.suggest(turns("Don't close my account")).suggestions
    assert offered.cue == "guess" and "rules out" in offered.check


def test_a_correction_replaces_the_last_subject_where_there_is_no_name():
    read = read_reservations("Do you board cats?\nSorry, I meant puppies")
    assert (read.text, read.unwanted) == ("Do you board puppies?", ("cats",))


def test_the_verb_of_a_step_is_matched_too(home):
    store(home, *told("The app still crashes", "Please reinstall the app from the store page."))
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns("I have reinstalled the app twice and it still crashes"))
    assert "has done already" in answer.suggestions[0].check


def test_an_article_is_no_finding_about_one_case(home, tmp_path):
    text = "We are on Mill Lane, two miles north of Hexley. There is free parking in the yard."
    assert commitment(text)
    add(home, tmp_path, {"Where can I park?": text})
    with Assistant(home) as assistant:
        [offered] = assistant.suggest(turns("Where can I park?")).suggestions
    assert (offered.text, offered.check) == (text, None)


def test_a_translation_takes_no_chance_from_the_customers_language(home, tmp_path, real_encoder):
    english = "Press the pin-hole on the back for ten seconds."
    german = "Drücken Sie zehn Sekunden lang in die kleine Öffnung auf der Rückseite."
    titles = "Restore the factory settings of your Lumo Hub", "Lumo Hub Factory Reset"
    add(home, tmp_path, dict(zip(titles, (english, german), strict=True)))
    with Assistant(home) as assistant:
        assert texts(assistant.suggest(turns("How do I factory reset my Lumo Hub?"))) == [english]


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
