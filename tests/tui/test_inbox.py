"""The live inbox: what appears, what is sent, and what must not be."""

from contextlib import asynccontextmanager

import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat
from eed_assist.connectors.protocol import HelpdeskError, Unanswered, Unreachable
from eed_assist.connectors.sending.outbox import Outbox
from eed_assist.demo.helpdesk import DemoHelpdesk, InventedCustomer
from eed_assist.desk import controller
from eed_assist.desk.controllers import inbox, replying
from eed_assist.ingest import ingest
from eed_assist.store.outbox import recorded
from tests.connectors.support import command, everything_on_disk
from tests.tui.support import ANSWER, LEAK, StandIn, at_desk, rows

FIRST, _, TO_CHECK = (each.text for each in ANSWER.suggestions)
MAYA, OMAR, INES = "1001", "1002", "1003"
CUSTOMERS = (
    InventedCustomer("Maya Lin", (LEAK, "Thanks")),
    InventedCustomer("Omar Aziz", ("It broke", "Thanks"), "He is a reseller.", "crack.jpg"),
    InventedCustomer("Ines Prado", ("Hello?",)),
)


class Helpdesk(DemoHelpdesk):
    """Its customers write only when a test says so."""

    def __init__(self):
        super().__init__(CUSTOMERS, pause=3600)
        self.sent, self.send_error, self.down = [], None, False

    def open_tickets(self):
        if self.down:
            raise Unreachable("The helpdesk cannot be reached.")
        return super().open_tickets()

    def send(self, ticket, reply):
        if self.send_error:
            raise self.send_error
        self.sent.append((ticket.id, "note" if reply.note else "reply", reply.text))
        return super().send(ticket, reply)

    def solve(self, ticket_id):
        del self._to_say[ticket_id]
        self._changed()

    def change(self, ticket_id, **fields):
        self.tickets[ticket_id] = replace(self.tickets[ticket_id], **fields)


class UndoClock:
    """The seconds in which a reply can be taken back, which pass only when a test says so."""

    def __init__(self):
        self.outbox, self._held = None, []

    def open_outbox(self, *arguments):
        self.outbox = Outbox(*arguments, wait=self._wait)
        return self.outbox

    def _wait(self, event, seconds):
        self._held.append(event)
        event.wait()

    def run_out(self):
        """Whether every reply has now been dealt with."""
        while self._held:
            self._held.pop().set()
        return self.outbox.wait(0)


CLOCK = UndoClock()


@pytest.fixture
def helpdesk(monkeypatch):
    monkeypatch.setattr(inbox, "Outbox", CLOCK.open_outbox)
    return Helpdesk()


@asynccontextmanager
async def at_inbox(home, helpdesk, size=(80, 24), load=StandIn):
    async with at_desk(home, size, load=load, connectors=[helpdesk]) as agent:
        await agent.until(lambda: agent.controller.inbox.problems)
        await agent.rest()
        yield agent


async def let_go(agent):
    """The seconds in which a reply can be taken back run out."""
    await agent.until(CLOCK.run_out)
    await agent.rest()


async def sees(agent, text):
    await agent.until(lambda: text in agent.screen)
    await agent.rest()


async def test_conversations_appear_longest_waiting_first_and_one_key_answers(
    sam, helpdesk, clipboard
):
    async with at_inbox(sam, helpdesk) as agent:
        assert "● Maya Lin ×   ● Omar Aziz   ● Ines Prado" in agent.lines[0]
        for part in ("Sends to Maya Lin <maya.lin@mail.example>", "Enter Send", "F3 Review"):
            assert part in agent.screen
        assert rows(sam, "SELECT * FROM chats") == [], "nothing is stored for only looking"
        await agent.press("enter")
        assert "(about" in agent.screen
        assert "^Z takes it back" in agent.screen
        await agent.press("enter", "ctrl+y")
        assert "Sends to Omar" in agent.screen
        assert helpdesk.sent == []
        await let_go(agent)
        assert "Reply to Maya Lin: ✓ sent" in agent.screen
    assert (helpdesk.sent, clipboard) == ([(MAYA, "reply", FIRST)], [""])
    assert rows(sam, "SELECT sent, outcome FROM log") == [(FIRST, "accepted")]


async def test_notes_and_attachments_show_and_notes_reach_neither_assistant_nor_store(
    sam, helpdesk
):
    read = []

    class Reading(StandIn):
        def suggest(self, turns, **options):
            read.extend(turn.text for turn in turns)
            return self.answer

        def complete(self, turns, draft, focus=""):
            read.append(draft)
            return ""

    helpdesk.change(OMAR, subject="Teapot 77")
    async with at_inbox(sam, helpdesk, load=Reading) as agent:
        await agent.press("ctrl+y")
        for part in (
            "Teapot 77",
            "(attached: crack.jpg)",
            "Sam ┊ Internal note: He is a reseller.",
        ):
            assert part in agent.screen
        await agent.press("ctrl+t", "f1", *"1 more discount")
        assert "Internal note, hidden from Omar" in agent.screen
        await agent.press("enter")
        await let_go(agent)
        assert "Sends to Omar" in agent.screen
    assert helpdesk.sent == [(OMAR, "note", "1 more discount")]
    kept = str([read, rows(sam, "SELECT turns FROM chats"), rows(sam, "SELECT * FROM log")])
    assert ("reseller" in kept, "discount" in kept, "Teapot 77" in kept) == (False, False, True)


async def test_a_notes_draft_is_still_a_note_after_a_restart(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("ctrl+t", *"Rude")
    async with at_inbox(sam, helpdesk) as agent:
        assert ("Internal note" in agent.screen, agent.draft) == (True, "Rude")
        await agent.press("ctrl+t", "ctrl+t", "enter")
        assert "written as an internal note" in agent.screen
    assert helpdesk.sent == []


@pytest.mark.parametrize(
    ("keys", "draft"),
    [
        (["enter", "ctrl+z"], ""),
        ([*"Hi", "enter", "ctrl+y", "ctrl+z"], "Hi"),
        ([*"10 days"], "10 days"),
        (["1", "backspace"], ""),
        (["enter", "escape"], ""),
        ([*"Hi", "enter", "escape"], "Hi"),
    ],
    ids=["undo", "undo from another chat", "typing on", "backspace", "esc", "esc after typing"],
)
async def test_a_reply_that_is_taken_back_is_never_sent(sam, helpdesk, keys, draft):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*keys)
        assert (agent.said, agent.draft) == ([("customer", LEAK)], draft)
        assert "aken back" in agent.screen or keys[-1] == "backspace"
    assert (helpdesk.sent, recorded(sam), rows(sam, "SELECT * FROM log")) == ([], [], [])


async def test_undo_takes_a_reply_back_while_the_next_customers_is_being_typed(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*"Hi", "enter", "ctrl+y", *"So", "ctrl+z", "r")
        assert ("Sends to Omar" in agent.screen, agent.draft) == (True, "Sor")
        await agent.press("ctrl+z", "shift+tab")
        assert ("Sends to Maya" in agent.screen, agent.draft) == (True, "Hi")
    assert (helpdesk.sent, rows(sam, "SELECT * FROM log")) == ([], [])


async def test_a_reply_taken_back_behind_a_draft_outlives_the_app(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*"Hi", "enter", *"So", "ctrl+z")
        assert agent.draft == "So"
    async with at_inbox(sam, helpdesk) as agent:
        await sees(agent, "You took it back")
        await agent.press("escape")
        await agent.until(lambda: agent.draft == "Hi")
    assert helpdesk.sent == []


async def test_a_digit_that_accepted_nothing_is_not_sent_by_the_next_enter(
    sam, helpdesk, monkeypatch
):
    async with at_inbox(sam, helpdesk) as agent:
        with monkeypatch.context() as just_changed:
            just_changed.setattr(replying, "READING_SECONDS", 3600)
            await agent.press("1")
        await agent.press("enter")
        assert (agent.draft, recorded(sam)) == ("1", [])
        await agent.press("enter")
    assert helpdesk.sent == [(MAYA, "reply", "1")]


async def test_a_conversation_that_leaves_while_typing_stops_one_enter(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*"Hi")
        helpdesk.solve(MAYA)
        await sees(agent, "no longer in your inbox")
        await agent.press("enter")
        assert (agent.draft, recorded(sam)) == ("Hi", [])
        await agent.press("enter")
    assert helpdesk.sent == [(MAYA, "reply", "Hi")]


async def test_check_first_and_open_slots_go_to_the_composer(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("f2", "enter", "escape", "f3")
        assert agent.draft == TO_CHECK
    assert helpdesk.sent == []


async def test_a_message_that_comes_while_the_reply_is_held_stops_it(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("enter")
        helpdesk.write(MAYA, "agent", "I have got this one.", "Noor Haddad")
        await let_go(agent)
        assert "Noor │ I have got this one." in agent.screen
        assert "Not sent. Noor Haddad has written meanwhile." in agent.screen
        assert (agent.draft, helpdesk.sent) == (FIRST, [])
        await agent.press("enter")
        await let_go(agent)
    assert helpdesk.sent == [(MAYA, "reply", FIRST)]
    assert rows(sam, "SELECT outcome FROM log") == [("accepted",)]


async def test_a_message_that_comes_while_typing_keeps_the_cursor_and_stops_one_enter(
    sam, helpdesk
):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*"Hllo", "left", "left", "left")
        helpdesk.write(MAYA, "customer", "Never mind", "Maya Lin")
        await sees(agent, "Never mind")
        await agent.press("e", "enter")
        assert (agent.draft, recorded(sam)) == ("Hello", [])
        assert "Maya Lin has written meanwhile" in agent.screen
        await agent.press("enter")
    assert helpdesk.sent == [(MAYA, "reply", "Hello")], "quitting sends what is held"


async def test_a_key_meant_for_the_suggestions_before_a_message_sends_nothing(
    sam, helpdesk, monkeypatch
):
    async with at_inbox(sam, helpdesk) as agent:
        agent.controller.chat.changed_at = -1e9
        monkeypatch.setattr(replying, "READING_SECONDS", 3600)
        helpdesk.write(MAYA, "customer", "Never mind", "Maya Lin")
        await sees(agent, "Never mind")
        await agent.press("enter")
        assert "changed just now" in agent.screen
    assert helpdesk.sent == []


async def test_a_failure_in_another_tab_is_marked_and_its_text_comes_back(sam, helpdesk):
    helpdesk.send_error = HelpdeskError("The helpdesk refused it.")
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*"Hello", "enter", "ctrl+y")
        await let_go(agent)
        assert "! Maya" in agent.lines[0]
        assert "Reply to Maya Lin: NOT SENT" in agent.screen
    async with at_inbox(sam, helpdesk) as agent:
        assert (agent.said, agent.draft) == ([("customer", LEAK)], "Hello")
        assert "Not sent. The helpdesk refused it." in agent.screen
    assert (recorded(sam), rows(sam, "SELECT * FROM log")) == ([], [])


@pytest.mark.parametrize("arrived", [True, False])
async def test_the_agent_settles_a_reply_whose_fate_is_unknown(sam, helpdesk, arrived):
    helpdesk.send_error = Unanswered("No answer came.")
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press(*"Hello", "enter")
        await let_go(agent)
        helpdesk.send_error = None
        assert "may or may not have arrived" in agent.screen
        for keys in (["ctrl+d", "f1"], ["enter"], ["enter"], ["down"] * (2 - arrived), ["enter"]):
            await agent.press(*keys)
        assert agent.draft == ("" if arrived else "Hello")
    assert (helpdesk.sent, recorded(sam)) == ([], [])


async def test_with_the_network_down_it_says_so_and_pasting_works(sam, helpdesk, clipboard):
    helpdesk.down = True
    async with at_inbox(sam, helpdesk) as agent:
        assert "cannot be reached" in agent.screen
        await agent.paste("Where is it?")
        assert "Enter Copy" in agent.screen
        await agent.press("enter")
        helpdesk.down = False
        helpdesk._changed()
        await agent.until(lambda: "cannot be reached" not in agent.screen)
        assert (clipboard[-1], agent.said[0]) == (FIRST, ("customer", "Where is it?"))
        assert "Maya" in agent.lines[0]


async def test_another_customers_pasted_message_is_not_sent_by_the_next_enter(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.paste("I am Bo and my card was declined")
        await agent.press("enter", "ctrl+t")
        assert agent.said == [("customer", "I am Bo and my card was declined")]
        await agent.press("ctrl+y")
        assert ("Sends to Maya" in agent.screen, agent.draft) == (True, "")
    assert helpdesk.sent == []


async def test_an_agent_who_keeps_to_copying_sends_nothing(sam, helpdesk, clipboard):
    sam.save_settings(replace(sam.load_settings(), copy_only=True))
    async with at_inbox(sam, helpdesk) as agent:
        assert "Copies a reply for Maya" in agent.screen
        await agent.press("enter")
        helpdesk.write(MAYA, "agent", "Sorry! Which order is it?", "Sam", mine=True)
        await sees(agent, "Which order is it?")
        assert len(agent.said) == 2
    assert (helpdesk.sent, clipboard[-1]) == ([], FIRST)
    assert rows(sam, "SELECT sent, outcome FROM log") == [("Sorry! Which order is it?", "edited")]


async def test_a_solved_chat_stays_until_the_agent_moves_on_and_returns_as_it_was(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("enter")
        await let_go(agent)
        helpdesk.solve(MAYA)
        helpdesk.solve(INES)
        await sees(agent, "no longer in your inbox")
        await agent.until(lambda: "Ines" not in agent.lines[0])
        await agent.press("ctrl+y")
        assert "Maya" not in agent.lines[0]
        assert rows(sam, "SELECT open FROM chats") == [(0,)]
        helpdesk._to_say[MAYA] = []
        helpdesk.write(MAYA, "customer", "It leaks again", "Maya Lin")
        await agent.until(lambda: "Maya" in agent.lines[0])
        await agent.press("ctrl+y", *"Oh no", "enter")
    assert rows(sam, "SELECT outcome FROM log ORDER BY time") == [("accepted",), ("typed",)]
    assert len(rows(sam, "SELECT * FROM chats")) == 1


async def test_one_key_opens_the_conversation_in_the_browser(sam, helpdesk, monkeypatch, clipboard):
    opened, url = [], "https://desk.example/1001"
    monkeypatch.setattr(controller.webbrowser, "open", opened.append)
    helpdesk.change(MAYA, url=url)
    helpdesk.change(OMAR, url="file:///notes.txt")
    async with at_inbox(sam, helpdesk) as agent:
        for desktop in (True, False):
            monkeypatch.setattr(controller, "has_desktop", lambda desktop=desktop: desktop)
            await agent.press("ctrl+g")
        await agent.press("ctrl+y", "ctrl+g")
        assert "no web page" in agent.screen
    assert (opened, clipboard) == ([url], ["", url])


async def test_what_was_cut_from_a_mail_can_be_read(sam, helpdesk):
    helpdesk.write(MAYA, "customer", "See below", "Maya Lin", whole="See below\n> Charged twice")
    async with at_inbox(sam, helpdesk) as agent:
        assert ("Charged twice" in agent.screen, "^G Whole mail" in agent.screen) == (False, True)
        await agent.press("ctrl+g")
        await sees(agent, "Charged twice")
        await agent.press("enter", "escape")
    assert helpdesk.sent == []


async def test_a_note_cannot_become_a_saved_reply(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("ctrl+t", *"Rude", "ctrl+s")
        assert "A note is not saved" in agent.screen


@pytest.mark.parametrize("written_in", [False, True])
async def test_erased_messages_are_not_stored_again_from_the_helpdesk(sam, helpdesk, written_in):
    helpdesk.write(MAYA, "customer", "I live in Zanzibar", "Maya Lin")
    ingest(sam, [Chat("synced", helpdesk.tickets[MAYA].turns, "demo")])
    async with at_inbox(sam, helpdesk) as agent:
        if written_in:
            await agent.press("x")
            await agent.until(lambda: rows(sam, "SELECT * FROM drafts"))
        assert "Erased" in command("forget", "--matching", "Zanzibar", "--yes")
        if written_in:
            agent.controller.check()
            await sees(agent, "A chat was erased")
            assert "Sends to" not in agent.screen, "the next keys were meant for Maya"
        helpdesk.write(MAYA, "customer", "Any news?", "Maya Lin")
        await agent.until(lambda: "Maya" in agent.lines[0])
        while "Sends to Maya" not in agent.screen:
            await agent.press("ctrl+o")
        await sees(agent, "Any news?")
        await agent.press(*"Soon", "enter")
    assert helpdesk.sent == [(MAYA, "reply", "Soon")]
    assert b"Zanzibar" not in everything_on_disk(sam)
    assert b"Any news?" in everything_on_disk(sam)


async def test_the_next_customer_is_not_one_whom_the_agent_has_just_passed_over(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("ctrl+y")
        for name in ("Ines", "Maya"):
            await agent.press("enter", "ctrl+y")
            assert f"Sends to {name}" in agent.screen


async def test_a_reply_is_handed_to_a_helpdesk_as_a_note_and_does_not_count(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("tab", "f4")
        await let_go(agent)
        assert (agent.draft, agent.said) == ("", [("customer", LEAK)])
    assert (helpdesk.sent, rows(sam, "SELECT * FROM log")) == ([(MAYA, "note", FIRST)], [])


async def test_the_key_bar_shows_a_days_eight_keys_in_a_small_window(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        keys = "Enter Send Tab Edit ^Y Next ^L List ^D Hide F4 Note / Find ^Z Undo ? Help"
        assert agent.lines[-1].split() == keys.split()


async def test_the_list_opens_a_conversation_by_key_or_click(sam, helpdesk):
    async with at_inbox(sam, helpdesk) as agent:
        await agent.press("ctrl+l")
        assert agent.screen.count("●●● ready") == 3
        await agent.press("down", "enter")
        assert "Sends to Omar" in agent.screen
        await agent.click("3 waiting")
        await agent.click("Hello?")
        assert ("Sends to Ines" in agent.screen, helpdesk.sent) == (True, [])
