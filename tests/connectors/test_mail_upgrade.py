"""What release 0.2 stored for a mailbox, where a whole thread was named after its first mail."""

import json
from contextlib import closing

import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat, digest
from eed_assist.ingest import ingest
from eed_assist.settings import Settings
from eed_assist.store import live, outbox
from eed_assist.store.connections import connections
from eed_assist.store.database import connect
from eed_assist.store.schema import m007_mail_absent_conversations
from eed_assist.store.staging import own_stored_chats
from eed_assist.store.synced import set_sync_note
from eed_assist.store.ticket_links import chat_id
from tests.connectors.support import Window, pulled, stored
from tests.tui.support import at_desk

IDA, OLLE = "Ida <ida@home.example>", "Olle <olle@else.example>"


def message_id(mail):
    return mail["Message-ID"].strip("<>")


def old_key(home, first_mail):
    return connections(home)[0].name, f"{digest(message_id(first_mail)):x}"


def as_synced_by_0_2(home):
    """Turn the records of a sync into those of 0.2, and migrate them."""
    with closing(connect(home)) as db, db.conn:
        for each in own_stored_chats(db):
            root = f"{digest(each.chat.id):x}"
            db.execute("UPDATE synced SET id = ? WHERE key = ?", [root, each.key])
        cursor = json.dumps({"INBOX": [1, {1: [1, 1, 0, 0.0]}]})
        set_sync_note(db, connections(home)[0].name, "cursor", cursor)
        for column in ("absent", "from_file"):
            db.execute(f"ALTER TABLE synced DROP COLUMN {column}")
        m007_mail_absent_conversations(db)


def test_synced_chats_are_known_again_and_outlast_a_purge(home, mail):
    questions = [mail.asks(text) for text in ("Oak?", "Ash?")]
    for question in questions:
        mail.answers(question)
    pulled(home)
    before = stored(home)
    as_synced_by_0_2(home)
    for folder in ("INBOX", "Sent"):
        mail.shop.client.select_folder(folder)
        mail.shop.client.move([1], "Trash")
    result = pulled(home)
    assert (result.stored.unchanged, result.deleted, stored(home)) == (1, 0, before)
    assert "kept here: 1" in result.lines[0]


def test_two_customers_who_were_stored_as_one_chat_are_parted(home, mail):
    circular = mail.answers(None, "Closed on Friday.", To=f"{IDA}, {OLLE}")
    for person in (IDA, OLLE):
        mail.asks(f"This is {person[:3]}", From=person, answering=circular)
    pulled(home)
    before = stored(home)
    with closing(connect(home)) as db, db.conn:
        ida, olle = (each.chat for each in own_stored_chats(db))
        for table in ("chats", "synced"):
            db.execute(f"DELETE FROM {table} WHERE key = ?", [olle.key])
    whole = Chat(ida.id, ida.turns + olle.turns, ida.source)
    ingest(home, [whole], synced={ida.key: ida.key}, more_follows=True)
    assert list(map(len, stored(home).values())) == [3]
    as_synced_by_0_2(home)
    assert (pulled(home).lines, stored(home)) == ([], before)


def test_a_reply_that_may_have_arrived_blocks_another_and_can_be_filed(home, mail, opened):
    question = mail.asks()
    seen = frozenset([message_id(question)])
    old = outbox.Outgoing("0" * 32, *old_key(home, question), "Hi", state="unknown", seen=seen)
    outbox.record(home, replace(old, window="ended"))
    window = opened(Window(home))
    (ticket,) = window.waiting()
    moved = window.reports[-1]
    assert window.send(ticket, "Hi again").state == "stopped"
    window.outbox.confirm(moved)
    assert (window.waiting(), len(mail.shop.mails("Sent")), mail.post.delivered) == ([], 1, [])


@pytest.mark.parametrize("is_still_there", [True, False])
async def test_a_draft_moves_to_its_own_customers_tab(home, mail, is_still_there):
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    circular = mail.answers(None, "Closed on Friday.", To="undisclosed-recipients:;")
    for person in (IDA, OLLE):
        mail.asks(From=person, answering=circular)
    with closing(Window(home)) as window, closing(connect(home)) as db:
        turns, name = window.waiting()[0].turns, chat_id(old_key(home, circular))
        live.save(db, live.LiveChatState(name, turns, live.Draft("Dear Ida")), stored=False)
    if not is_still_there:
        mail.shop.client.select_folder("INBOX")
        mail.shop.client.move([1], "Trash")
    for _ in range(2):  # the draft also outlasts a restart
        async with at_desk(home) as agent:
            await agent.until(lambda: agent.controller.inbox.problems)
            chats = agent.controller.inbox.chats
            assert {(c.ticket and c.ticket.address, c.draft.text) for c in chats} == {
                ("ida@home.example" if is_still_there else None, "Dear Ida"),
                ("olle@else.example", ""),
            }
            assert not any(chat.caution for chat in chats)
