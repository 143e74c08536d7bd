"""Suggestions and search by meaning, and no filler."""

import io
import json

import pytest

from eed_assist import Assistant
from eed_assist.cli.protocol import serve
from eed_assist.store.rules import Rule
from tests.suggest.support import rule, told
from tests.support import store, texts, turns

COURIER, REPAID = "I will chase the courier for you.", "The money goes back to your card."
HISTORY = [*told("parcel late", COURIER), *told("refund", REPAID), *told("hello", "Hi there.")]


@pytest.fixture
def assistant(home, encoder):
    store(home, *HISTORY)
    with Assistant(home) as opened:
        yield opened


def test_a_question_in_other_words_finds_its_answer_and_its_exemplar(assistant):
    answer = assistant.suggest(turns("shipment overdue"))
    assert texts(answer)[0] == answer.exemplars[0].reply == COURIER
    assert answer.exemplars[0].weight > 0.5
    assert texts(assistant.suggest(turns("reimbursement")))[0] == REPAID


def test_the_answer_is_still_found_after_a_holding_reply(assistant):
    assert texts(assistant.suggest(turns("shipment overdue", "One moment.")))[0] == COURIER


def test_saved_replies_and_search_go_by_meaning(home, assistant):
    saved = "Pick a new one in the settings."
    rule(home, Rule("saved", saved, title="Password"))
    assistant.reload()
    assert texts(assistant.suggest(turns("passcode")))[0] == saved
    assert assistant.search("passcode")[0].text == saved
    assert assistant.search("delayed package")[0].text == COURIER


def test_a_requests_subject_counts(assistant):
    request = {"subject": "Reimbursement", "turns": [{"role": "customer", "text": "?"}]}
    serve(assistant, io.BytesIO(json.dumps(request).encode()), out := io.BytesIO(), None)
    assert json.loads(out.getvalue())["suggestions"][0]["text"] == REPAID


FILLER = ("Sure.", "No problem, anything else?", "Great, have a nice day!")
SORRY = "I am very sorry to hear that."


@pytest.mark.parametrize(
    "message",
    [
        "Can you close the account, my sister passed away on Tuesday",
        "Can you people do anything right? I am livid about the account",
        "Can you close the account, or must my barrister take you to court",
    ],
)
def test_a_grave_message_gets_no_filler(home, real_encoder, message):
    ordinary = "Can you close the account"
    store(home, *(talk for reply in (*FILLER, SORRY) for talk in told(ordinary, reply)))
    with Assistant(home) as assistant:
        assert set(texts(assistant.suggest(turns(ordinary)))) & set(FILLER)
        assert texts(assistant.suggest(turns(message))) == [SORRY]


@pytest.mark.parametrize(
    "parting", ["Thanks will do, goodbye.", "No, that's it.", "Right then. That's all, cheers!"]
)
def test_a_customer_who_only_takes_leave_gets_the_usual_closing(home, real_encoder, parting):
    asked, closing = "Is there anything else I can help with?", "Thank you, have a great day!"
    store(home, *((f"Where is parcel {n}?", asked, "Nope", closing) for n in range(6)))
    with Assistant(home) as assistant:
        assert closing in texts(assistant.suggest(turns("Where is my parcel?", asked, parting)))


def test_a_greeting_before_an_apology_is_no_filler(home, real_encoder):
    reply = "Hi there, we're sorry about this. Please DM us your booking number and we'll look."
    store(home, *told("My flight is delayed", reply))
    with Assistant(home) as assistant:
        angry = "You are the worst airline ever, I have been stuck here all night"
        assert texts(assistant.suggest(turns(angry))) == [reply]


ANYTHING_ELSE = "Is there anything else I can help with?"
GOODBYE = "Lovely, have a great day and ride safely!"
STABLE = {
    "Are you open at the weekend?": "We ride from nine to four on Saturdays and Sundays.",
    "Do you sell gift vouchers?": "Vouchers are sold at the office, and last for a year.",
    "My saddle order still has not arrived": "Saddles take three weeks, as each is made to order.",
    "Can I change the size of my boots?": "Unworn boots can be swapped for another size.",
}


@pytest.fixture
def stable(home, real_encoder):
    greeting = "Hi", "Hello, how can I help?"
    talks = (
        (f"{greeting[0]} {n}", greeting[1], asked, answer, "thanks", ANYTHING_ELSE, "no", GOODBYE)
        for asked, answer in STABLE.items()
        for n in range(6)
    )
    store(home, *talks)
    with Assistant(home) as assistant:
        yield lambda *said: texts(assistant.suggest(turns(*greeting, *said)))


def test_a_short_question_is_answered_and_not_taken_for_a_remark(stable):
    weekend, vouchers = list(STABLE.values())[:2]
    over = "Are you open at the weekend?", weekend, "thanks", ANYTHING_ELSE
    assert stable("are you open saturdays")[0] == weekend
    assert stable(*over, "vouchers?")[0] == stable(*over, "gift card")[0] == vouchers
    assert stable(*over, "no")[0] == GOODBYE


@pytest.mark.parametrize(
    "message",
    ["no thanks, I'll see you in small claims", "No that's all, you've been utterly useless"],
)
def test_a_courtesy_does_not_hide_anger(stable, message):
    asked, answer = next(iter(STABLE.items()))
    assert GOODBYE not in stable(asked, answer, "thanks", ANYTHING_ELSE, message)


def test_each_subject_of_a_message_gets_its_answer(stable):
    offered = " ".join(
        stable("my order isnt here after two weeks. also can I get a bigger size?")[:2]
    )
    assert all(answer in offered for answer in list(STABLE.values())[2:])


@pytest.mark.parametrize("lines", [20, 60, 1500])
def test_a_question_after_a_pasted_log_is_answered(stable, lines):
    log = "".join(
        f"10:{n % 60:02} ERROR worker {n} timed out while it waited\n" for n in range(lines)
    )
    assert "Vouchers are sold" in stable(f"{log}Do you sell gift vouchers?")[0]
