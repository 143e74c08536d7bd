"""The first run, keys, themes and the palette."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from eed_assist.cli.desk import commands
from eed_assist.errors import UserError
from eed_assist.settings import Settings
from eed_assist.tui.keys import Keymap, key_name
from tests.tui.support import ASK_PHOTO, LEAK, StandIn, at_desk


async def test_the_first_run_asks_for_a_name_then_walks_to_the_import(home, tmp_path):
    export = tmp_path / "last quarter.jsonl"
    export.touch()
    async with at_desk(home, (60, 24)) as agent:
        for answer in ("Ines", "Bye now"):
            await agent.press(*answer)
            await agent.press("enter")
        assert "See the demo" in agent.screen
        await agent.press("x", "enter")
        assert "no such file" in agent.screen
        await agent.press("backspace")
        await agent.paste(f"'{export}'")
        await agent.pilot.press("enter")
    assert agent.app.return_value.arguments == ("import", str(export))
    assert home.load_settings() == Settings("Ines", "Bye now", welcomed=True)


async def test_the_welcome_keeps_all_that_arrives_in_one_burst_with_enter(shop):
    shop.save_settings(Settings())
    async with at_desk(shop) as agent:
        await agent.press(*"Noor", "enter", *"All the best", "enter")
    assert shop.load_settings() == Settings("Noor", "All the best", welcomed=True)


async def test_after_an_import_it_offers_training(shop):
    async with at_desk(shop, show_start=True) as agent:
        assert "✓ 24 chats" in agent.screen
        await agent.pilot.press("enter")
    assert agent.app.return_value.arguments == ("train",)


async def test_keys_can_be_remapped(shop):
    shop.save_settings(Settings("Sam", keys={"accept_1": "ctrl+n"}))
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        assert "Ctrl+N Accept" in agent.screen
        await agent.press("f1")
        assert len(agent.said) == 1
        await agent.press("ctrl+n")
        assert agent.said[-1] == ("agent", ASK_PHOTO)


@pytest.mark.parametrize("keys", [{"acept_1": "f2"}, {"accept_1": "control-y"}])
def test_a_wrong_key_setting_is_explained(keys):
    with pytest.raises(UserError, match=r"settings\.toml has no"):
        Keymap(keys)


async def test_the_palette_switches_the_theme_and_shows_statistics(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("enter")
        await agent.command("light and dark")
        await agent.until(lambda: shop.load_settings().theme == "eed-light")
        await agent.command("statistics")
        await agent.until(lambda: "accepted 100%" in agent.screen)


async def test_no_color_leaves_no_colour(shop, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        strips = agent.strips
    colours = {
        s.style.color.triplet for strip in strips for s in strip if s.style and s.style.color
    }
    assert colours
    assert all(colour is None or len(set(colour)) == 1 for colour in colours)


async def test_the_demo_offers_messages_to_try(shop):
    async with at_desk(shop, samples=["Where is my parcel?", LEAK]) as agent:
        await agent.press("down", "enter")
        assert agent.suggestions[0] == ASK_PHOTO
        await agent.press("f4")
        await agent.press("enter")
        assert agent.said[-1] == ("customer", "Where is my parcel?")


def test_without_a_terminal_it_says_so():
    assert "needs a terminal" in str(CliRunner().invoke(commands, ["demo"]).exception)


def test_the_guide_lists_every_action_with_its_keys():
    guide = (Path(__file__).parents[2] / "docs" / "agents.md").read_text(encoding="utf-8")
    for action in Keymap({}).actions.values():
        row = next(line for line in guide.splitlines() if f"`{action.id}`" in line)
        assert all(key_name(key) in row for key in action.keys), row


async def test_every_action_has_a_handler(sam):
    async with at_desk(sam, load=StandIn) as agent:
        assert agent.desk.keymap.actions.keys() <= agent.app.actions.handlers.keys()
