import queue

import pytest

from eed_assist.connectors.inbox import LinkStatus, TicketLeft
from eed_assist.connectors.protocol import Unanswered, Unreachable
from eed_assist.demo.helpdesk import DemoHelpdesk, InventedCustomer
from eed_assist.store.outbox import recorded
from tests.connectors.support import Window

FIRST = "1001"


@pytest.fixture
def helpdesk():
    helpdesk = DemoHelpdesk(pause=600)
    yield helpdesk
    helpdesk.close()


@pytest.fixture
def window(home, helpdesk):
    return Window(home, helpdesk)


def replies(helpdesk):
    return [entry.text for entry in helpdesk.tickets[FIRST].entries if entry.mine]


def test_a_reply_is_recorded_then_sent_and_its_text_leaves_the_disk(home, helpdesk, window):
    window.send(helpdesk.tickets[FIRST], "It ships on Tuesday.")
    assert [reply.state for reply in window.reports] == ["held", "sending", "sent"]
    assert replies(helpdesk) == ["It ships on Tuesday."]
    assert b"Tuesday" not in (home.outbox / "outbox.db").read_bytes()


def test_a_held_reply_can_be_taken_back(home, helpdesk, window):
    reply = window.outbox.submit(helpdesk.tickets[FIRST], "Oops", delay=600)
    assert recorded(home) == [reply]
    assert window.outbox.cancel(reply.id)
    assert window.outbox.wait(20)
    assert (replies(helpdesk), recorded(home)) == ([], [])
    assert not window.outbox.cancel(window.send(helpdesk.tickets[FIRST], "Hello").id)


def test_quitting_sends_what_is_held_in_order(helpdesk, window):
    for text in ("One", "Two", "Three"):
        window.outbox.submit(helpdesk.tickets[FIRST], text, delay=600)
    window.outbox.close()
    assert replies(helpdesk) == ["One", "Two", "Three"]


@pytest.mark.parametrize(
    ("kind", "state"),
    [("customer", "stopped"), ("agent", "stopped"), ("note", "stopped"), ("bot", "sent")],
)
def test_a_person_who_wrote_meanwhile_stops_it(helpdesk, window, kind, state):
    seen, shown = helpdesk.tickets[FIRST], []
    window.inbox.listeners.append(shown.append)
    helpdesk.write(FIRST, kind, "Never mind", "Sam")
    assert window.send(seen, "Hello").state == state
    assert replies(helpdesk) == ["Hello"] * (state == "sent")
    assert shown[0].entries[-1].text == "Never mind"


def test_the_same_words_do_not_go_twice_unless_the_first_were_seen(helpdesk, window):
    seen = helpdesk.tickets[FIRST]
    assert [window.send(seen, "Hello").state for _ in range(2)] == ["sent", "stopped"]
    assert window.send(helpdesk.tickets[FIRST], "Hello").state == "sent"


def test_an_unknown_reply_blocks_its_chat_until_it_shows_up(home, helpdesk, window, monkeypatch):
    def time_out(ticket, reply):
        raise Unanswered("No answer.")

    seen = helpdesk.tickets[FIRST]
    with monkeypatch.context() as patch:
        patch.setattr(helpdesk, "send", time_out)
        first = window.send(seen, "Hello, *you*")
    assert first.state == "unknown"
    assert Window(home, helpdesk).send(seen, "Hi").state == "stopped"
    helpdesk.write(FIRST, "agent", "Hello, you\n--\nRobin", "Robin", mine=True)
    window.inbox.poll("demo")
    assert (window.reports[-1].id, window.reports[-1].state) == (first.id, "sent")


def test_a_failed_reply_comes_back_at_each_start_until_dismissed(home, helpdesk, window):
    seen = helpdesk.tickets.pop(FIRST)
    failed = window.send(seen, "Hello")
    assert Window(home, helpdesk).reports == []  # its own window is still open
    window.outbox.close()
    later = Window(home, helpdesk)
    assert [(reply.state, reply.text) for reply in later.reports] == [("failed", "Hello")]
    later.outbox.dismiss(failed.id)
    assert recorded(home) == []


def test_the_inbox_says_when_the_helpdesk_is_away_and_back(helpdesk, window, monkeypatch):
    def away():
        raise Unreachable("No network.")

    events = []
    window.inbox.listeners.append(events.append)
    window.inbox.poll("demo")
    with monkeypatch.context() as patch:
        patch.setattr(helpdesk, "open_tickets", away)
        window.inbox.poll("demo")
    window.inbox.poll("demo")
    assert events[3:] == [LinkStatus("demo", problem) for problem in ("", "No network.", "")]


def test_the_demos_customers_write_back_and_make_room(home):
    customers = [InventedCustomer("Ann", ("Hi", "Bye"), note="Careful")] * 2
    window, events = Window(home, DemoHelpdesk(customers, 1, pause=0)), queue.Queue()
    window.inbox.listeners.append(events.put)
    window.inbox.start()
    while (event := events.get(timeout=20)) != TicketLeft(("demo", FIRST)):
        if getattr(event, "id", "") == FIRST and (last := event).waiting_since:
            window.outbox.submit(event, f"Reply {len(event.turns)}")
    window.inbox.close()
    assert [turn.text for turn in last.turns][:3] == ["Hi", "Reply 1", "Bye"]
