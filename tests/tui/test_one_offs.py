"""A slot's candidate values, and replies that only one past chat holds."""

import re

import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat, Turn
from eed_assist.desk.controllers import inbox
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.suggest.results import SearchResult
from tests.tui.support import ANSWER, LEAK, StandIn, answering, at_desk, exemplar, rows, suggestion
from tests.tui.test_inbox import Helpdesk, at_inbox

ONE_OFF = "Sorry that Biscuit chewed it. We will post one to Little Wapping today."
MARKS = tuple(match.span() for match in re.finditer("Biscuit|Little Wapping", ONE_OFF))
OFFERED = replace(suggestion(ONE_OFF, cue="likely"), unshared=MARKS)


class TwoParcels(StandIn):
    def slot_candidates(self, turns):
        return {"tracking_id": ("AB12", "CD34"), "date": ("1 May", "2 May", "3 May", "4 May")}


class OneOff(StandIn):
    answer = replace(ANSWER, exemplars=(exemplar(1, "It is broken", ONE_OFF, 1.0),))

    def unshared(self, turns, text):
        return tuple(match.span() for match in re.finditer("Biscuit|Little Wapping", text))

    def search(self, query, turns=(), limit=20):
        return [SearchResult(ONE_OFF, ONE_OFF, "history", uses=1)]


async def test_a_selected_slot_offers_its_candidates_and_one_key_picks(sam, clipboard):
    async with at_desk(sam, (80, 24), load=TwoParcels) as agent:
        await agent.paste(LEAK)
        await agent.press("f2")
        assert "Which tracking id?" in agent.screen
        assert "F2 CD34" in agent.screen
        await agent.press("f2")
        assert "Which date?" in agent.screen
        await agent.press("up", "enter")
        assert ("F1 Accept" in agent.screen, clipboard) == (True, [""])
        await agent.press("enter")
    assert clipboard[-1].startswith("Parcel CD34 left us on 4 May and")
    assert rows(sam, "SELECT outcome FROM log") == [("accepted",)]


async def test_a_slot_with_candidates_can_be_typed_over_clicked_or_passed(sam):
    async with at_desk(sam, load=TwoParcels) as agent:
        await agent.paste(LEAK)
        await agent.press("f2", "f3", "enter", "tab", *"21st", "tab")
        assert agent.draft.startswith("Parcel {tracking_id} left us on 21st and")
        await agent.click("AB12")
        assert agent.draft.startswith("Parcel AB12 left")


@pytest.mark.parametrize("key", ["1", "f1", "enter"])
async def test_a_one_off_opens_with_its_marks_and_one_confirmation_sends_it(sam, clipboard, key):
    async with at_desk(sam, (80, 24), load=answering(OFFERED)) as agent:
        await agent.paste(LEAK)
        assert agent.styled("underline", agent.desk.suggestions) == ["Biscuit", "Little Wapping"]
        await agent.press(key)
        assert (agent.styled("underline"), clipboard) == (["Biscuit", "Little Wapping"], [""])
        assert "may be another customer's" in agent.screen
        await agent.press("enter")
        assert "saves it" not in agent.screen
    assert (clipboard[-1], rows(sam, "SELECT outcome FROM log")) == (ONE_OFF, [("accepted",)])


async def test_tab_selects_marked_words_and_the_marks_follow_edits(sam, clipboard):
    async with at_desk(sam, load=OneOff) as agent:
        await agent.paste(LEAK)
        await agent.press("ctrl+e", "enter")
        await agent.press("tab", *"Rex")
        assert agent.styled("underline") == ["Little Wapping"]
        await agent.press("tab", "left", "delete", "delete", "delete", *"Ket")
        assert agent.styled("underline") == ["Wapping"]
        await agent.press("enter")
    assert clipboard[-1] == ONE_OFF.replace("Biscuit", "Rex").replace("Lit", "Ket")


async def test_the_marks_outlast_an_undo_and_a_restart(sam, clipboard):
    async with at_desk(sam, load=OneOff) as agent:
        await agent.paste(LEAK)
        await agent.press("/", *"chewed")
        await agent.press("enter")
        await agent.press("escape", "ctrl+z")
        assert agent.styled("underline") == ["Biscuit", "Little Wapping"]
    async with at_desk(sam, load=OneOff) as agent:
        assert (agent.styled("underline"), clipboard) == (["Biscuit", "Little Wapping"], [""])


async def test_a_cleared_one_off_leaves_no_marks_on_the_next_draft(sam):
    async with at_desk(sam, load=answering(OFFERED)) as agent:
        await agent.paste(LEAK)
        await agent.press("1", "escape", *"Biscuit ")
        assert (agent.draft, agent.styled("underline")) == ("Biscuit ", [])


async def test_a_one_off_that_was_taken_back_is_still_marked(sam, monkeypatch):
    monkeypatch.setattr(inbox, "UNDO_SECONDS", 3600)
    async with at_inbox(sam, helpdesk := Helpdesk(), load=answering(OFFERED)) as agent:
        await agent.press("enter", "enter")
        await agent.press("ctrl+z")
        assert agent.styled("underline") == ["Biscuit", "Little Wapping"]
    assert not helpdesk.sent


async def test_words_that_were_typed_over_are_not_stored(sam):
    async with at_desk(sam, load=OneOff) as agent:
        await agent.paste(LEAK)
        await agent.press("ctrl+e", "enter")
        await agent.press("escape", *"Hello")
    assert "Biscuit" not in rows(sam, "SELECT state FROM drafts")[0][0]


async def test_the_notice_of_a_small_history_shows_beside_the_suggestions(sam):
    notice = "Few replies recur in 12 chats, so little can be suggested yet."
    async with at_desk(sam, (80, 24), load=answering(*ANSWER.suggestions, notice=notice)) as agent:
        await agent.paste(LEAK)
        assert notice in agent.screen
        assert "F3 Accept" in agent.screen


async def test_with_the_real_assistant_a_rare_word_is_marked_and_corrects_no_typo(shop, clipboard):
    told = [
        Turn("customer", "Is it descaled?"),
        Turn("agent", "Could you send me a photo of the quokka?"),
    ] * 3
    import_chats(shop, [Chat("one-off", tuple(told), "shop")])
    refresh(shop, full=True)
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"qoukka teh ")
        assert agent.styled("underline") == ["teh"]
        await agent.press("escape", "/", *"quokka")
        await agent.press("enter")
        assert "quokka" in agent.styled("underline")[-1]
        assert clipboard == [""]


async def test_a_confirmed_one_off_is_offered_for_saving_on_its_second_use(
    shop, clipboard, encoder
):
    asked = "How do I descale the kettle with vinegar?"
    told = "Boil equal parts of water and white vinegar, leave it overnight, and rinse it twice."
    import_chats(shop, [Chat("once", (Turn("customer", asked), Turn("agent", told)), "shop")])
    refresh(shop, full=True)
    async with at_desk(shop) as agent:
        for confirmed in range(2):
            await agent.paste(asked + " Thanks" * confirmed)
            first = agent.desk.suggestions.answer.suggestions[0]
            assert (first.text, first.confirmed, bool(first.unshared)) == (told, confirmed, True)
            await agent.press("1")
            await agent.press("enter")
            assert (clipboard[-1], "Ctrl+S saves it" in agent.screen) == (told, bool(confirmed))
            if not confirmed:
                await agent.press("ctrl+d")
                await agent.check()
        await agent.press("ctrl+s")
        assert "overnight" in " ".join(agent.styled("underline", agent.app.screen))
        await agent.press("enter")
    assert rows(shop, "SELECT kind, text FROM rules") == [("saved", told)]


async def test_with_the_real_assistant_two_tracking_numbers_are_offered(shop):
    numbers = "QT5531907GB", "QT8842113GB"
    async with at_desk(shop) as agent:
        await agent.paste(" ".join(f"Tracking number {each} is late." for each in numbers))
        await agent.press("/", *"courier")
        await agent.press("enter")
        assert sorted(agent.desk.suggestions.choices) == sorted(numbers)
