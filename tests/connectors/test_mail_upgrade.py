"""What release 0.2 stored for a mailbox, where a whole thread was named after its first mail."""

import json
from contextlib import closing

import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat, Turn, digest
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


def circular_answered_by(home, mail, *people):
    """The key of the one tab that 0.2 had for it, and each customer's turns."""
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    circular = mail.answers(None, "Closed on Friday.", To=f"{IDA}, {OLLE}")
    for person in people:
        mail.asks(From=person, answering=circular)
    with closing(Window(home)) as window:
        return old_key(home, circular), [ticket.turns for ticket in window.waiting()]


def save_tab(home, key, turns, draft=""):
    with closing(connect(home)) as db:
        live.save(db, live.LiveChatState(chat_id(key), turns, live.Draft(draft)), stored=False)


def bin_the_first_mail(mail):
    mail.shop.client.select_folder("INBOX")
    mail.shop.client.move([1], "Trash")


async def tabs(home):
    """Each tab's recipient, and the text that waits in it."""
    async with at_desk(home) as agent:
        await agent.until(lambda: agent.controller.inbox.problems)
        assert not any(chat.caution for chat in agent.controller.inbox.chats)
        return {
            chat.ticket and chat.ticket.address: chat.draft.text
            or "".join(reply.text for reply in chat.outgoing.values())
            for chat in agent.controller.inbox.chats
        }


async def test_a_draft_moves_to_its_conversations_new_tab(home, mail):
    key, (turns,) = circular_answered_by(home, mail, IDA)
    save_tab(home, key, turns, "Dear Ida")
    for _ in range(2):  # the draft also outlasts a restart
        assert await tabs(home) == {"ida@home.example": "Dear Ida"}


@pytest.mark.parametrize("is_still_there", [True, False])
async def test_a_draft_in_two_customers_tab_goes_to_neither(home, mail, is_still_there):
    key, (idas, _) = circular_answered_by(home, mail, IDA, OLLE)
    save_tab(home, key, idas, "Thursday is fine")  # Olle's mail was shown as a note
    expected = {None: "Thursday is fine", "olle@else.example": ""}
    if is_still_there:
        expected["ida@home.example"] = ""
    else:
        bin_the_first_mail(mail)
    assert await tabs(home) == expected


@pytest.mark.parametrize("is_still_there", [True, False])
async def test_an_unsent_reply_in_two_customers_tab_goes_to_neither(home, mail, is_still_there):
    key, (idas, olles) = circular_answered_by(home, mail, IDA, OLLE)
    save_tab(home, key, (*idas, *olles, Turn("agent", "Thursday is fine", outcome="typed")))
    seen = frozenset(turn.id for turn in (*idas, *olles))
    reply = outbox.Outgoing("0" * 32, *key, "Thursday is fine", seen=seen, window="ended")
    outbox.record(home, reply)
    if not is_still_there:
        bin_the_first_mail(mail)
    found = await tabs(home)
    assert found.pop(None) == "Thursday is fine" and set(found.values()) == {""}
