"""A slot's candidate values, and replies that only one past chat holds."""

import re

from msgspec.structs import replace

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.suggest.results import SearchResult
from tests.tui.support import ANSWER, LEAK, StandIn, answering, at_desk, exemplar, rows

ONE_OFF = "Sorry that Biscuit chewed it. We will post one to Little Wapping today."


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


async def test_a_one_offs_own_words_are_stepped_through_before_it_can_go(sam, clipboard):
    async with at_desk(sam, (80, 24), load=OneOff) as agent:
        await agent.paste(LEAK)
        await agent.press("ctrl+e", "enter")
        assert agent.styled("underline") == ["Biscuit", "Little Wapping"]
        assert "may be another customer's" in agent.screen
        await agent.press(*["enter"] * 5)
        assert (clipboard, agent.desk.composer.selected_text) == ([""], "Biscuit")
        await agent.press(*"Rex", "enter")
        assert (clipboard, agent.desk.composer.selected_text) == ([""], "Little Wapping")
        await agent.press("tab")
        assert agent.styled("underline") == []
        await agent.press("enter")
    assert clipboard[-1] == ONE_OFF.replace("Biscuit", "Rex")


async def test_the_marks_outlast_an_undo_and_a_restart(sam, clipboard):
    async with at_desk(sam, load=OneOff) as agent:
        await agent.paste(LEAK)
        await agent.press("/", *"chewed")
        await agent.press("enter")
        await agent.press("escape", "ctrl+z", "enter")
        assert (agent.draft, clipboard) == (ONE_OFF, [""])
        await agent.press("ctrl+s")
        assert "marked words first" in agent.screen
    async with at_desk(sam, load=OneOff) as agent:
        await agent.press("enter", "enter")
        assert (agent.styled("underline"), clipboard) == (["Biscuit", "Little Wapping"], [""])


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
        await agent.press("enter", "enter")
        assert "quokka" in agent.desk.composer.selected_text
        assert clipboard == [""]


async def test_with_the_real_assistant_two_tracking_numbers_are_offered(shop):
    numbers = "QT5531907GB", "QT8842113GB"
    async with at_desk(shop) as agent:
        await agent.paste(" ".join(f"Tracking number {each} is late." for each in numbers))
        await agent.press("/", *"courier")
        await agent.press("enter")
        assert sorted(agent.desk.suggestions.choices) == sorted(numbers)
