from hypothesis import given, settings
from hypothesis import strategies as st

from eed_assist.connectors.tickets import Ticket, TicketEntry
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.suggest.results import Suggestion

STEPS = "customer", "colleague", "note", "accept", "arrive", "come back"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(STEPS), max_size=14))
def test_each_message_stands_once_and_an_accept_stays_an_accept(steps):
    chat, entries, leaving, accepted = TicketChat("desk#1"), [], [], []

    def write(kind, text, **more):
        entries.append(TicketEntry(f"m{len(entries)}", kind, text, **more))

    for number, step in enumerate(["customer", *steps]):
        stored = ()
        if step == "accept":
            text = "One moment." if number % 2 else "Could you send a photo?"
            chat.accept(Suggestion(text, "history", text, 0.5, "likely"), "Sam", ())
            leaving.append(text)
            accepted.append(text)
        elif step == "arrive" and leaving:
            write("agent", f"{leaving.pop(0)}\n\nSam", mine=True)
        elif step == "come back":
            chat, stored = TicketChat(chat.id), chat.turns
        elif step != "arrive":
            write("agent" if step == "colleague" else step, f"{step} {number}")
        ticket = Ticket("desk", "1", tuple(entries))
        chat.update(ticket, stored)
        assert [turn.id for turn in chat.turns if turn.id] == [turn.id for turn in ticket.turns]
        assert [turn.text for turn in chat.turns if not turn.id] == leaving
        own = [turn.text.split("\n")[0] for turn in chat.turns if turn.outcome == "accepted"]
        assert own == accepted
