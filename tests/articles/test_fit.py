"""A passage that is near a message is not always a reply to it."""

import pytest

from eed_assist.article import Passage
from eed_assist.suggest.assistant import Assistant
from eed_assist.suggest.sources.short_answers import with_question
from tests.articles.support import CENTRE, RETURNS, add
from tests.support import store, texts, turns
from tests.team.support import command

HIRE = (
    "<table><tr><th>Boat<th>Price<th>Deposit<tr><td>Canoe<td>$30<td>$50"
    "<tr><td>Kayak<td>$25<td>$40</table>"
)
SERVICE = "## Price\n\nA stove service costs $35.\n\n## How often\n\nService your stove every year."
FAQ = {
    "Do you accept vouchers?": "No.",
    "Do you repair hammocks?": "Yes, for $16.",
    "When do you open?": "On Friday, and on all other weekdays, from nine until five.",
    "Boat hire": HIRE,
    "Stove service": SERVICE,
}
CANCEL = "You can cancel a booking for free up to 48 hours before it starts."
GOODBYE = "You are welcome, have a nice day!"


@pytest.fixture(params=["words", "encoder", "real_encoder"])
def assistant(request, home, tmp_path):
    if request.param != "words":
        request.getfixturevalue(request.param)
    add(home, tmp_path, CENTRE | FAQ)
    with Assistant(home) as assistant:
        yield assistant


def test_a_bare_answer_goes_only_to_its_own_question_and_names_it(assistant):
    for other in "Do you accept cash?", "Do you repair boots?", "Do you accept credit cards?":
        found = assistant.suggest(turns(other)).suggestions
        assert not any(one.title.startswith("Do you") or one.cue == "likely" for one in found)
    first = assistant.suggest(turns("Could you repair my hammock?")).suggestions[0]
    assert first.text == "Do you repair hammocks? Yes, for $16."


@pytest.mark.parametrize(
    ("title", "text", "sent"),
    [
        ("Can I bring a dog?", "On a lead.", "Can I bring a dog? On a lead."),
        ("What does a permit cost?", "$12.", "What does a permit cost? $12."),
        ("Gift wrap", "Not at present.", "Gift wrap: Not at present."),
        ("Can I bring a dog?", "Yes, dogs are welcome.", "Yes, dogs are welcome."),
        ("Where is the shop?", "At 4 Mill Lane, Leeds.", "At 4 Mill Lane, Leeds."),
    ],
)
def test_only_an_answer_that_cannot_stand_alone_carries_its_question(title, text, sent):
    assert with_question(Passage("id", title, text)) == sent


def test_thanks_that_name_the_subject_bring_no_article(assistant):
    assert not assistant.suggest(turns("Thanks for servicing the old stove today, bye!")).articles
    asks = "Thanks for writing, but I want to return this unused item"
    assert texts(assistant.suggest(turns(asks)))[0] == RETURNS


def test_it_means_what_was_asked_for_earlier(assistant):
    chat = turns("I want to hire a kayak", "Sure, when?", "Friday. How much is it?")
    assert texts(assistant.suggest(chat))[0] == "Kayak – Price: $25, Deposit: $40"


def test_words_alone_know_that_how_much_asks_for_a_price(home, tmp_path):
    add(home, tmp_path, CENTRE | FAQ)
    with Assistant(home) as assistant:
        assert "$35" in texts(assistant.suggest(turns("How much is a stove service?")))[0]


@pytest.fixture
def small_history(home, real_encoder, tmp_path):
    talks = {
        "I need to cancel my booking": CANCEL,
        "Can I return an unused item?": RETURNS,
        "How much is a stove service?": "A stove service costs the same for every make of stove.",
    }
    store(
        home,
        *(
            (q + " Please." * n, a, "Thanks, bye", GOODBYE)
            for q, a in talks.items()
            for n in range(6)
        ),
    )
    add(home, tmp_path, CENTRE | FAQ)
    with Assistant(home) as assistant:
        yield assistant


@pytest.mark.parametrize(
    "message",
    [
        "My father died last week. What do I do with his stove?",
        "My son was badly burned by your stove and is in hospital",
        "I am suing you over the boat. Expect a letter from my solicitor.",
        "THIS IS A DISGRACE. You ruined my tent and I want my money back",
    ],
)
def test_a_grave_message_gets_no_unmarked_terms_or_prices(small_history, message):
    assert all(one.check for one in small_history.suggest(turns(message)).suggestions)


def test_a_small_history_adds_no_filler(small_history):
    assert set(texts(small_history.suggest(turns("hello")))) <= {GOODBYE}
    found = small_history.suggest(turns("How long does delivery take?")).suggestions
    assert [one.source for one in found] == ["article"]
    chat = turns("Does the tent have a warranty?", "May I have your name?", "Ann Lee")
    assert small_history.suggest(chat).suggestions[0].source == "article"


def test_an_article_goes_before_a_guess(home, tmp_path):
    store(home, *((f"How big is the {n} shop?", "It has three floors.") for n in "abcdef"))
    add(home, tmp_path)
    with Assistant(home) as assistant:
        found = assistant.suggest(turns("zebra quokka narwhal ocelot lemur seams warranty"))
    assert found.suggestions[0].source == "article"


def test_the_command_says_what_is_missing(home, tmp_path):
    add(home, tmp_path, CENTRE)
    add(home, tmp_path, {"Goodwill": "Agents may grant a discount."}, internal=True)
    said = " ".join(map(str, command(home, "suggest", "Can agents grant a discount?")))
    assert "Without a sentence encoder" in said and "Nothing answers" in said
    assert "Goodwill  (internal)" in said and "Agents may grant" not in said
    assert "courtesies" in " ".join(map(str, command(home, "suggest", "thanks, bye")))


def test_the_command_names_the_encoder_for_other_languages(home, tmp_path, real_encoder):
    add(home, tmp_path, CENTRE)
    said = command(home, "suggest", "Wie viel kostet eine Klavierstimmung bei Ihnen?")
    assert "multilingual" in " ".join(map(str, said))
