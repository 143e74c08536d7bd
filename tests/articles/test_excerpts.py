"""A reply made of a passage can be understood without the rest of its article."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eed_assist.article import Article, Passage, Section
from eed_assist.language.references import joined_where_needed
from eed_assist.retrieval.articles.index import offered_parts
from eed_assist.retrieval.articles.passages import passages
from eed_assist.retrieval.lexical import char_ngrams
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.sources.excerpts import reply_from
from tests.articles.support import add
from tests.support import turns

BOOSTER = (
    "Your cat must have had its flu booster within the last year, and two weeks before the stay."
)
PENS = "Every pen is heated, has a window onto the garden, and is cleaned twice a day by our staff."


def reply(text, heading="", question="Hello"):
    idf = np.ones_like(char_ngrams.inverse_frequencies([text]))
    return reply_from(idf, Passage("id", "Boarding", text, heading=heading), question)


@pytest.mark.parametrize(
    ("heading", "text", "sent"),
    [
        ("Returns > Sale items", "You have 7 days.", "Sale items: You have 7 days."),
        ("Sale items", "Items on sale are final.", "Items on sale are final."),
        ("Errors > abort-job", "Aborts the job.", "abort-job: Aborts the job."),
        ("2.1. Stairs", "- Each step: $4", "Stairs:\n- Each step: $4"),
        ("Overview", "This takes a week.", "Boarding: This takes a week."),
        ("Overview", "We take cats.", "We take cats."),
        ("", "It is best to book early.", "It is best to book early."),
        ("", "Book early (see below), as explained above.", "Book early."),
        ("", "We take cats. Dogs are covered in the next section.", "We take cats."),
        ("", "See the Fees section. We take cats. See also Pen sizes.", "We take cats."),
        ("", "Do not feed it. Instead, see the next section.", "Do not feed it."),
        ("", "Book early (see note below). If not, see below for more. Call.", "Book early. Call."),
        ("", "Fit the seal as shown below. Close it (see Figure 2).", "Fit the seal. Close it."),
        ("", "We bill you. See the Invoices section of your account.", None),
        ("", "We bill you. See Fees (https://cats.example/fees) for details.", None),
        ("", "We bill you. See below for the $4 fee.", None),
        (
            "Cats?",
            f"Absolutely! {BOOSTER} {PENS}" * 2,
            "Cats? " + f"Absolutely! {BOOSTER} {PENS}" * 2,
        ),
        ("Can I visit?", f"Go ahead. {PENS * 2} Bye.", f"Can I visit? Go ahead. {PENS * 2} Bye."),
        ("", "We take cats. Fees from $4 are listed below.", None),
        ("", "Yes, we do. Credit goes on the following invoice.", None),
    ],
)
def test_a_reply_gets_the_heading_that_it_needs_and_loses_dead_pointers(heading, text, sent):
    assert reply(text, heading).removeprefix("Boarding: " * (not sent)) == (sent or text)


@pytest.mark.parametrize(
    ("second", "joined"),
    [
        (f"If it has not, we say no. {PENS}", True),
        (f"However, kittens need none. {PENS}", True),
        (f"{PENS} Bring proof of the jabs named above.", True),
        (f"  {PENS}\n\nWait for it.", True),
        (f"If you would rather avoid that, call us. {PENS}", True),
        (f"You can get these jabs from us. {PENS}", True),
        (f"You can also bring a blanket. {PENS}", True),
        (f"Repeat step 2 for each cat. {PENS}", True),
        (f"Stays above $50 need a deposit. {PENS}", False),
        (f"We take cats aged one and above. {PENS}", False),
    ],
)
def test_a_paragraph_that_needs_the_one_before_is_not_offered_alone(second, joined):
    text = f"{BOOSTER}\n\n{second}\n\n{PENS}"
    parts = offered_parts(Passage("id", "Boarding", text))[1:]
    assert parts == ([f"{BOOSTER}\n\n{second}", PENS] if joined else [BOOSTER, second, PENS])


def test_the_paragraph_after_a_command_stays_with_it():
    steps = f"Run:\n\n  cats book\n\nAnswer the questions. {PENS}"
    assert offered_parts(Passage("id", "Booking", f"{steps}\n\n{BOOSTER}"))[1:] == [steps, BOOSTER]


def test_a_term_stays_with_its_meaning():
    entries = [f"Twin pen\n\n{PENS}", f"Booster\n\n{BOOSTER}"]
    assert offered_parts(Passage("id", "Glossary", "\n\n".join(entries)))[1:] == entries


def test_the_short_end_of_a_section_is_no_passage_of_its_own():
    text = f"{' '.join([PENS] * 10)}\n\n{BOOSTER}"
    assert [one.text for one in passages(Article("id", "Pens", (Section("", text),)))] == [text]


def test_a_question_that_names_a_section_gets_all_of_it(home, tmp_path):
    text = "\n\n".join([BOOSTER, *[PENS] * 4, f"We never cancel a booked stay ourselves. {PENS}"])
    add(home, tmp_path, {"Cancel a booked stay": text})
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns("How do I cancel a booked stay?"))
    assert [one.text for one in answer.suggestions] == [text]
    assert len(reply(text, "Cancel a booked stay", "Is a flu booster needed?")) < len(text)


def test_an_excerpt_starts_where_the_thought_does():
    thought = f"{BOOSTER}\n\nOtherwise the deposit is forfeited."
    assert reply(f"{PENS * 6}\n\n{thought}", question="Is my deposit forfeited?") == thought


def test_a_long_section_is_not_cut_before_a_paragraph_that_carries_on():
    long = " ".join([PENS] * 7)
    article = Article("id", "Pens", (Section("", f"{long}\n\nHowever, no. {long}\n\n{long}"),))
    assert [one.text[:5] for one in passages(article)] == ["Every", "Every"]


def test_subsections_that_are_announced_with_a_full_stop_come_along():
    sections = Section("Pens", "We have the following pens."), Section("Pens > Twin", "For two.")
    first = passages(Article("id", "Boarding", sections))[0]
    assert first.text == "We have the following pens.\n\n- Twin: For two."


@given(st.lists(st.sampled_from(["This. ", "Cats. ", "See below.\n", "\n", "- a\n", "Fees:", ""])))
def test_joining_pieces_loses_no_text(pieces):
    assert "".join(joined_where_needed(pieces)) == "".join(pieces)


def test_a_figure_that_a_newer_article_has_changed_is_not_completed(home, tmp_path):
    old = {"Gifts": "Gift wrap for any order costs $3."}
    add(home, tmp_path, old)
    add(home, tmp_path, old | {"Prices": "Gift wrap for any order now costs $4."})
    with Assistant(home) as assistant:
        chat = turns("How much is gift wrap?")
        assert "$3" not in assistant.complete(chat, "Gift wrap for any order costs")
        assert assistant.complete(chat, "Gift wrap for any ord") == "er now costs $4."
