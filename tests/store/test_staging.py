import subprocess
import sys
import threading

import pytest

from eed_assist.chat import Chat, Record, Turn
from eed_assist.erasure.erase import erase
from eed_assist.erasure.selection import select
from eed_assist.files import current_folder
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.store import history, index_queue
from eed_assist.store.database import connect, writing
from eed_assist.store.export import own_chats
from eed_assist.store.staging import CHUNK, staged

KILLED = """
import os
from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.settings import Home

def chats():
    yield from (Chat(str(n), (Turn("customer", "Hi"),)) for n in range(1000))
    os._exit(9)

import_chats(Home.locate(), chats())
"""


def chat(number):
    return Chat(str(number), (Turn("customer", f"Question {number}"),))


def many(then):
    yield from map(chat, range(CHUNK + 1))
    then()


def test_an_import_that_fails_leaves_nothing(home):
    with pytest.raises(ZeroDivisionError):
        import_chats(home, many(lambda: 1 / 0))
    db = connect(home)
    assert [db.table(name).count for name in ("chats", "batches", "index_queue")] == [0, 0, 0]


def test_a_killed_import_shows_nothing_and_the_next_clears_it(home):
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == 9
    db = connect(home)
    assert (db.table("chats").count > 0, history.count(db)) == (True, 0)
    import_chats(home, [chat(1)])
    assert db.table("chats").count == 1


def test_two_imports_at_once_neither_harm_nor_double_each_other(home):
    db, second = connect(home), threading.Thread(target=import_chats, args=(home, [chat(0)]))

    def meanwhile():
        second.start()
        second.join(0.2)
        with writing(db):  # the app can write, and sees no part of the import
            assert history.count(db) == 0

    import_chats(home, many(meanwhile))
    second.join()
    assert history.count(db) == CHUNK + 1


def test_erased_chats_stay_out_even_if_erased_during_the_import(home):
    db = connect(home)
    import_chats(home, many(lambda: erase(home, select(home, db, ids=["0"]))))
    assert history.count(db) == CHUNK
    assert import_chats(home, [chat(0)]).erased == 1


def test_secrets_are_masked_before_they_are_stored(home):
    import_chats(home, [Chat("1", (Turn("customer", "My card is 4111 1111 1111 1111"),))])
    assert next(own_chats(connect(home))).turns[0].text == "My card is {card}"


def test_a_batch_can_replace_pack_rows_which_are_never_exported(home):
    db = connect(home)
    for key in (1, 2):
        with staged(db, home) as batch:
            batch.add_all([Record(key, "pack", chat(key))])
            with writing(db):
                batch.drop_older_pack()
                batch.publish()
    assert [record.key for record in history.records(db)] == [2]
    assert [row["key"] for row in db.table("index_queue").rows] == [1, 1, 2]
    assert not list(own_chats(db))


def test_an_update_that_was_stopped_before_it_cleared_the_queue_is_not_growth(home, monkeypatch):
    import_chats(home, map(chat, range(10)))
    refresh(home)
    built = current_folder(home.indexes)
    import_chats(home, map(chat, range(12)))
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(index_queue, "clear", lambda *_: 1 / 0)
        refresh(home)
    refresh(home)
    assert current_folder(home.indexes) == built
