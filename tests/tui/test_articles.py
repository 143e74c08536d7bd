"""Articles on the desk, and putting a draft together from several sources."""

import pytest
from msgspec.structs import replace

from eed_assist.article import Passage
from tests.tui.support import ANSWER, ARTICLES, LEAK, StandIn, answering, at_desk, rows

WITH_ARTICLES = answering(*ANSWER.suggestions, articles=ARTICLES)
WARRANTY, INTERNAL, _ = ARTICLES
LIMITS = f"Limits: {ARTICLES[2].text}"  # a passage that never names its subject gets its heading
FIRST, WITH_SLOTS, TO_CHECK = (each.text for each in ANSWER.suggestions)


@pytest.mark.parametrize("size", [(60, 24), (80, 24), (160, 45)], ids=str)
async def test_articles_stand_beside_the_exemplars_and_internal_ones_are_marked(sam, size):
    async with at_desk(sam, size, load=WITH_ARTICLES) as agent:
        await agent.paste(LEAK)
        for part in ("61%", "Warranty › Leaks", "INTERNAL Goodwill", "F3 Accept"):
            assert part in agent.screen


async def test_a_passage_and_its_link_are_inserted_at_the_cursor(sam):
    async with at_desk(sam, (80, 24), load=WITH_ARTICLES) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Hi. See: Bye", *["left"] * 8)
        await agent.press("ctrl+k", "o")
        await agent.press("down", "down")
        await agent.press("enter")
        await agent.press(*["right"] * 5, "ctrl+k", "l")
        assert agent.draft == f"Hi. {LIMITS} See: {WARRANTY.url} Bye"
        await agent.press("ctrl+z")
        assert agent.draft == f"Hi. {LIMITS} See: Bye"


async def test_an_article_is_read_whole_and_gives_a_paragraph(sam):
    async with at_desk(sam, (80, 24), load=WITH_ARTICLES) as agent:
        await agent.paste(LEAK)
        await agent.press("ctrl+k", "o")
        assert "Scale is not covered" in agent.screen
        await agent.press("down")
        await agent.press("enter")
        assert agent.draft == "Leaks: " + WARRANTY.text.split("\n\n")[1]


async def test_an_internal_article_can_be_read_but_never_inserted(sam):
    async with at_desk(sam, load=WITH_ARTICLES) as agent:
        await agent.paste(LEAK)
        for key in ("enter", "l"):
            await agent.press("escape", "ctrl+k", "down", key)
            assert "This article is internal" in agent.screen
        await agent.press("escape", "/", *"voucher")
        await agent.press("down", "ctrl+l", "enter")
        assert "not to send" in agent.screen
        await agent.press("enter", "l")
        assert INTERNAL.text in agent.screen
        assert agent.draft == ""


async def test_search_inserts_an_articles_passage_link_or_paragraph(sam):
    async with at_desk(sam, load=WITH_ARTICLES) as agent:
        await agent.paste(LEAK)
        for keys in (["enter"], ["ctrl+l"], ["ctrl+o", "enter"]):
            await agent.press("ctrl+f", *"scale")
            for key in ("down", *keys):
                await agent.press(key)
        assert agent.draft == f"{LIMITS} {WARRANTY.url} {LIMITS}"


async def test_an_articles_text_stays_text(sam):
    odd = Passage("1", "[/b] [@click=app.quit]x[/]", "[red]y\x1b[31m", "https://a.example/[/b]")
    async with at_desk(sam, load=answering(articles=(odd,), exemplars=())) as agent:
        await agent.paste(LEAK)
        assert "Exemplars" not in agent.screen
        for keys in ((), ("ctrl+k", "o")):
            await agent.press(*keys)
            assert odd.title in agent.screen
            assert "[red]y" in agent.screen


async def test_one_key_adds_a_suggestion_with_its_slots_and_its_warning(sam, clipboard):
    async with at_desk(sam, (80, 24), load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press("f5", "shift+f6")
        assert agent.desk.composer.selected_text == "{tracking_id}"
        await agent.click("⇧F7 Add")
        assert agent.draft == f"{FIRST} {WITH_SLOTS} {TO_CHECK}"
        assert "Check first: it claims an action" in agent.screen
        await agent.press("tab", *"AB12", "tab", *"Monday", "enter")
    assert rows(sam, "SELECT outcome FROM log") == [("accepted",)]


async def test_nothing_is_inserted_into_the_customers_words(sam):
    async with at_desk(sam, load=WITH_ARTICLES) as agent:
        await agent.paste(LEAK)
        await agent.press("ctrl+t", *"Hello", "shift+f5", "ctrl+k", "enter")
        assert "add or clear them first" in agent.screen
        assert agent.draft == "Hello"


async def test_a_narrow_panel_shows_replies_and_an_outdated_one_is_not_inserted(sam):
    first = replace(ANSWER.exemplars[0], outdated="Fees says $6, not $5")
    second = replace(ANSWER.exemplars[1], reply="Boil it twice.")
    load = answering(*ANSWER.suggestions, exemplars=(first, second), articles=ARTICLES)
    async with at_desk(sam, (80, 24), load=load) as agent:
        await agent.paste(LEAK)
        assert "≠ outdated" in agent.screen and "Boil it twice." in agent.screen
        await agent.press("ctrl+e", "enter")
        assert "Fees says $6, not $5" in agent.screen and agent.draft == ""
