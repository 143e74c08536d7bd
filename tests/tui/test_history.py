"""Exemplars, search, saved replies and blocks."""

from tests.tui.support import ASK_PHOTO, FOLLOW_UP, LEAK, at_desk, rows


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
        await agent.paste("Hi, my name is Maya. When are you open?")
        await agent.click("use reply")
        assert agent.draft == "Hello Maya, we open every weekday."


async def test_search_forgives_typos(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("/", *"waranty")
        await agent.press("enter")
        assert agent.draft == FOLLOW_UP
        await agent.press("ctrl+f", *"sign")
        await agent.press("enter")
        assert agent.draft == "Happy brewing!"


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
        assert rows(shop, "SELECT * FROM rules") == []


async def test_a_blocked_suggestion_goes_at_once(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("f8")
        await agent.press("enter")
        assert ASK_PHOTO not in agent.suggestions
    assert rows(shop, "SELECT kind, text FROM rules") == [("block", ASK_PHOTO)]
