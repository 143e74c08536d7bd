"""Exemplars, search, saved replies and blocks."""

from contextlib import closing

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.store.database import connect
from eed_assist.store.rules import APPROVED_ONLY, Rule, add_rules
from tests.tui.support import ASK_PHOTO, CONVERSATION, FOLLOW_UP, LEAK, StandIn, at_desk, rows

HOURS = "Hi, my name is Maya. When are you open?"


def rule(home, *rules):
    with closing(connect(home)) as db:
        add_rules(db, rules)


async def test_an_exemplar_shows_its_weight_matches_date_and_suggestion(sam):
    async with at_desk(sam, (160, 45), load=StandIn) as agent:
        await agent.paste(CONVERSATION)
        heads = [next(line for line in agent.lines if day in line) for day in ("11 Mar", "13 Mar")]
        assert "61% →1" in heads[0]
        assert "12% →2" in heads[1]
        assert [line.count("━") for line in heads] == [12, 2]
        row = next(strip for strip in agent.strips if "My kettle still" in strip.text)
        bold = [segment.text for segment in row if segment.style and segment.style.bold]
        assert bold[-2:] == ["kettle", "not arrived"]


async def test_an_exemplar_opens_is_used_and_is_ruled_out(shop):
    async with at_desk(shop, (80, 24)) as agent:
        await agent.paste(LEAK)
        assert "→1" in agent.screen
        assert "4 Mar 2025" in agent.screen
        await agent.press("ctrl+e", "o")
        assert "Here is the photo" in agent.screen
        await agent.press("escape")
        await agent.press("x")
        assert ASK_PHOTO not in agent.suggestions
        await agent.press("r")
        await agent.press("enter")
        assert agent.draft == ASK_PHOTO


async def test_an_exemplars_reply_is_filled_from_this_chat(shop):
    async with at_desk(shop, (160, 45)) as agent:
        await agent.paste(HOURS)
        await agent.click("use reply")
        assert agent.draft == "Hello Maya, we open every weekday."


async def test_an_exemplars_chat_is_masked(shop):
    async with at_desk(shop) as agent:
        await agent.paste(HOURS)
        await agent.press("ctrl+e", "o")
        assert "Past chat hours-" in agent.screen
        assert "Hello {name}, we open every weekday." in agent.screen


async def test_in_approved_only_mode_an_unapproved_exemplar_cannot_be_used(shop, clipboard):
    rule(shop, Rule("mode", APPROVED_ONLY), Rule("approve", FOLLOW_UP))
    async with at_desk(shop, (160, 45)) as agent:
        await agent.paste(LEAK)
        assert agent.desk.exemplars.answer.exemplars[0].reply == ASK_PHOTO
        await agent.click("use reply")
        assert "not approved" in agent.screen
        await agent.press("ctrl+e", "enter")
        assert "not approved" in agent.screen
        assert (agent.draft, clipboard) == ("", [""])


async def test_in_approved_only_mode_an_exemplar_gives_the_leads_wording(shop):
    approved = "Hello {name}! We open every weekday."
    rule(shop, Rule("mode", APPROVED_ONLY), Rule("saved", approved))
    async with at_desk(shop, (160, 45)) as agent:
        await agent.paste(HOURS)
        await agent.click("use reply")
        assert agent.draft == approved.format(name="Maya")


async def test_search_forgives_typos(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("/", *"waranty")
        await agent.press("enter")
        assert agent.draft == FOLLOW_UP
        await agent.press("ctrl+f", *"sign")
        await agent.press("enter")
        assert agent.draft == f"{FOLLOW_UP} Happy brewing!"


async def test_an_enter_that_outruns_the_search_takes_its_first_result(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("/", *"warranty", "enter")
        assert agent.draft == FOLLOW_UP


async def test_a_saved_reply_is_filled_for_the_next_customer(shop):
    rule(shop, Rule("saved", "Descale it monthly, {name}.", title="Tip"))
    async with at_desk(shop) as agent:
        await agent.paste(HOURS)
        await agent.press("/", *"descael")
        await agent.press("enter")
        assert agent.draft == "Descale it monthly, Maya."
        await agent.press("enter")
    assert rows(shop, "SELECT outcome FROM log") == [("accepted",)]


async def test_a_reply_is_saved_with_slots_and_can_be_deleted(shop):
    async with at_desk(shop) as agent:
        await agent.paste("Hi, my name is Maya. Any tips?")
        await agent.press(*"Descale it monthly, Maya.", "ctrl+s")
        await agent.press(*"Tip")
        await agent.press("enter")
        saved = rows(shop, "SELECT kind, text, title FROM rules")
        assert saved == [("saved", "Descale it monthly, {name}.", "Tip")]
        await agent.press("ctrl+f", *"descale")
        assert "★ Tip" in agent.screen
        await agent.press("ctrl+d")
        await agent.press("enter")
        assert rows(shop, "SELECT * FROM rules") == []


async def test_a_saved_reply_is_edited_or_deleted_from_the_search_whoever_saved_it(shop):
    rule(shop, Rule("saved", "Descale it monthly", title="Tip", origin="imported"))
    async with at_desk(shop, (80, 24)) as agent:
        await agent.press("/", *"descale")
        await agent.press("ctrl+e")
        await agent.press("ctrl+w")
        await agent.press(*"weekly")
        await agent.press("enter")
        assert "★ Tip  Descale it weekly" in agent.screen
        assert rows(shop, "SELECT text, title FROM rules") == [("Descale it weekly", "Tip")]
        rule(shop, Rule("saved", "Descale it yearly", title="Tip", origin="imported"))
        await agent.check()
        await agent.press("ctrl+d")
        await agent.press("enter")
        assert "★ Tip" not in agent.screen
        assert rows(shop, "SELECT * FROM rules") == []


async def test_saving_under_the_same_title_replaces_and_says_so(shop):
    rule(shop, Rule("saved", "Descale it monthly.", title="Tip"))
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Descale it weekly.", "ctrl+s")
        await agent.press(*"tip")
        await agent.press("enter")
        assert "in place of the earlier" in agent.screen
    assert rows(shop, "SELECT text FROM rules") == [("Descale it weekly.",)]


async def test_a_blocked_suggestion_and_its_other_spelling_go_at_once_and_for_good(shop):
    twin = "Could you send me a photo of the leak"
    import_chats(shop, [Chat("twin", (Turn("customer", LEAK), Turn("agent", twin)), "shop")])
    refresh(shop)
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("f8")
        await agent.press("enter")
        assert "photo of" not in agent.screen
    assert rows(shop, "SELECT text FROM rules WHERE kind = 'block'") in ([(ASK_PHOTO,)], [(twin,)])
    async with at_desk(shop) as agent:
        assert agent.said == [("customer", LEAK)]
        await agent.press("/", *"photo leak")
        assert "photo of" not in agent.screen
