import json

import pytest

from eed_assist.chat import Turn
from eed_assist.packs.screening import is_shape
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.store.rules import Rule
from eed_assist.suggest.assistant import Assistant
from tests.team.support import ASK_LEAK, ASK_RETURNS, PHOTO, RETURNS, ask, command, rows, rule

# A model may write only numbers that it has read.
QUESTION = ask(f"{ASK_RETURNS} I heard of a 30-day rule.")


def offered(assistant, turns):
    """Each way in which the assistant can put words before an agent."""
    answer = assistant.suggest(turns)
    drafts = [RETURNS[:length] for length in range(len(RETURNS))]
    ways = {
        "suggestions": [one.text for one in answer.suggestions],
        "model": [one.text for one in assistant.suggest(turns, source="model").suggestions],
        "narrowed": [one.text for one in assistant.suggest(turns, draft="We offer").suggestions],
        "exemplars": [f"{one.context} {one.reply}" for one in answer.exemplars],
        "chats": [t.text for one in answer.exemplars for t in assistant.past_chat(one.key).turns],
        "search": [one.text for one in assistant.search("returns") + assistant.search("")],
        "completions": [
            draft + rest
            for draft in drafts
            if "30-day" not in draft and (rest := assistant.complete(turns, draft))
        ],
    }
    return {way for way, texts in ways.items() if "30-day" in " ".join(texts)}, ways


@pytest.mark.parametrize(
    "ruling",
    [
        ("block-phrase", "30 Day"),
        ("reword-phrase", "30 day", "14-day"),
        ("block", RETURNS + "!"),
        ("reword", RETURNS + "!", "We offer 14-day returns on every kettle"),
    ],
    ids=lambda ruling: ruling[0],
)
def test_old_words_are_gone_at_once_though_the_model_learned_them(lead, ruling):
    with Assistant(lead) as assistant:
        leaks, ways = offered(assistant, QUESTION)
        assert leaks == set(ways)
        assert command(lead, "rules", "add", *ruling)[0] == 0
        assistant.reload()
        leaks, ways = offered(assistant, QUESTION)
        assert not leaks
        if ruling[0].startswith("reword"):
            assert ways["suggestions"][0] == "We offer 14-day returns on every kettle"
        assert command(lead, "rules", "remove", *ruling[:2])[0] == 0
        assistant.reload()
        assert offered(assistant, QUESTION)[0] == set(ways)


def test_approved_only_mode_offers_nothing_else(lead):
    command(lead, "rules", "add", "approve", PHOTO)
    assert "replies: 1" in command(lead, "rules", "approved-only", "on")[1]
    with Assistant(lead) as assistant:
        assert [one.text for one in assistant.suggest(ask(ASK_LEAK)).suggestions] == [PHOTO]
        # The past exchanges are evidence to read, and still show.
        assert offered(assistant, QUESTION)[0] <= {"exemplars", "chats"}
        command(lead, "rules", "approved-only", "off")
        assistant.reload()
        assert assistant.suggest(QUESTION).suggestions[0].text == RETURNS


def test_a_check_phrase_marks_its_replies(lead):
    command(lead, "rules", "add", "check", "a photo")
    with Assistant(lead) as assistant:
        assert "a photo" in assistant.suggest([Turn("customer", ASK_LEAK)]).suggestions[0].check


def test_a_new_ruling_takes_the_place_of_the_last(home):
    command(home, "rules", "add", "block", "Sorry  [b]about that")
    assert "Removed: block" in command(home, "rules", "add", "approve", "sorry [b]about that")[1]
    (line,) = command(home, "rules", "list", "--json")[1].splitlines()
    assert json.loads(line)["kind"] == "approve"
    assert "sorry [b]about that" in command(home, "rules")[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("add", "block", " "), "empty"),
        (("add", "block-phrase", "x" * 201), "too long"),
        (("add", "reword", "old"), "needs new words"),
        (("add", "block", "two", "texts"), "in quotes"),
        (("remove", "check", "absent"), "no such rule"),
        (("remove", "block", "theirs"), "team lead"),
        (("approved-only", "off"), "team lead"),
    ],
)
def test_mistakes_change_nothing(home, words, cause):
    rule(home, Rule("block", "theirs", origin="pack"), Rule("mode", "approved-only", origin="pack"))
    assert cause in command(home, "rules", *words)[0]
    assert len(rows(home, "SELECT * FROM rules")) == 2


def test_only_hide_patterns_that_spell_out_nobody_travel():
    shapes = [r"CASE-\d+", r"(?i)\b(?:TK|RMA)[0-9]{6}\b", r"order \d{8}|[A-Z]{2}\d+"]
    named = [r"Jane\s+Doe", r"Kowalski\w*", r"Kowalski \d+", r"555-0142-\d", r"May Day|\d{9}"]
    assert [pattern for pattern in shapes + named if is_shape(pattern, Lexicon())] == shapes
