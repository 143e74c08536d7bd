"""Working on a drafted reply by paragraph, with the real assistant."""

import shutil

import pytest

from eed_assist.demo.tickets import PARTS, tickets
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from tests.team.support import rows, rule
from tests.tui.support import at_desk

*_, POLE, GAS = (one["answer"] for one in PARTS["subjects"])
ASKED = "Do you sell a spare pole for my tent?", "Which gas canister fits the stove?"
UNKNOWN = "Are dogs welcome at your glacier workshops?"


def mail(*questions):
    return "\n\n".join(["Hello,", *questions, "Best wishes,\nNoemi"])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    home = Home.locate(tmp_path_factory.mktemp("tickets"))
    import_chats(home, tickets("shop"))
    refresh(home)
    return home


@pytest.fixture
def shop(built, sam):
    shutil.copytree(built.path, sam.path, dirs_exist_ok=True)
    return sam


async def test_one_key_swaps_drops_or_adds_a_paragraph_and_each_can_be_undone(shop, clipboard):
    async with at_desk(shop, (80, 24)) as agent:
        await agent.paste(mail(*ASKED))
        assert POLE[:40] in agent.screen and GAS[:40] in agent.screen
        await agent.press("ctrl+u")
        drafted = agent.draft
        assert all(f"“{asked}”" in agent.screen for asked in ASKED)
        assert "opening" in agent.screen and "closing" in agent.screen
        await agent.press("s")
        assert POLE not in agent.draft and GAS in agent.draft and "2 of" in agent.screen
        await agent.press("left")
        assert agent.draft == drafted
        await agent.press("d")
        assert agent.draft == drafted.replace(f"{POLE}\n\n", "")
        await agent.press("a")
        assert agent.draft.count("\n\n") == drafted.count("\n\n")
        assert agent.draft.endswith("Happy trails,\nSam")
        await agent.press("ctrl+z", "ctrl+z")
        assert agent.draft == drafted
        await agent.press("enter")
        assert clipboard[-1] == drafted
        assert agent.controller.chat.turns[-1].outcome == "accepted"
        assert not agent.controller.chat.draft.text


async def test_exemplars_and_completion_follow_the_marked_paragraph(shop):
    async with at_desk(shop) as agent:
        await agent.paste(mail(*ASKED))
        await agent.press("ctrl+u")
        assert agent.desk.exemplars.answer.exemplars[0].reply == POLE
        await agent.press("down")
        assert agent.desk.exemplars.answer.exemplars[0].reply == GAS
        drafted = agent.draft
        await agent.press("e", *["backspace"] * len("r trail."))
        assert f"edited · “{ASKED[1]}”" in agent.screen
        assert agent.desk.composer.ghost
        await agent.press("right")
        assert drafted.startswith(agent.draft.partition("\n\nIf anything")[0])
        assert "your trail" in agent.draft


async def test_an_open_question_holds_the_reply_back_and_its_answer_is_learned(shop, clipboard):
    async with at_desk(shop) as agent:
        await agent.paste(mail(ASKED[0], UNKNOWN))
        await agent.press("ctrl+u", "enter")
        assert clipboard == [""] and UNKNOWN in agent.desk.composer.selected_text
        await agent.press(*"Yes.")
        assert f"edited · “{UNKNOWN}”" in agent.screen
        await agent.press("enter")
        assert f"{POLE}\n\nYes.\n\n" in clipboard[-1]
        assert agent.controller.chat.turns[-1].outcome == "edited"


async def test_no_key_takes_a_suggestion_that_the_draft_has_hidden(shop, clipboard):
    async with at_desk(shop) as agent:
        await agent.paste(mail(*ASKED))
        await agent.press("ctrl+u", "d", "escape", "f1", "f5")
        assert clipboard == [""] and POLE not in agent.draft
        await agent.press("escape")
        assert "F1 Accept" in agent.screen


async def test_a_saved_reply_that_is_blocked_in_a_mail_goes(shop):
    rule(shop, Rule("saved", saved := "Dogs are welcome at our glacier workshops, on a lead."))
    async with at_desk(shop) as agent:
        await agent.paste(mail(UNKNOWN))
        assert saved in agent.suggestions[0]
        await agent.press("f8")
        await agent.click(" Block ")
        await agent.check()
        assert not any(saved in one for one in agent.suggestions)
    assert rows(shop, "SELECT text FROM rules WHERE kind = 'block'") == [(saved,)]


async def test_blocking_reaches_the_marked_paragraph_alone(shop):
    async with at_desk(shop) as agent:
        await agent.paste(mail(*ASKED))
        await agent.press("ctrl+u", "f8")
        await agent.click(" Block ")
        await agent.check()
        await agent.press("escape", "escape")
        assert POLE not in agent.suggestions[0] and GAS in agent.suggestions[0]
