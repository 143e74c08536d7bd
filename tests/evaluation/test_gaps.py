from string import ascii_lowercase

import pytest

from eed_assist.evaluation.gaps import home_gaps
from eed_assist.store.rules import Rule
from tests.articles.support import add
from tests.support import store
from tests.team.support import rule

OPENINGS = "", "Hello. ", "Quick one: ", "Sorry to ask. ", "Morning! ", "Me again. "
GIFT = "Can you gift wrap my order?"
HOURS = "Our doors stay open from nine until five on every weekday."
IMPROVISED = "No idea.", "Let me ask.", "Perhaps.", "Not sure.", "I doubt it.", "Hm."


@pytest.mark.parametrize("by_meaning", [False, True])
def test_a_gap_is_a_common_question_that_nothing_answers(home, tmp_path, request, by_meaning):
    if by_meaning:
        request.getfixturevalue("encoder")
    store(
        home,
        *((start + GIFT, reply) for start, reply in zip(OPENINGS, IMPROVISED, strict=True)),
        *(("When is the shop open" + "?" * n, HOURS) for n in range(1, 6)),
        *((f"qz{letter * 9} {letter * 5}", "Pardon?") for letter in "abcdefghijklmnopqrstuvwxyz"),
    )
    (gap,) = home_gaps(home)
    assert gap.chats == len(OPENINGS) and all(GIFT in question for question in gap.questions)
    add(home, tmp_path, {"Gift wrap": "We can gift wrap any order for $3."})
    assert not home_gaps(home)


def test_an_empty_home_has_none(home):
    assert home_gaps(home) == []


def test_a_shared_promise_to_find_out_is_no_answer(home):
    later = "Let me check with a colleague and get back to you."
    others = ((f"qz{letter * 9} {letter * 5}", "Pardon?") for letter in ascii_lowercase * 2)
    store(home, *((start + GIFT, later) for start in OPENINGS), *others)
    assert [gap.chats for gap in home_gaps(home)] == [len(OPENINGS)]


def test_an_answer_that_only_adds_to_a_saved_reply_is_no_gap(home):
    saved = "We can gift wrap any order for $3, with a ribbon."
    store(home, *((f"{OPENINGS[n]}{GIFT}", f"{saved} Allow {n + 4} days.") for n in range(3)))
    assert [gap.chats for gap in home_gaps(home)] == [3]
    rule(home, Rule("saved", saved))
    assert not home_gaps(home)
