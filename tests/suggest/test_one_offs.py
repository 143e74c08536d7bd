"""Answers that few customers were given: offered on request, marked, and without their case."""

from contextlib import closing

import pytest

from eed_assist import Assistant, Chat, Turn
from eed_assist.ingest import ingest
from eed_assist.settings import Settings
from eed_assist.store.rules import APPROVED_ONLY, NO_ONE_OFFS, Rule
from tests.suggest.support import rule, told
from tests.support import store, texts, turns

ASKED = "Do you restring harps, and what does restringing cost?"
ANSWER = "Restringing a harp costs £140 with gut strings, and takes about ten days."
OTHERS = told("When are you open?", "We are open every weekday from nine to five.")


def offered(home, reply=ANSWER, asked=ASKED, **options):
    store(home, (asked, reply), *OTHERS)
    with Assistant(home) as assistant:
        return assistant.suggest(turns("What does restringing a harp cost?"), **options)


def test_it_is_offered_whole_with_its_unshared_stretches_marked(home):
    first = offered(home, one_offs=True).suggestions[0]
    marked = " ".join(first.text[start:end] for start, end in first.unshared)
    assert first.text == ANSWER and first.check
    assert "140" in marked and "gut" in marked and "harp" not in marked


def test_a_script_that_does_not_ask_for_it_gets_none_and_no_holes(home):
    assert not any("140" in text or "{" in text for text in texts(offered(home)))


def test_completion_holds_none(home):
    offered(home)
    with Assistant(home) as assistant:
        assistant.suggest(turns(ASKED), one_offs=True)
        assert "140" not in assistant.complete(turns(ASKED), "Restringing a harp costs ")


@pytest.mark.parametrize("off", ["setting", NO_ONE_OFFS, APPROVED_ONLY])
def test_they_can_be_turned_off(home, off):
    if off == "setting":
        home.save_settings(Settings(one_offs=False))
    else:
        rule(home, Rule("mode", off))
    assert "140" not in " ".join(texts(offered(home, one_offs=True)))


@pytest.mark.parametrize(
    "own_case",
    [
        "I hope the concert in Llandudno goes well.",
        "Just this once I have waived the collection fee for you.",
        "Your order HP-448201 was posted this morning.",
    ],
)
def test_what_belongs_to_the_other_customers_case_is_left_out(home, own_case):
    asked = f"I have a concert in Llandudno, and order HP-448201 is late. {ASKED}"
    answer = offered(home, f"{ANSWER} {own_case}", asked, one_offs=True)
    assert texts(answer)[0] == ANSWER


def test_what_was_just_sent_is_offered_and_a_confirmation_raises_it_but_leaves_its_marks(home):
    store(home, *OTHERS)
    seen = []
    with closing(Assistant(home)) as assistant:
        for number, outcome in enumerate(["typed", "accepted"]):
            sent = Turn("agent", ANSWER, outcome=outcome)
            ingest(home, [Chat(f"live-{number}", (Turn("customer", ASKED + "?" * number), sent))])
            assistant.reload()
            seen += assistant.suggest(turns("harp restringing?"), one_offs=True).suggestions[:1]
    assert [(one.text, one.confirmed) for one in seen] == [(ANSWER, 0), (ANSWER, 1)]
    assert seen[1].confidence > seen[0].confidence and seen[1].unshared


def test_a_reply_that_was_sent_keeps_its_price_when_it_is_saved(home):
    reply = "We run a pet taxi within 15 miles of the kennels for £12 each way."
    with Assistant(home) as assistant:
        assert assistant.template(turns("Can you fetch him?", reply), reply) == reply


@pytest.mark.parametrize(("country", "source"), [("Australia", "saved"), ("Canada", "history")])
def test_a_saved_reply_stands_in_for_a_one_off_on_the_same_subject(
    home, real_encoder, country, source
):
    past = "Sorry, we do not ship lamps to Australia, because the carriers refuse their batteries."
    saved = f"We cannot ship lamps to {country}, as the carriers refuse lamp batteries."
    store(home, ("Do you ship lamps to Australia?", past), *OTHERS)
    rule(home, Rule("saved", saved))
    with Assistant(home) as assistant:
        found = assistant.suggest(turns("do you ship lamps to australia?"), one_offs=True)
    assert found.suggestions[0].source == source


@pytest.mark.parametrize("one_offs", [True, False])
def test_a_shared_figure_lets_a_saved_reply_stand_in(home, real_encoder, one_offs):
    past = "Designers and landscapers get 15% off with a trade account. Send proof of business."
    saved = "A trade account takes 15% off list prices. We just need proof that you're trading."
    store(home, ("Do you give a trade discount? I'm a garden designer.", past), *OTHERS)
    rule(home, Rule("saved", saved))
    with Assistant(home) as assistant:
        asked = turns("Do you give a trade discount to landscapers?")
        found = assistant.suggest(asked, one_offs=one_offs)
    assert found.familiar and (found.suggestions[0].text, found.suggestions[0].check) == (
        saved,
        None,
    )
