"""Completions follow the chat, the rules, new chats and the source that was asked for."""

import io
import json

import pytest

from eed_assist import Assistant
from eed_assist.cli.protocol import serve
from eed_assist.store.rules import Rule
from tests.suggest.support import rule, told
from tests.support import store

LATE, REFUND = "my parcel is late", "where is my refund"
COURIER, BANK = "I will ask the courier about it today.", "I will ask the bank to speed it up."
SAVED = "I will gladly waive the postage."


@pytest.fixture
def assistant(home):
    store(home, *told(LATE, COURIER, 12), *told(REFUND, BANK, 12))
    with Assistant(home) as opened:
        yield opened


def served(assistant, draft, message=LATE, source=None):
    request = {"turns": [{"role": "customer", "text": message}], "draft": draft}
    serve(assistant, io.BytesIO(json.dumps(request).encode()), out := io.BytesIO(), source)
    return json.loads(out.getvalue())["completion"]


def test_the_chat_decides_between_two_ways_on(assistant):
    assert served(assistant, "I will ask the ", LATE) == "courier about it today."
    assert served(assistant, "I will ask the ", REFUND) == "bank to speed it up."


def test_a_word_of_the_chat_is_completed_though_no_reply_has_it(assistant):
    assert served(assistant, "Your trampo", "my trampoline is late").startswith("line")


def test_a_reply_that_was_just_blocked_is_no_longer_completed(home, assistant):
    assert "courier" in served(assistant, "I will ask the ")
    rule(home, Rule("block", COURIER))
    assert "courier" not in served(assistant, "I will ask the ")


def test_chats_that_were_just_imported_are_completed(home, assistant):
    assert not served(assistant, "Try resetting the rou", "the internet is down")
    store(home, *told("the internet is down", "Try resetting the router first."), source="more")
    assert served(assistant, "Try resetting the rou", "the internet is down").startswith("ter")


def test_a_source_is_drawn_on_alone(home, assistant):
    rule(home, Rule("saved", SAVED))
    assert served(assistant, "I will gl", source="saved").startswith("adly")
    assert served(assistant, "I will gl", source="history") == ""
    assert served(assistant, "I will ask the cou", source="history").startswith("rier")
    assert served(assistant, "I will ask the cou", source="saved") == ""
