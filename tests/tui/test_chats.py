"""Several chats at once, and the app among other programs."""

import os
import select
import signal
import subprocess
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from textual import events

from eed_assist.chat import Chat, Turn
from eed_assist.files import make_current
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.store.database import connect, set_meta
from eed_assist.suggest.results import Answer, Status
from eed_assist.tui.app import DeskApp
from tests.team.support import make_bundle
from tests.tui.support import ASK_PHOTO, LEAK, Agent, StandIn, at_desk, rows, suggestion

HOURS = "Hi, my name is Maya. When are you open?"


async def test_each_tab_keeps_its_draft_through_a_restart(shop):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        await agent.press(*"One", "ctrl+n")
        await agent.paste(HOURS)
        await agent.press(*"Two")
        assert len(rows(shop, "SELECT * FROM drafts")) == 2, "saved without a clean exit"
    async with at_desk(shop) as agent:
        assert (agent.said, agent.draft) == ([("customer", LEAK)], "One")
        await agent.click("Maya")
        assert (agent.said, agent.draft) == ([("customer", HOURS)], "Two")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_closed_terminal_ends_the_app_and_keeps_the_last_keys(shop):
    terminal, other_end = os.openpty()
    command = [sys.executable, "-c", "from eed_assist.cli.main import run; run()"]
    app = subprocess.Popen(command, stdin=other_end, stdout=other_end, stderr=other_end)
    os.close(other_end)

    def wait_for(text):
        seen = b""
        while text not in seen:
            assert select.select([terminal], [], [], 60)[0]
            seen += os.read(terminal, 1 << 16)

    try:
        wait_for(b"24 chats")
        os.write(terminal, b"Half a thought")
        wait_for(b"thought")
        os.close(terminal)
        app.send_signal(signal.SIGHUP)
        app.wait(30)
    finally:
        app.kill()
    assert "Half a thought" in rows(shop, "SELECT state FROM drafts")[0][0]


async def test_what_is_pasted_and_typed_while_the_app_starts_is_kept(sam):
    app = DeskApp(sam, load=StandIn)
    await app.on_event(events.Paste(LEAK))
    await app.on_event(events.Key("h", "h"))
    async with app.run_test() as pilot:
        agent = Agent(pilot)
        await agent.rest()
        assert (agent.said, agent.draft) == ([("customer", LEAK)], "h")


async def test_the_status_bar_names_whose_reply_was_copied_in_any_tab(shop):
    async with at_desk(shop, (80, 24)) as agent:
        await agent.paste(HOURS)
        await agent.press("enter", "ctrl+n")
        assert "Copied for Maya" in agent.screen
        await agent.paste(LEAK)
        assert "Copied" not in agent.screen, "the customer's message has replaced it"
        assert "Maya" in agent.lines[0]
        assert "My kettle leaks" in agent.lines[0]


async def test_one_key_moves_a_paste_to_the_next_chat_then_to_a_new_one(shop):
    async with at_desk(shop) as agent:
        await agent.paste(HOURS)
        await agent.press("ctrl+n")
        await agent.paste("Hello")
        await agent.paste(LEAK)
        places = []
        for _ in range(3):
            await agent.press("ctrl+g")
            assert agent.said[-1] == ("customer", LEAK)
            places.append([len(chat.turns) for chat in agent.controller.desk.chats])
        assert places == [[2, 1], [1, 1, 1], [1, 2]]
    assert len(rows(shop, "SELECT * FROM chats WHERE origin = 'live'")) == 2


async def test_a_slow_answer_blocks_no_typing_and_is_never_shown_late(sam, clipboard):
    may_answer = threading.Event()

    class Slow(StandIn):
        def suggest(self, turns, **options):
            may_answer.wait(20)
            return super().suggest(turns)

    async with at_desk(sam, load=Slow) as agent:
        may_answer.set()
        await agent.paste("First")
        assert agent.suggestions
        may_answer.clear()
        agent.send_paste("Second")
        agent.send("enter", "f1", *"Hm")
        await agent.until(lambda: agent.draft == "Hm")
        assert (agent.suggestions, clipboard) == ([], [""])
        agent.send("ctrl+n")
        await agent.until(lambda: not agent.said)
        may_answer.set()
        await agent.rest()
        assert agent.suggestions == []


async def test_a_closed_chat_is_an_exemplar_at_once_and_can_be_reopened(shop):
    question, answer = "Do you sell samovars?", "We only stock those in winter."
    async with at_desk(shop) as agent:
        await agent.paste(question)
        await agent.press(*answer, "enter", "ctrl+d", "ctrl+z")
        assert len(agent.said) == 2
        await agent.press("ctrl+d")
        await agent.paste(question)
        assert agent.desk.exemplars.answer.exemplars[0].reply == answer


async def test_a_locked_database_stops_nothing(shop, clipboard):
    async with at_desk(shop) as agent:
        with closing(connect(shop)) as db:
            db.execute("BEGIN IMMEDIATE")
            await agent.paste(LEAK)
            await agent.press("enter")
            await agent.check()
            assert clipboard[-1] == ASK_PHOTO
            assert "Not in the database yet" in agent.screen
        await agent.check()
        assert rows(shop, "SELECT sent FROM log") == [(ASK_PHOTO,)]


async def test_a_forgotten_chat_leaves_the_desk_for_good(shop):
    async with at_desk(shop) as agent:
        await agent.paste(HOURS)
        with closing(connect(shop)) as db:
            db.execute("DELETE FROM chats WHERE origin = 'live'")
        await agent.check()
        assert "Maya" not in agent.screen
    assert rows(shop, "SELECT * FROM chats WHERE origin = 'live'") == []


async def test_a_new_index_and_the_packs_age_show_without_a_restart(shop):
    turns = Turn("customer", "Do you sell samovars?"), Turn("agent", "Only in winter.")
    async with at_desk(shop) as agent:
        await agent.paste(turns[0].text)
        import_chats(shop, [Chat("new", turns, "shop")])
        with closing(connect(shop)) as db:
            set_meta(db, "pack_made", (datetime.now(UTC) - timedelta(days=12)).isoformat())
        refresh(shop)
        await agent.check()
        assert agent.desk.exemplars.answer.exemplars[0].reply == turns[1].text
        assert "pack 12 days old" in agent.screen


async def test_a_new_model_is_used_without_a_restart(shop, tmp_path):
    async with at_desk(shop) as agent:
        await agent.paste(LEAK)
        assert "history only" in agent.screen
        make_current(make_bundle(tmp_path / "model").install(shop).folder)
        await agent.check()
        assert "model on" in agent.screen


async def test_embedding_shows_its_progress_and_leaves_the_suggestions_until_it_ends(sam):
    class Embedding(StandIn):
        embedded, encoder = 0.1, "english"

        def reload(self):
            return True

        def status(self):
            return Status(1240, None, None, self.encoder, self.embedded)

    async with at_desk(sam, load=Embedding) as agent:
        await agent.paste(LEAK)
        shown = agent.suggestions
        Embedding.embedded, Embedding.answer = 0.4, Answer((suggestion("Better."),))
        await agent.check()
        assert ("reading the history 40%" in agent.screen, agent.suggestions) == (True, shown)
        Embedding.embedded = None
        await agent.check()
        assert ("reading" in agent.screen, agent.suggestions) == (False, ["Better."])
        Embedding.encoder = None
        await agent.check()
        assert "matching words only" in agent.screen


async def test_a_crash_report_prints_no_chat_text(sam, capsys):
    def fail():
        quoted = app.controller.chat.turns[0].text
        raise ValueError(quoted)

    app = DeskApp(sam, load=StandIn)
    with pytest.raises(ValueError, match="kettle"):
        async with app.run_test() as pilot:
            await pilot.pause()
            app.controller.pastes.paste(LEAK)
            app.call_later(fail)
            await pilot.pause()
    report = "".join(capsys.readouterr()) + app.crash_report
    assert "ValueError" in report
    assert "kettle" not in report
    assert len(rows(sam, "SELECT * FROM chats")) == 1


async def test_customers_with_one_name_are_told_apart_for_as_long_as_they_are_open(sam):
    async with at_desk(sam, load=StandIn) as agent:
        for topic in ("Kettle", "Teapot", "Teapot"):
            await agent.press("ctrl+n")
            await agent.paste(f"Maya: {topic}\nAgent: Yes?")
        assert agent.lines[0].split()[:8] == [
            "Maya:",
            "Kettle",
            "Maya:",
            "Teapot",
            "(2)",
            "Maya:",
            "Teapot",
            "(3)",
        ]
        await agent.press("right", "ctrl+d")
        await agent.press("enter")
        assert "Your reply to Maya (2)" in agent.screen
        assert "Copied for Maya (2)" in agent.screen


async def test_an_unnamed_tab_keeps_its_title(sam):
    async with at_desk(sam, load=StandIn) as agent:
        await agent.paste(LEAK)
        before = agent.lines[0]
        await agent.paste("Are you still there?")
        assert agent.lines[0] == before
