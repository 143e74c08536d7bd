"""The app in small, wide and old terminals."""

import pytest
from rich.cells import cell_len
from textual._xterm_parser import XTermParser

from eed_assist.tui.keys import Keymap, character
from tests.tui.support import ANSWER, CONVERSATION, LEAK, StandIn, answering, at_desk, suggestion

# What xterm sends with no keyboard protocol switched on.
OLD_KEYS = [
    *map(chr, range(1, 27)),
    *(f"\x1bO{letter}" for letter in "PQRS"),
    *(f"\x1b[{number}~" for number in (3, 15, 17, 18, 19, 20, 21, 23, 24)),
    *(f"\x1b[{number};2~" for number in (15, 17, 18, 19, 20)),
    *(f"\x1b[{code}" for code in ("A", "B", "C", "D", "Z", "1;5C")),
]


def test_every_default_key_can_be_sent_by_an_old_terminal():
    parser = XTermParser()
    sent = {event.key for code in OLD_KEYS for event in parser.feed(code)} | {"escape"}
    for action in Keymap({}).actions.values():
        assert all(key in sent or character(key) for key in action.keys[:1]), action.id


@pytest.mark.parametrize("size", [(60, 24), (80, 24), (109, 30), (110, 30)], ids=str)
async def test_all_fits_with_wide_characters(sam, size):
    async with at_desk(sam, size, load=StandIn) as agent:
        await agent.paste(f"{CONVERSATION}\nMaya: {'水壶还没到📦' * 14}")
        await agent.press(*"好的👍" * 14)
        assert {cell_len(line) for line in agent.lines} == {size[0]}
        for part in ("还没到📦", "61%", "F1 Accept", "F3 Accept", "好的👍", "Help"):
            assert part in agent.screen
        titles = next(line for line in agent.lines if "Conversation" in line)
        assert ("Exemplars" in titles) == (size[0] >= 110)


async def test_help_shows_the_keys_and_leads_to_commands_that_have_none(sam):
    async with at_desk(sam, (80, 24), load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press("?")
        assert "Accept suggestion 1" in agent.screen
        await agent.press("end")
        await agent.until(lambda: "Quit; chats" in agent.screen)
        assert any("via Ctrl+P" in line and "statistics" in line for line in agent.lines)
        await agent.press("escape")
        assert "F1 Accept" in agent.screen


LONG = "We have looked at the photos of the kettle and agree that it should not leak. " * 4
LONG_CHAT = "\n".join(f"Maya: Question {n}\nAgent: Answer {n}" for n in range(9)) + "\nMaya: So?"


@pytest.mark.parametrize("size", [(60, 24), (80, 24), (120, 24), (100, 34)], ids=str)
async def test_long_suggestions_hide_no_warning_and_leave_the_conversation_room(sam, size):
    long = (suggestion(f"{LONG}End {n}.", check="it makes a promise") for n in (1, 2, 3))
    async with at_desk(sam, size, load=answering(*long)) as agent:
        await agent.paste(LONG_CHAT)
        for keys in ((), ("down",), ("down",), ("f7",)):
            await agent.press(*keys)
            assert agent.screen.count("! check first") == 3
            assert "Answer 7" in agent.screen


@pytest.mark.parametrize("count", [0, 1, 2])
async def test_fewer_suggestions_leave_the_desk_as_it_is(sam, count):
    async with at_desk(sam, (80, 24), load=answering(*ANSWER.suggestions[:count])) as agent:
        await agent.paste(LEAK)
        assert agent.screen.count("Accept   F") == count
        assert ("Nothing to suggest" in agent.screen) == (count == 0)
        assert ("Enter Accept" in agent.screen) == (count > 0)
        assert "Suggestions" in agent.lines[12]
        await agent.press("f3", "f7", "down", "down", "f8" if count == 0 else "up")
        assert (len(agent.said), agent.draft) == (1, "")
