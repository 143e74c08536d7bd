"""What gets the room, and what catches the eye."""

import pytest
from msgspec.structs import replace

from tests.tui.support import ANSWER, ARTICLES, LEAK, answering, at_desk, exemplar, suggestion
from tests.tui.test_frames import FRAME

LONG = "We replace any kettle that leaks, and collect the old one from your door. " * 2


async def test_only_the_customers_open_words_are_bold(sam):
    async with at_desk(sam, load=answering(suggestion("Since when?"))) as agent:
        await agent.paste("Hello there")
        await agent.press("enter")
        await agent.paste(LEAK)
        bold = "".join(agent.styled("bold", agent.desk.conversation))
        assert LEAK in bold and "Hello there" not in bold
        assert "Since" not in "".join(agent.styled("bold", agent.desk.suggestions))


async def test_a_long_mail_is_shown_from_its_start(sam):
    async with at_desk(sam, (80, 24), load=answering(*ANSWER.suggestions)) as agent:
        await agent.paste("\n".join(f"This is sentence {n}." for n in range(40)))
        assert "sentence 0." in agent.screen and "sentence 39." not in agent.screen


async def test_a_small_window_holds_the_marked_suggestion_whole_and_an_exemplar(sam):
    offered = (suggestion(f"{LONG}End{n}.") for n in range(3))
    async with at_desk(sam, (80, 24), load=answering(*offered, frame=FRAME)) as agent:
        await agent.paste(f"{LEAK}. " * 9)
        assert "End0." in agent.screen and "61%" in agent.screen
        await agent.press("down")
        assert "End1." in agent.screen


@pytest.mark.parametrize("size", [(80, 30), (120, 36)], ids=str)
async def test_an_exemplar_shows_its_answer_and_slight_ones_are_folded(sam, size):
    asked = "Dear all,\n\nWhat a week it was. My kettle drips.\n\nYours, {name}"
    exemplars = exemplar(1, asked, "Descale it.", 0.98, "kettle"), exemplar(2, "Hi", "Odd.", 0.02)
    async with at_desk(sam, size, load=answering(exemplars=exemplars)) as agent:
        await agent.paste(LEAK)
        assert "Descale it." in agent.screen and "+1 with hardly any weight" in agent.screen
        assert "Dear all" not in agent.screen and "Odd." not in agent.screen
        await agent.press("ctrl+e")
        assert "Dear all" in agent.screen and "Odd." in agent.screen


async def test_no_article_is_shown_twice(sam):
    quoted = replace(suggestion(ARTICLES[0].text, "article"), title=ARTICLES[0].title)
    async with at_desk(sam, (160, 45), load=answering(quoted, articles=ARTICLES)) as agent:
        await agent.paste(LEAK)
        assert agent.screen.count("A kettle that leaks") == agent.screen.count("Warranty ›") == 1


async def test_undoing_a_draft_that_needed_a_scroll_bar_leaves_the_composer_empty(sam):
    async with at_desk(sam, (80, 24), load=answering(suggestion("Line.\n" * 20))) as agent:
        await agent.paste(LEAK)
        await agent.press("tab")
        await agent.press("ctrl+z")
        assert agent.draft == ""
