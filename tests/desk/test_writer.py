import json
from contextlib import closing

import pytest

from eed_assist.desk.state.desk import Desk
from eed_assist.desk.workers.writer import ChatWriter
from eed_assist.store import history, live
from eed_assist.store.database import connect
from eed_assist.suggest.results import Suggestion

CARD = "4111 1111 1111 1111"


@pytest.fixture
def db(home):
    with closing(connect(home)) as database:
        yield database


@pytest.fixture
def open_desk(home):
    writers, errors = [], []

    def opened():
        erased = []
        writer = ChatWriter(
            home,
            on_erased=erased.append,
            on_closed=lambda: None,
            on_rules=lambda: None,
            on_error=errors.append,
        )
        writers.append(writer)
        return Desk(writer), writer, erased

    yield opened
    for writer in writers:
        writer.close()
    assert errors == []


def accept(desk, text, chats=()):
    suggestion = Suggestion(text, "history", text, 0.5, "likely", chats=chats)
    desk.chat.accept(suggestion, "Sam", [suggestion])
    desk.changed()


def log(db):
    return db.execute("SELECT position, sent, outcome FROM log").fetchall()


def test_the_log_follows_corrections_and_undo(open_desk, db):
    desk, writer, _ = open_desk()
    desk.paste("Customer: Hello\nCustomer: It leaks", "")
    accept(desk, "Since when?")
    writer.worker.wait(10)
    assert log(db) == [(2, "Since when?", "accepted")]
    desk.chat.delete(0)
    desk.chat.rewrite(1, "Since when, please?")
    desk.changed()
    writer.worker.wait(10)
    assert log(db) == [(1, "Since when, please?", "edited")]
    for _ in range(3):
        desk.undo()
    writer.worker.wait(10)
    assert log(db) == []


def test_no_secret_reaches_the_disk(open_desk, home):
    desk, writer, _ = open_desk()
    desk.paste(f"My card is {CARD} and my password is tulip77x", "")
    accept(desk, f"I have {CARD} and tulip77x.")
    for draft in (f"Was it tulip77x, or {CARD[:-1]}", f"{CARD}?"):
        desk.chat.write(draft)
        desk.save()
        writer.worker.wait(10)
    stored = b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())
    assert b"I have {card} and {password}." in stored
    assert b"4111 1111" not in stored
    assert b"tulip77x" not in stored


def test_a_reply_outlives_a_locked_database_and_the_app(open_desk, db, home):
    desk, writer, _ = open_desk()
    db.execute("BEGIN IMMEDIATE")
    desk.paste(f"It leaks, and I paid with {CARD}", "")
    accept(desk, "Since when?")
    writer.close()
    assert "locked" in writer.error
    assert all(CARD not in path.read_text() for path in home.desk.iterdir())
    db.conn.rollback()

    desk, writer, _ = open_desk()
    writer.worker.wait(10)
    assert desk.chat.turns[-1].text == "Since when?"
    assert log(db) == [(1, "Since when?", "accepted")]
    assert list(home.desk.glob("*.json")) == []


def test_an_erased_chat_is_not_written_back(open_desk, db):
    desk, writer, erased = open_desk()
    desk.paste("It leaks", "")
    writer.worker.wait(10)
    db.execute("DELETE FROM chats")
    accept(desk, "Since when?")
    writer.worker.wait(10)
    assert erased == [desk.chat.key]
    assert db["chats"].count == db["log"].count == 0


def test_a_waiting_change_to_an_erased_chat_is_dropped(open_desk, db, home):
    desk, writer, _ = open_desk()
    desk.paste("It leaks", "")
    writer.worker.wait(10)
    db.execute("BEGIN IMMEDIATE")
    accept(desk, "Since when?")
    writer.close()
    db.conn.execute("DELETE FROM chats")
    db.conn.commit()
    desk, writer, _ = open_desk()
    writer.worker.wait(10)
    assert desk.chat.blank
    assert db["chats"].count == 0
    assert list(home.desk.iterdir()) == []


def test_a_suggestion_from_an_erased_chat_is_not_logged(open_desk, db):
    desk, writer, _ = open_desk()
    desk.paste("It leaks", "")
    accept(desk, "Since when?", chats=(desk.chat.key,))
    accept(desk, "Which one?", chats=(404,))
    writer.worker.wait(10)
    suggested = [json.loads(row["suggested"]) for row in db["log"].rows]
    assert suggested == [
        [{"text": "Since when?", "source": "history", "chats": [desk.chat.key]}],
        [],
    ]


def test_two_apps_never_hold_the_same_chat(open_desk):
    first, writer, _ = open_desk()
    first.paste("It leaks", "")
    writer.worker.wait(10)
    second, other, _ = open_desk()
    assert second.chat.blank
    second.paste("It smokes", "")
    writer.close()
    other.close()
    assert [chat.title for chat in open_desk()[0].chats] == ["It leaks", "It smokes"]


def test_a_chat_that_another_app_holds_is_not_overwritten(open_desk, db):
    writers = open_desk()[1], open_desk()[1]
    for writer, text in zip(writers, ("First", "Second"), strict=True):
        writer.save(state := live.LiveChatState("shop#42", (), live.Draft(text)))
        writer.worker.wait(10)
    assert live.load(db, state.key).draft.text == "First"


def test_only_a_closed_chat_is_history(open_desk, db):
    desk, writer, _ = open_desk()
    desk.paste("It leaks", "")
    counts = []
    for step in (desk.save, desk.close, desk.undo):
        step()
        writer.worker.wait(10)
        counts.append((history.count(db), db["index_queue"].count))
    assert counts == [(0, 0), (1, 1), (0, 2)]
