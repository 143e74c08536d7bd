"""A mail's greeting and closing, and what goes between them."""

import threading

import pytest
from msgspec.structs import replace

from eed_assist.desk.state.framing import framed
from eed_assist.language.questions import SubjectTurn
from eed_assist.privacy.slots import unanswered
from eed_assist.store.rules import Rule
from eed_assist.suggest.results import Frame, Paragraph, SearchResult
from tests.tui.support import ANSWER, ARTICLES, LEAK, StandIn, at_desk, rows, suggestion
from tests.tui.test_inbox import Helpdesk, at_inbox

FRAME = Frame("Hi Maya,", "Best wishes,\nSam")
EMPTY = framed("", FRAME)
OPEN = unanswered("Is it covered?")
SAVED = "Dear {name},\n\nReturns are free for 30 days.\n\nYours,\n{agent_name}"


def letter(*body):
    parts = [
        (FRAME.opening, "opening"),
        *((text, "unanswered" if text == OPEN else "answer") for text in body),
        (FRAME.closing, "closing"),
    ]
    whole = suggestion("\n\n".join(text for text, _ in parts))
    return replace(whole, paragraphs=tuple(Paragraph(text, kind, text) for text, kind in parts))


class Mail(StandIn):
    answer = replace(
        ANSWER,
        suggestions=(letter("Please send a photo."), letter(OPEN, "We can collect it.")),
        articles=ARTICLES[2:],
        frame=FRAME,
    )

    def search(self, query, turns=(), limit=20):
        return [SearchResult(SAVED, SAVED, "saved")]

    def saved_rule(self, template):
        return Rule("saved", template)


@pytest.fixture
def asked(monkeypatch):
    """The turns and the draft of each request for suggestions."""
    requests = []

    def suggest(self, turns, *, draft="", **options):
        requests.append((turns, draft))
        return self.answer

    monkeypatch.setattr(Mail, "suggest", suggest)
    return requests


async def test_an_untouched_frame_is_no_draft(sam, clipboard, asked):
    async with at_desk(sam, (80, 24), load=Mail) as agent:
        await agent.paste(LEAK)
        await agent.press("backspace")
        assert (agent.draft, agent.desk.composer.cursor_location) == (EMPTY, (2, 0))
        assert agent.screen.count("Hi Maya,") == 1
        await agent.press("x", "backspace")
        assert not rows(sam, "SELECT * FROM drafts")
        await agent.press("1")
        assert clipboard == ["", framed("Please send a photo.", FRAME)]
        await agent.press(" ", "enter")
        assert len(clipboard) == 2 and "between the greeting and the closing" in agent.screen
    assert not [draft for _, draft in asked if draft.strip()]


async def test_narrowing_and_completion_see_the_body_alone(sam, clipboard, asked):
    async with at_desk(sam, load=Mail) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Let me lo")
        assert asked[-1][1] == "Let me lo"
        await agent.press("ctrl+right", "enter")
    assert clipboard[-1] == framed("Let me look", FRAME)
    assert rows(sam, "SELECT outcome FROM log") == [("typed",)]


async def test_what_is_typed_before_the_frame_is_known_gets_it(sam, monkeypatch):
    typed = threading.Event()
    monkeypatch.setattr(Mail, "suggest", lambda self, *_, **__: typed.wait(30) and self.answer)
    async with at_desk(sam, load=Mail) as agent:
        agent.send_paste(LEAK)
        agent.send(*"Oh")
        await agent.until(lambda: agent.draft == "Oh")
        typed.set()
        await agent.rest()
        await agent.press(*" no")
        assert agent.draft == framed("Oh no", FRAME)
    async with at_desk(sam, load=Mail) as agent:
        assert agent.draft == framed("Oh no", FRAME)


@pytest.mark.parametrize(
    ("key", "body"),
    [
        ("ctrl+k", f"Limits: {ARTICLES[2].text}"),
        ("ctrl+e", ANSWER.exemplars[0].reply),
        ("ctrl+f", "Returns are free for 30 days."),
    ],
)
async def test_whatever_is_inserted_gets_the_frame_once(sam, key, body):
    sam.save_settings(replace(sam.load_settings(), sign_off=""))  # or the search lists it first
    async with at_desk(sam, load=Mail) as agent:
        await agent.paste(LEAK)
        for before, expected in [
            ([], body),
            (["escape", *"Oh.", "ctrl+end"], f"Oh.\n\n{body}"),
            (["escape", "f2"], f"{body}\n\nWe can collect it."),
        ]:
            await agent.press(*before, key)
            await agent.press("enter")
            assert agent.draft == framed(expected, FRAME)


async def test_an_added_suggestion_brings_no_second_frame(sam):
    async with at_desk(sam, load=Mail) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Oh.", "shift+f5")
        assert agent.draft == framed("Oh.\n\nPlease send a photo.", FRAME)


async def test_a_note_has_no_frame(sam):
    async with at_inbox(sam, Helpdesk(), load=Mail) as agent:
        await agent.press("ctrl+t")
        assert agent.draft == ""
        await agent.press(*"Oh", "ctrl+t")
        assert agent.draft == framed("Oh", FRAME)


async def test_a_pasted_subject_reaches_the_assistant_as_one_even_after_a_restart(sam, asked):
    async with at_desk(sam, load=Mail) as agent:
        await agent.paste(f"Subject: Wet counter\n\n{LEAK}")
        assert agent.said == [("customer", LEAK)]
    async with at_desk(sam, load=Mail) as agent:
        assert "─ Wet counter" in agent.screen
    assert {(type(turn), turn.text) for (turn,), _ in asked} == {
        (SubjectTurn, f"Wet counter\n\n{LEAK}")
    }
