"""Digits, emoji and typos in the composer."""

import pytest
from textual import events

from eed_assist.desk.controllers import replying, spelling
from tests.tui.support import ANSWER, LEAK, StandIn, answering, at_desk, rows, suggestion

LIMITS = {name: value for name, value in vars(replying).items() if "_SECONDS" in name}


@pytest.fixture
def clock(monkeypatch, clipboard):
    """The app's real time limits, on a clock that the test moves."""
    now = [100.0]
    monkeypatch.setattr(replying, "monotonic", lambda: now[0])
    for name, seconds in LIMITS.items():
        monkeypatch.setattr(replying, name, seconds)
    return now


@pytest.mark.parametrize(("digit", "pause"), [("1", 0.6), ("1", 2.5), ("2", 0.6), ("3", 0.6)])
async def test_typing_on_after_a_digit_wins_and_says_so(sam, clipboard, clock, digit, pause):
    async with at_desk(sam, (80, 24), load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press(digit)
        clock[0] += pause
        await agent.press(*"0 days")
        assert (agent.said, agent.draft) == ([("customer", LEAK)], f"{digit}0 days")
        assert "Accept taken back" in agent.screen
        await agent.press("enter")
        assert "taken back" not in agent.screen
    assert rows(sam, "SELECT sent, outcome FROM log") == [(f"{digit}0 days", "typed")]


@pytest.mark.parametrize("away", [True, False], ids=["in the helpdesk", "later"])
async def test_an_accept_stands_once_the_agent_has_moved_on(sam, clock, away):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press("1")
        if away:
            agent.app.post_message(events.AppBlur())
            await agent.rest()
            agent.app.post_message(events.AppFocus())
        else:
            clock[0] += 5
        await agent.press(*"Also")
        assert (agent.said[-1][1], agent.draft) == (ANSWER.suggestions[0].text, "Also")


async def test_a_digit_with_no_suggestion_of_that_number_is_typed(sam):
    async with at_desk(sam, load=answering(suggestion("Hello."))) as agent:
        await agent.paste(LEAK)
        await agent.press(*"30 days")
        assert agent.draft == "30 days"


async def test_a_bouncing_enter_does_not_copy_what_must_be_checked(sam, clipboard, clock):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press("up", "enter", "enter", "left")
        assert clipboard == [""]
        assert "Check first: it claims an action" in agent.screen
        clock[0] += 1
        await agent.press("enter")
        assert clipboard[-1] == ANSWER.suggestions[2].text


@pytest.mark.parametrize("emoji", ["🇵🇱", "👩‍👩‍👧", "👍🏽", "❤️", "1️⃣"])
async def test_an_emoji_is_deleted_and_passed_whole(sam, emoji):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.press("a")
        await agent.paste(emoji * 3)
        await agent.press("backspace", "left", "b", "delete")
        assert agent.draft == f"a{emoji}b"


@pytest.mark.parametrize("text", ["👩\u200d👧", "می\u200cروم", "Oui\u00a0!"])
async def test_joiners_and_no_break_spaces_can_be_typed(sam, text):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.press(*text)
        assert agent.draft == text


async def test_backspace_takes_one_vowel_sign_at_a_time(sam):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.press(*"कि", "backspace")
        assert agent.draft == "क"


async def test_typos_are_underlined_and_one_key_corrects_each(shop):
    async with at_desk(shop, (80, 24)) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Cuold you send", "ctrl+j", *"teh photto")
        assert agent.styled("underline") == ["Cuold", "teh", "photto"]
        assert "^X Fix “photo”" in agent.screen
        await agent.press("ctrl+x", "ctrl+x", "ctrl+x", "?")
        assert (agent.draft, agent.styled("underline")) == ("Could you send\nthe photo?", [])


async def test_with_nothing_to_correct_the_key_cuts_only_a_selection(sam):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.press(*"Hello", "ctrl+x")
        assert agent.draft == "Hello"
        await agent.press("shift+left", "ctrl+x")
        assert agent.draft == "Hell"


async def test_a_word_is_not_underlined_while_it_is_being_typed(shop, monkeypatch):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        monkeypatch.setattr(spelling, "LAST_WORD_SECONDS", 600)
        agent.send(*"teh photto")
        await agent.until(lambda: agent.draft == "teh photto" and agent.styled("underline"))
        assert agent.styled("underline") == ["teh"]
