"""How far the meaning of a chat's first question decides the reply."""

from eed_assist.suggest.assistant import Assistant
from tests.support import store, turns

ASKED = "Where is the parcel that I ordered?"
THINGS = ("tent", "stove", "boot", "jacket", "lamp", "rope", "map", "flask", "mat", "pole")
USUAL = "May I have your order number, please?"


def first_reply(home, reply_to_same_question):
    others = [(f"Where is the parcel that I ordered with my {thing}?", USUAL) for thing in THINGS]
    store(home, *others * 2, *[(ASKED, reply_to_same_question)] * 3)
    with Assistant(home) as assistant:
        past = assistant.pipeline(turns(ASKED)).evidence.past
    return next(iter(past.replies.values())).shown


def test_the_answer_to_the_very_same_question_is_likelier_than_the_usual_request(home):
    answer = "Parcels leave our warehouse on weekdays and travel by courier within three days."
    assert first_reply(home, answer) == answer


def test_a_courtesy_that_happened_to_follow_it_is_not(home):
    assert first_reply(home, "One moment, please.") == USUAL
