from contextlib import closing

import msgspec
import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat, Record, Turn
from eed_assist.erasure import erase as erasing
from eed_assist.erasure.erase import erase, erase_recorded
from eed_assist.erasure.retention import apply_retention
from eed_assist.erasure.selection import select
from eed_assist.errors import UserError
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home, Settings
from eed_assist.store import erasures, history, live
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule, add_rules, all_rules
from eed_assist.store.staging import Batch


@pytest.fixture
def db(home):
    """A second connection that stays open, as the app's does."""
    with closing(connect(home)) as connection:
        yield connection


def ids(db):
    return sorted(record.chat.id for record in history.records(db))


def test_no_byte_of_an_erased_chat_remains(home, db, chats, traces):
    offers = (live.Offer("Sorry about the zorblat trouble.", "history", (chats[0].key,)),
              live.Offer("Hello", "history", (chats[1].key,)))  # fmt: skip
    time = "2024-01-01T00:00:00+00:00"
    turns = Turn("customer", "hi"), Turn("agent", "One moment", time, outcome="typed")
    live.save(db, live.LiveChatState("a", turns, live.Draft(), offers={time: offers}), stored=False)
    Batch(db).add_all([Record(chats[0].key, "imported", chats[0])])
    (home.folder(home.checkpoints) / "last.pt").write_text("zorblat")
    assert len(traces("zorblat")) > 2

    erase(home, select(home, db, ids=["1"]))

    assert traces("zorblat") == []
    assert traces("quibbleton")
    assert ids(db) == ["2", "3"]
    assert '"Hello"' in db.execute("SELECT suggested FROM log").fetchone()[0]


def test_matching_covers_drafts_open_chats_and_saved_replies(home, db, chats, traces):
    hello = (Turn("customer", "hi"),)
    live.save(db, live.LiveChatState("a", hello, live.Draft("about zorblat")), stored=False)
    live.save(db, live.LiveChatState("b", hello, live.Draft("other")), stored=False)
    unsaved = live.LiveChatState("c", hello, live.Draft("a zorblat"))
    side_file = home.folder(home.desk) / f"{unsaved.key}.json"
    side_file.write_bytes(msgspec.json.encode({"state": unsaved, "stored": False}))
    add_rules(db, [Rule("saved", "Try the zorblat"), Rule("saved", "Try again")])

    erase(home, select(home, db, matching="ZORBLAT"))

    assert traces("zorblat") == []
    assert live.open_keys(db) == [live.live_key("b")]
    assert [rule.text for rule in all_rules(db)] == ["Try again"]


def test_conditions_narrow_each_other(home, db, chats):
    def chosen(**conditions):
        return [chat.id for chat in select(home, db, **conditions).chats.values()]

    assert chosen(before="2020-06-05") == ["1"]
    assert chosen(before="2021-01-01", matching="quibbleton") == ["2"]
    assert chosen(matching="445-5669") == ["3"]


@pytest.mark.parametrize(
    "conditions", [{}, {"ids": ["9"]}, {"ids": ["1"]}, {"matching": " a"}, {"before": "03/04/20"}]
)
def test_an_unclear_request_is_refused(home, db, chats, conditions):
    import_chats(home, [Chat("1", (Turn("customer", "another desk's chat"),), "other")])
    with pytest.raises(UserError):
        select(home, db, **conditions)


def test_an_erased_chat_does_not_come_back_in_any_guise(home, db, chats):
    erase(home, select(home, db, ids=["1"]))
    turns = chats[0].turns
    reworded = (turns[0], Turn("agent", "Oh no."), turns[2], Turn("customer", "still broken"))
    alike = Chat("new", (turns[0], turns[1], Turn("customer", "never mind")), "other")
    guises = [chats[0], replace(chats[0], source="other"), Chat("x", reworded, "other")]
    assert import_chats(home, [*guises, alike]).erased == 3
    assert ids(db) == ["2", "3", "new"]


def test_hashes_from_another_home_erase_the_copy_here(home, db, chats, traces, tmp_path):
    lead = Home(tmp_path / "lead")
    import_chats(lead, [replace(chats[0], source="export", id="77")])
    with closing(connect(lead)) as leads:
        erase(lead, select(lead, leads, ids=["77"]))
        erasures.remember(db, erasures.all_erasures(leads))

    assert erase_recorded(home) == 1
    assert traces("zorblat") == []
    assert erase_recorded(home) == 0


def test_an_erasure_that_was_cut_short_is_finished_later(home, db, chats, traces, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(erasing, "sweep", lambda *_: None)
        erase(home, select(home, db, ids=["1"]))
    refresh(home)
    assert set(traces("zorblat")) <= {"chats.db", "chats.db-wal"}
    assert apply_retention(home) == 0
    assert traces("zorblat") == []


def test_retention_is_off_until_it_is_set(home, db, chats):
    assert apply_retention(home) == 0
    home.save_settings(Settings(retention_days=30))
    assert apply_retention(home) == 2
    assert ids(db) == ["3"]
