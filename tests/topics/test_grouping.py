from contextlib import closing
from datetime import date
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.chat import Chat, Turn
from eed_assist.ingest import ingest
from eed_assist.progress import silent
from eed_assist.suggest.resources import HomeResources
from eed_assist.topics.grouping import average_linkage
from eed_assist.topics.questions import recent_questions
from tests.support import store

BOOKING = "Lessons are booked on our website, at least two days ahead."
PARKING = "Parking is free behind the stables, beside the hay barn."


def asked(home, *period):
    with closing(HomeResources(home, silent)) as known:
        found = recent_questions(known.index, known.vectors, silent, *period)
    return [(one.text, one.answer) for one in found]


def plain_linkage(similar, least):
    groups = [[row] for row in range(len(similar))]
    while pairs := [(similar[np.ix_(a, b)].mean(), a, b) for a, b in combinations(groups, 2)]:
        mean, one, other = max(pairs)
        if mean < least:
            break
        groups = [group for group in groups if group not in (one, other)] + [sorted(one + other)]
    return sorted(groups)


@given(st.integers(0, 1000), st.integers(1, 14), st.floats(-1, 3))
def test_the_chain_finds_the_groups_that_joining_the_best_pair_each_time_does(seed, rows, least):
    points = np.random.default_rng(seed).normal(size=(rows, 3))
    similar = points @ points.T
    assert sorted(average_linkage(similar, least)) == plain_linkage(similar, least)


def test_equal_rows_make_one_group():
    assert list(average_linkage(np.ones((40, 40), np.float32), 0.5)) == [list(range(40))]


def test_a_question_waits_through_the_agents_own(home):
    question = "How do I book a riding lesson?"
    store(home, ("Hello", "Hi!", question, "For whom is it?", "My youngest daughter", BOOKING))
    assert asked(home) == [(question, BOOKING)]


def test_two_questions_in_a_mail_get_a_paragraph_each(home):
    questions = "How are riding lessons booked?", "Is there free parking at the stables?"
    store(home, ("\n\n".join(questions), f"{PARKING}\n\n{BOOKING}"))
    assert asked(home) == list(zip(questions, (BOOKING, PARKING), strict=True))


def test_a_period_includes_both_its_days(home):
    def on(day, outcome):
        time = f"2026-05-0{day}T23:00:00"
        reply = Turn("agent", PARKING, time, outcome=outcome)
        return Chat(str(day), (Turn("customer", f"Where do I park for class {day}?", time), reply))

    ingest(home, [on(1, None), on(2, None), on(3, "accepted"), on(4, "accepted")])
    found = asked(home, date(2026, 5, 2), date(2026, 5, 3))
    assert [text[-2] for text, _ in found] == ["3", "2"]
