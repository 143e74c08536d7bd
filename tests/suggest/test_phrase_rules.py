from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.language.quantities import quantities
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules, all_rules, remove_rule
from eed_assist.suggest.rules.phrase_rules import PhraseRules


def reworded(text, *rules):
    return PhraseRules([Rule("reword_phrase", *rule) for rule in rules]).rephrased(text)


@pytest.mark.parametrize(
    ("old", "new", "text", "result"),
    [
        ("30 days", "14 days", "a 30-day trial, 30 Days", "a 14-day trial, 14 days"),
        (
            "30 days",
            "14 days",
            "Thirty days, a thirty-day wait",
            "Fourteen days, a fourteen-day wait",
        ),
        ("thirty days", "two weeks", "30 days, a 30-day trial", "2 weeks, a 2-week trial"),
        ("30-day returns", "14-day returns", "thirty-day returns", "fourteen-day returns"),
        ("30 days", "a month", "within thirty days", "within a month"),
        ("1 day", "2 days", "in one day", "in two days"),
        ("3 working days", "5 working days", "three business days", "five business days"),
        ("$49", "$59", "$49.00, USD 49 or 49 dollars.", "$59.00, USD 59 or 59 dollars."),
        ("$49.00", "$54.50", "$49 or forty-nine dollars", "$54.50 or 54.50 dollars"),
        ("€1,200", "€900", "1.200,00 € or 1200 EUR", "900,00 € or 900 EUR"),
        ("10%", "15%", "ten percent, 10 %", "fifteen percent, 15 %"),
        ("30 Tage", "14 Tage", "in dreißig Tagen", "in vierzehn Tagen"),
        ("30 días", "14 días", "treinta días", "catorce días"),
    ],
)
def test_a_rule_covers_other_spellings_in_their_own_manner(old, new, text, result):
    assert reworded(text, (old, new)) == result


@pytest.mark.parametrize(
    ("old", "text"),
    [
        ("5 days", "twenty-five days, forty five days, 25 days, 1.5 days, 5 weeks"),
        ("30 days", "130 days, one hundred and thirty days, 30 working days"),
        ("$49", "$49.99, $490, £49, 49 items, $49,000"),
    ],
)
def test_other_figures_stay(old, text):
    assert reworded(text, (old, "never")) == text


def test_a_rule_on_a_subject_leaves_other_subjects_alone():
    rule = "30 days", "14 days", "returns, refund"
    for text, changed in [
        ("It can be returned within 30 days.", 1),
        ("Refunds are easy. You have 30 days.", 1),
        ("The warranty lasts 30 days.", 0),
        ("Return it in 30 days. The warranty lasts 30 days.", 1),
    ]:
        assert reworded(text, rule) == text.replace("30", "14", changed)
    both = "Return it in 30 days. The warranty lasts 30 days."
    assert reworded(both, rule, ("30 days", "60 days")) == both.replace("30", "14", 1).replace(
        "30", "60"
    )


def test_blocks_and_checks_cover_spellings_and_subjects_too():
    rules = PhraseRules([Rule("block_phrase", "$5", title="delivery"), Rule("check", "30 days")])
    assert (
        rules.redacted("Delivery is five dollars. Wrapping is $5.")
        == "Delivery is […]. Wrapping is $5."
    )
    assert [found.words for found in rules.found("a 30-day wait", "check")] == ["30-day"]
    assert not rules.found("Wrapping is $5.", "block_phrase")


def test_one_phrase_has_a_rule_for_each_subject(home):
    rules = [Rule("reword_phrase", "30 days", f"{n} days", f"topic{n}") for n in (7, 60)]
    with closing(connect(home)) as db:
        add_rules(db, rules + rules)
        assert all_rules(db) == rules
        remove_rule(db, rules[0])
        assert all_rules(db) == rules[1:]


PIECES = [
    "1",
    "000",
    ".",
    ",",
    "-",
    " ",
    "$",
    "€",
    "%",
    "days",
    "ten",
    " to ",
    "天",
    "٣",
    "İ",
    "ſ",
    "{",
]


@given(*[st.lists(st.sampled_from(PIECES), min_size=1).map("".join)] * 3)
def test_any_phrase_makes_a_rule(old, new, text):
    assert all(text[one.start : one.end].strip() for one in quantities(text))
    assert reworded("Hello there", (old, new)) == "Hello there"
    assert reworded(text, (old, new)) is not None
