"""Choosing the few candidates that cover the most."""

import pytest

from eed_assist.chat import Turn
from eed_assist.suggest.candidates import DECODED, PAST, Candidate
from eed_assist.suggest.ranking.selection import (
    matching_draft,
    select,
    worth_showing,
    written_first,
)
from eed_assist.text import folded

NAME, YOUR_NAME = "May I have the name, please?", "May I have your name, please?"
WAIT, SORRY, COURIER = "One moment while I look.", "Sorry about that.", "The courier has it."
PREAMBLE = "We have now gone through the papers that you sent with our underwriters. " * 5


def candidate(text, weight, kind=PAST, boost=1.0):
    return Candidate(text, kind, weight, boost, text=text, folded=folded(text))


def selected(candidates, turns=(), guard=lambda one: True, offer=lambda one: one, **options):
    return select(candidates, candidates, turns, guard, offer=offer, **options)


def chosen(*candidates, **options):
    return [one.candidate.text for one in selected(candidates, **options)]


def test_only_what_is_offered_is_taken_and_it_is_judged_as_it_then_reads():
    candidates = candidate(COURIER, 0.5), candidate(SORRY, 0.3), candidate(WAIT, 0.2)
    mended = {COURIER: None, SORRY: candidate(NAME, 0.3), WAIT: candidates[2]}
    for first_leads, expected in (False, [WAIT, NAME]), (True, [NAME, WAIT]):
        found = chosen(*candidates, offer=lambda one: mended[one.text], first_leads=first_leads)
        assert found == expected


def test_wordings_of_one_reply_pool_their_weight_and_take_one_place():
    found = chosen(candidate(WAIT, 0.4), candidate(NAME, 0.25), candidate(YOUR_NAME, 0.35))
    assert found == [YOUR_NAME, WAIT]


def test_support_is_the_share_covered_and_backers_are_those_that_give_it():
    candidates = [candidate(NAME, 3), candidate(YOUR_NAME, 3), candidate(WAIT, 4)]
    first, second = selected(candidates)
    assert (first.support, second.support) == pytest.approx((0.6, 0.4), abs=0.01)
    assert {one.text for one in first.backers} == {NAME, YOUR_NAME}


def test_a_refused_candidate_gives_way_to_its_twin():
    candidates = candidate(NAME, 0.5), candidate(YOUR_NAME, 0.1), candidate(WAIT, 0.4)
    assert chosen(*candidates, guard=lambda one: one.text != NAME) == [YOUR_NAME, WAIT]


def test_what_the_agent_has_said_already_falls_back():
    candidates = candidate(WAIT, 0.55), candidate(SORRY, 0.45)
    assert chosen(*candidates, turns=[Turn("agent", WAIT)]) == [SORRY, WAIT]


def test_a_boost_settles_a_close_call():
    assert chosen(candidate(WAIT, 0.55), candidate(SORRY, 0.45, boost=1.5))[0] == SORRY


@pytest.mark.parametrize(("third", "included"), [(0.03, True), (0.2, False)])
def test_a_decoded_reply_gets_a_place_only_if_that_costs_little(third, included):
    past = candidate(NAME, 0.5), candidate(WAIT, 0.3), candidate(SORRY, third)
    assert (COURIER in chosen(*past, candidate(COURIER, 0.01, DECODED))) == included


def test_the_first_beam_can_be_made_to_lead():
    assert chosen(candidate(WAIT, 0.1), candidate(SORRY, 0.9), first_leads=True) == [WAIT, SORRY]


def test_long_replies_that_differ_in_their_last_word_are_two_replies():
    approved, declined = f"{PREAMBLE}It is approved.", f"{PREAMBLE}It is declined."
    assert chosen(candidate(approved, 0.3), candidate(declined, 0.7)) == [declined, approved]
    assert chosen(candidate(approved, 0.01), candidate(declined, 0.99)) == [declined]


def test_long_replies_are_compared_whole():
    one, other = (PREAMBLE + ending * 20 for ending in ("Send the form. ", "Ring us at once. "))
    candidates = [candidate(one, 0.5), candidate(other, 0.5)]
    assert [s.support for s in selected(candidates)] == [0.5, 0.5]


def test_beside_a_clear_answer_the_far_less_likely_are_not_shown():
    candidates = [candidate(COURIER, 0.9), candidate(WAIT, 0.09), candidate(SORRY, 0.01)]
    shown = worth_showing(selected(candidates))
    assert [one.candidate.text for one in shown] == [COURIER, WAIT]


def test_a_decoded_splice_does_not_lead_the_replies_that_it_was_made_from():
    candidates = [candidate(COURIER, 0.4, DECODED), candidate(WAIT, 0.35), candidate(SORRY, 0.25)]
    shown = written_first(selected(candidates))
    assert [one.candidate.text for one in shown] == [WAIT, COURIER, SORRY]


def test_a_draft_keeps_what_starts_as_it_does_before_what_holds_its_words():
    candidates = candidate("Ask the courier.", 0.5), candidate(COURIER, 0.2), candidate(WAIT, 0.3)
    kept = matching_draft(candidates, "the cour")
    assert [one.text for one in kept] == [COURIER, "Ask the courier."]
