import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.store.rules import APPROVED_ONLY, Rule
from eed_assist.suggest.rules.matching import Phrases
from eed_assist.suggest.rules.rulebook import Rulebook

LONG = "You may return any kettle within 30 days of buying it."
TWIN = "you may return any kettle within 30 days of buying it!"
OTHER = "Could you send me a photo?"


def packed(*parts):
    return Rule(*parts, origin="pack")


@pytest.mark.parametrize(
    ("phrase", "text", "held"),
    [
        ("30-day returns", "Our 30 DAY\nreturns", True),
        ("30 day", "a 30day trial", True),
        ("30day", "a 30–day trial", True),
        ("30-day", "a 130-day trial", False),
        ("5 days", "in 1.5 days", False),
        ("$5", "only $5.99", False),
        ("$5", "only $5.", True),
        ("can't", "We can’t", True),
        ("a round", "look around", False),
        ("free", "feel freed", False),
        ("email", "sent to {email}", False),
        ("退货", "我们支持七天退货的", True),
        ("VIP", "您是VIP会员", True),
        ("İade", "İADE edin", True),
        ("a.*(", "about (", False),
        (" - ", "a - b", False),
    ],
)
def test_phrases_are_whole_words_however_spelt(phrase, text, held):
    assert Phrases([phrase, "zebra"]).within(text) == [phrase] * held


WORDS = st.lists(st.text("abc", min_size=1, max_size=2), min_size=1, max_size=3).map(" ".join)


@given(st.lists(WORDS, min_size=1, max_size=12), st.lists(WORDS, max_size=6).map(" ".join))
def test_the_tree_finds_what_trying_each_phrase_would(phrases, text):
    each = "|".join(sorted(phrases, key=len, reverse=True))
    assert Phrases(phrases).within(text) == re.findall(rf"\b(?:{each})\b", text)


def test_a_block_reaches_twins_but_not_other_numbers_or_the_opposite():
    book = Rulebook([Rule("block", LONG)])
    assert book.for_display(TWIN) is None
    for text in LONG.replace("30", "14"), LONG.replace("may", "may not"), OTHER:
        assert book.for_display(text) == text


def test_an_agents_block_holds_against_the_leads_approval():
    for blocked in LONG, TWIN:
        rules = [packed("approve", LONG), packed("saved", LONG), Rule("block", blocked)]
        for book in Rulebook(rules), Rulebook([*rules, packed("mode", APPROVED_ONLY)]):
            assert (book.for_sending(LONG), book.saved, book.approved()) == (None, {}, [])


def test_an_agent_can_block_what_the_lead_reworded():
    assert Rulebook([packed("reword", LONG, OTHER), Rule("block", OTHER)]).for_display(TWIN) is None


def test_a_corrected_reply_outlives_ones_own_block_but_not_the_leads():
    assert Rulebook([Rule("block", TWIN), Rule("saved", LONG)]).saved == {LONG: ""}
    assert Rulebook([packed("block", TWIN), Rule("saved", LONG)]).saved == {}
    assert Rulebook([Rule("block", LONG), Rule("saved", LONG)]).saved == {}


def test_rewordings_follow_each_other_and_a_circle_ends():
    rules = [Rule("reword", LONG, OTHER), Rule("reword", OTHER, "A photo, please.")]
    assert Rulebook(rules).for_display(TWIN) == "A photo, please."
    assert Rulebook([rules[0], Rule("reword", OTHER, LONG)]).for_display(LONG) == LONG


def test_reworded_phrases_keep_their_capital_and_follow_each_other():
    book = Rulebook(
        [
            Rule("reword_phrase", "returns", "free returns"),
            Rule("reword_phrase", "30 days", "14 days"),
            Rule("reword_phrase", "14 days", r"7 \1 days"),
        ]
    )
    once = book.for_display("Returns take 30 days, and free returns 14 days.")
    assert once == r"Free returns take 7 \1 days, and free returns 7 \1 days."
    assert book.for_display(once) == once


def test_phrase_rules_reach_saved_replies_titles_and_any_message():
    rules = [Rule("saved", LONG), Rule("saved", OTHER, title="After 30 days")]
    book = Rulebook([*rules, Rule("block_phrase", "30 days")])
    assert book.saved == {OTHER: "After […]"}
    assert book.redact("Is it 30 days?") == "Is it […]?"


def test_a_blocked_reply_is_gone_where_it_is_anothers_context():
    book = Rulebook([Rule("block", LONG), Rule("block", "Thank you!")])
    assert (book.redact(TWIN), book.redact("Thank you!")) == ("[…]", "Thank you!")


def test_approved_only_offers_the_leads_wording_alone():
    book = Rulebook(
        [
            packed("mode", APPROVED_ONLY),
            packed("approve", LONG),
            packed("reword_phrase", "kettle", "teapot"),
            Rule("approve", OTHER),
            Rule("saved", "My own words"),
            Rule("reword_phrase", "may", "must"),
        ]
    )
    assert book.approved() == [book.for_sending(TWIN)] == [LONG.replace("kettle", "teapot")]
    assert (book.for_sending(OTHER), book.for_display(OTHER), book.saved) == (None, OTHER, {})
    assert book.for_sending(LONG.replace("may", "cannot")) is None


def test_of_two_saved_replies_that_differ_only_in_a_figure_the_later_stands():
    texts = ["Free for 30 days.", "Free for 14 days.", "Print the label."]
    rules = Rulebook([Rule("saved", text, title="Returns") for text in texts])
    assert list(rules.saved) == texts[1:]
