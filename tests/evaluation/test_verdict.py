import pytest
from msgspec.structs import fields

from eed_assist.evaluation.results import (
    BM25,
    DENSE,
    HISTORY,
    SHIPPED,
    Evaluation,
    Figure,
    Gain,
    Leak,
    SystemRow,
)
from eed_assist.evaluation.verdict import advice, reasons, verdict

AHEAD, BEHIND = Figure(0.04, 0.01, 0.07), Figure(-0.04, -0.07, -0.01)
GOOD = Figure(0.5, 0.4, 0.6)


def findings(facts=GOOD, lead=AHEAD, chats=100, **changes):
    figures = {"facts@1": facts, "unmarked@1": Figure(facts.value / 5)}
    values = {field.name: 0 for field in fields(Evaluation) if field.required} | {
        "rows": [SystemRow(BM25, {"facts@1": Figure(0.1)}), SystemRow(SHIPPED, figures)],
        "gains": [Gain(BM25, lead, lead), Gain(HISTORY, lead, lead)],
        **dict.fromkeys(("chats", "replies", "answers", "answer_chats"), chats),
    }
    return Evaluation(**values | changes)


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (findings(), "is worth using: its first suggestion had the right facts for 50%"),
        (findings(Figure(0.3, 0.1, 0.5)), "may be worth using"),
        (findings(Figure(0.05, 0.01, 0.1)), "answers too few questions"),
        (findings(Figure(0)), "answers too few questions"),
        (findings(Figure(1), chats=6), "too little to judge by: 6 tested chats"),
    ],
)
def test_the_verdict_rests_on_the_interval_and_the_size_of_the_sample(found, words):
    assert words in verdict(found)


@pytest.mark.parametrize(
    ("lead", "search", "model"),
    [
        (AHEAD, "which is worse", "helps"),
        (BEHIND, "which is better", "harms"),
        (Figure(0.04, -0.01, 0.09), "not clearly different", "makes no clear difference"),
    ],
)
def test_only_a_clear_difference_is_called_one(lead, search, model):
    found = findings(lead=lead, model="week-9")
    assert search in " ".join(reasons(found)) and f"The trained model {model}." in reasons(found)
    assert any("models off" in step for step in advice(found)) == (lead == BEHIND)


def test_a_small_sample_is_counted_and_compared_with_nothing():
    found = findings(lead=BEHIND, chats=6, model="week-9")
    assert list(reasons(found)) == [
        "The first suggestion was right for 3 of the 6 tested replies with an answer."
    ]
    assert next(advice(found)).startswith("Import more chats")


def test_a_leak_comes_first_and_marked_answers_lead_to_the_review():
    found = findings(leaks=[Leak("Petra", "Thanks, Petra!")], encoder=True, articles=True)
    assert "right ones, 40 had marked words" in " ".join(reasons(found))
    first, second, _ = advice(found)
    assert "rules add hide" in first and "eed-assist review" in second


def test_the_comparison_is_with_the_better_plain_search():
    found = findings()
    found.rows.append(SystemRow(DENSE, {"facts@1": GOOD}))
    found.gains.append(Gain(DENSE, Figure(0), Figure(0)))
    assert "gets 50%, which is not clearly different" in " ".join(reasons(found))
