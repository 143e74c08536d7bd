"""From a paste to a reply on the clipboard, with the real assistant."""

import json

import pyperclip

from eed_assist.chat import MAX_MESSAGE_CHARS
from eed_assist.desk.controllers import replying
from eed_assist.desk.stats import gather
from eed_assist.tui.widgets import composer
from tests.tui.support import ASK_PHOTO, LEAK, StandIn, at_desk, rows


async def test_paste_then_one_key_copies_and_logs(shop, clipboard):
    async with at_desk(shop, (80, 24)) as agent:
        await agent.paste(LEAK)
        assert ASK_PHOTO in agent.screen
        await agent.press("enter")
        assert clipboard[-1] == ASK_PHOTO
        assert "Copied for “My kettle" in agent.screen
        assert agent.suggestions, "suggestions follow the agent's own message"
    [(position, suggested, sent, outcome)] = rows(
        shop, "SELECT position, suggested, sent, outcome FROM log"
    )
    assert (position, sent, outcome) == (1, ASK_PHOTO, "accepted")
    assert json.loads(suggested)[0]["text"] == ASK_PHOTO
    assert json.loads(suggested)[0]["chats"]
    stats = gather(shop)
    assert stats.by_agent["Sam"].keys_saved == len(ASK_PHOTO) - 1
    assert list(stats.by_source) == ["history"]


async def test_one_click_accepts_or_edits_and_undo_takes_it_back(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.click("F1 Accept")
        assert agent.said[-1] == ("agent", ASK_PHOTO)
        await agent.press("ctrl+z")
        assert agent.said == [("customer", LEAK)]
        assert rows(shop, "SELECT * FROM log") == []
        assert "Copied for" in agent.screen, "the clipboard still holds it"
        await agent.click("F5 Edit")
        await agent.press("backspace", *", please?", "enter")
    assert rows(shop, "SELECT sent, outcome FROM log") == [(f"{ASK_PHOTO[:-1]}, please?", "edited")]


async def test_a_suggestion_is_cut_by_the_word_at_either_end(sam):
    async with at_desk(sam, (60, 24), load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press("f5", "ctrl+home", "ctrl+delete", "ctrl+end", "ctrl+w", "ctrl+w")
        assert agent.draft.strip() == "about that, Maya. Could you give me the order"


async def test_a_digit_accepts_unless_it_begins_a_typed_reply(shop, monkeypatch):
    monkeypatch.setattr(replying, "TYPING_SECONDS", 60)
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"1 moment / 2?", "enter")
        assert agent.said[1:] == [("agent", "1 moment / 2?")]
        await agent.paste(LEAK)
        first = agent.suggestions[0]
        await agent.press("1")
        assert first in (agent.said[-1][1], agent.draft)


async def test_a_bouncing_enter_sends_once(shop, monkeypatch):
    monkeypatch.setattr(replying, "BOUNCE_SECONDS", 60)
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press("enter")
        await agent.press("enter")
        assert (len(agent.said), agent.draft) == (2, "")


async def test_a_draft_is_completed_from_the_history(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Could you send me a ph")
        await agent.press("right")
        assert agent.draft.startswith("Could you send me a photo")


async def test_ghost_text_is_taken_by_the_word_or_whole(sam):
    async with at_desk(sam, (60, 24), load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Let me lo")
        assert "in a moment." in agent.screen, "it wraps"
        await agent.press("ctrl+right", "ctrl+right")
        assert agent.draft == "Let me look into"
        await agent.press("left", "right")
        assert agent.draft == "Let me look into", "away from the end, the key moves the cursor"
        await agent.press("x", "right")
        assert agent.draft == "Let me look intox"
        await agent.press("backspace")
        await agent.press("right")
        assert agent.draft.endswith("in a moment.")


async def test_a_ghost_that_grows_under_the_key_is_taken_as_it_was_read(sam, monkeypatch):
    monkeypatch.setattr(composer, "READING_SECONDS", 60)
    async with at_desk(sam, load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Your ema")
        agent.desk.composer.offer("Your ema", "il")
        agent.desk.composer.offer("Your ema", "il address")
        await agent.press("right")
        assert agent.draft == "Your email"


async def test_typing_narrows_the_suggestions(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"Thanks, is")
        assert agent.suggestions[0].startswith("Thanks, is it still")
        await agent.press("escape")
        assert agent.suggestions[0] == ASK_PHOTO
        await agent.press(*"Thanks, is it still under warranty? ")
        assert agent.suggestions[0] == ASK_PHOTO, "after a sentence, they can be added to it"


async def test_an_open_slot_must_be_filled_before_the_reply_is_copied(shop, clipboard):
    async with at_desk(shop) as agent:
        await agent.paste("Where is my parcel?")
        await agent.press("enter")
        assert agent.desk.composer.selected_text == "{tracking_id}"
        await agent.press("end", "enter")
        assert "open slot" in agent.screen
        await agent.press("home", "tab", *"AB12", "enter")
    assert clipboard == ["", "Its tracking number is AB12, with the courier."]


async def test_tab_steps_through_the_open_slots(sam, clipboard):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.paste(LEAK)
        await agent.press("f2", "tab")
        assert agent.desk.composer.selected_text == "{date}"
        await agent.press(*"Monday", "tab", *"AB12", "enter")
    assert clipboard[-1].startswith("Parcel AB12 left us on Monday and")


async def test_an_agent_who_speaks_first_is_offered_greetings(sam, clipboard):
    async with at_desk(sam, (80, 24), load=StandIn) as agent:
        await agent.press("ctrl+t")
        assert "F1 Accept" in agent.screen
        await agent.press("escape")
        await agent.press("f1", "enter")
        assert (agent.suggestions, agent.said) == ([], [])
        await agent.press("ctrl+t")
        await agent.press("enter")
        assert agent.said == [("agent", clipboard[-1])]


async def test_check_first_opens_the_composer(shop, clipboard):
    async with at_desk(shop) as agent:
        await agent.paste("I want my money back for the teapot")
        assert "check first" in agent.screen
        await agent.press("f1")
        assert (agent.draft, clipboard) == ("Your refund has been sent.", [""])
        await agent.press("enter")
    assert rows(shop, "SELECT outcome FROM log") == [("accepted",)]


async def test_it_says_when_nothing_answers(shop):
    async with at_desk(shop) as agent:
        await agent.paste("Zebras juggle quinces at dusk")
        assert "Nothing answers this message" in agent.screen


async def test_it_is_plain_whose_words_the_composer_holds(shop):
    async with at_desk(shop) as agent:
        assert "Customer's message" in agent.screen
        await agent.press(*"1 question", "enter")
        assert "Your reply" in agent.screen
        await agent.press("ctrl+t")
        assert "Customer's message" in agent.screen
        await agent.press(*"2 things", "enter")
        assert agent.said == [("customer", "1 question"), ("customer", "2 things")]


async def test_a_paste_goes_into_a_draft_and_one_key_gives_it_to_the_customer(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"See ")
        await agent.paste("Are you there?")
        assert agent.draft == "See Are you there?"
        await agent.press("ctrl+t")
        assert (agent.draft, agent.said[-1]) == ("See ", ("customer", "Are you there?"))


async def test_a_transcript_becomes_turns_that_can_be_corrected(shop):
    whole = f"Maya: Hello\nSam: Hi!\nMaya: {LEAK}"
    async with at_desk(shop) as agent:
        await agent.paste("Maya: Hello\nSam: Hi!")
        await agent.paste(whole)
        assert agent.said == [("customer", "Hello"), ("agent", "Hi!"), ("customer", LEAK)]
        await agent.paste(whole)
        assert "Nothing new" in agent.screen
        await agent.press("ctrl+l", "up", "s", "up", "d", "e")
        await agent.press("!")
        await agent.press("enter")
        assert agent.said == [("customer", "Hi!!"), ("customer", LEAK)]


async def test_a_click_that_raises_the_window_leaves_the_keys_to_the_composer(shop):
    async with at_desk(shop) as agent:
        await agent.paste("Hello there")
        await agent.click("┃ Hello")
        await agent.press(*"ds")
        assert (agent.said, agent.draft) == ([("customer", "Hello there")], "ds")
        await agent.click("┃ Hello", times=2)
        await agent.press("s")
        assert agent.said == [("agent", "Hello there")]


async def test_without_a_system_clipboard_it_does_not_say_copied(shop, monkeypatch):
    def fail(*_):
        raise pyperclip.PyperclipException

    monkeypatch.setattr(pyperclip, "copy", fail)
    async with at_desk(shop, (60, 24)) as agent:
        await agent.paste(LEAK)
        await agent.press("enter")
        assert agent.app.clipboard == ASK_PHOTO  # sent by OSC 52
        assert "Copied" not in agent.screen
        await agent.click("if it won't paste")
        assert ASK_PHOTO in map(str.rstrip, agent.lines)


async def test_watching_offers_new_text_and_stores_nothing_until_taken(shop, clipboard):
    async with at_desk(shop) as agent:
        await agent.press("f9")
        assert "WATCHING" in agent.screen
        clipboard.append(LEAK)
        await agent.until(lambda: LEAK in agent.screen)
        assert rows(shop, "SELECT * FROM chats WHERE origin = 'live'") == []
        await agent.press("f4")
        assert agent.said == [("customer", LEAK)]
        await agent.press("enter")
        agent.controller.pastes.poll_clipboard()
        await agent.rest()
        assert clipboard[-1] == ASK_PHOTO
        assert "Add to this chat" not in agent.screen, "the app's own copy is no news"
        await agent.press("f9")
        assert "WATCHING" not in agent.screen


async def test_a_customers_text_stays_text(shop):
    async with at_desk(shop) as agent:
        await agent.paste("[/b] [@click=app.quit]x[/] \x1b[31mred\x1b]0;t\x07 \u202eevil")
        await agent.press("f1")
        assert "[/b] [@click=app.quit]x[/] red evil" in agent.screen
        await agent.paste("x" * (MAX_MESSAGE_CHARS + 1))
        assert "the limit is 100,000" in agent.screen
        assert all(len(text) < 100 for _, text in agent.said)
