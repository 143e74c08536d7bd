"""Erasing a helpdesk's ticket reaches the desk's copy and the outbox, and no other ticket."""

import time
from contextlib import closing

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.erasure.erase import erase
from eed_assist.erasure.selection import select
from eed_assist.importers.run import import_chats
from eed_assist.store import live
from eed_assist.store.database import connect, writing
from eed_assist.store.outbox import Outgoing, record, recorded
from eed_assist.store.synced import SyncedChat, note_synced

ASKED = Turn("customer", "My zorblat broke", "2020-01-05T10:00:00Z", id="900001")
TICKET = Chat("42", (ASKED,), "zendesk")


@pytest.fixture
def db(home):
    import_chats(home, [TICKET])
    with closing(connect(home)) as connection:
        yield connection


def answer(home, db, connection, asked, text):
    """Leave a draft on the desk, and a reply in the outbox whose fate is unknown."""
    state = live.LiveChatState(f"{connection}#42", (asked,), live.Draft(text))
    live.save(db, state, stored=False)
    record(home, Outgoing(connection, connection, "42", text, state="unknown", time=time.time()))


def mark_synced(db):
    with writing(db):
        note_synced(db, "shop", [SyncedChat("42", "", 0, TICKET.key, 0)])


@pytest.mark.parametrize(("synced", "chat_id"), [(True, "42"), (True, "shop#42"), (False, "42")])
def test_every_copy_of_the_ticket_goes_and_its_namesake_stays(home, db, traces, synced, chat_id):
    if synced:
        mark_synced(db)
    answer(home, db, "shop", Turn("customer", ASKED.text) if synced else ASKED, "Try quibbleton")
    other = Turn("customer", "It leaks", "2021-01-05T10:00:00Z", id="900001")
    answer(home, db, "other", other, "Try snarfwick")

    erase(home, select(home, db, ids=[chat_id]))

    assert traces("zorblat") == traces("quibbleton") == []
    assert [reply.text for reply in recorded(home)] == ["Try snarfwick"]
    assert live.open_keys(db) == [live.live_key("other#42")]


def test_erasing_by_age_spares_a_new_reply_to_an_old_ticket(home, db):
    mark_synced(db)
    answer(home, db, "shop", Turn("customer", "Again!", "2024-01-05T10:00:00Z"), "Try snarfwick")
    erase(home, select(home, db, before="2021-01-01"))
    assert [row["id"] for row in db["chats"].rows] == ["shop#42"]
    assert len(recorded(home)) == 1
