import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat, Turn, pairs
from eed_assist.importers.run import import_chats
from eed_assist.store import history, live, usage
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats


def at(minute, day=14):
    return f"2025-03-{day}T09:{minute:02}:00Z"


LOGGED = (
    Turn("customer", "My kettle leaks.\nIt is a week old.", at(1)),
    Turn("agent", "Sorry to hear that.", at(2), outcome="accepted", via="history", keys=1),
    Turn("customer", "Can I get a new one?", at(3)),
    Turn("agent", "Yes, it ships today.", at(4), outcome="accepted", via="model", keys=1),
)
SENT = Chat(
    "4101",
    (
        Turn("customer", "Hi", at(0)),
        Turn("customer", "My kettle leaks.", at(0)),
        Turn("customer", "It is a week old.", at(1)),
        Turn("agent", "Sorry to hear that.", at(2)),
        Turn("customer", "Can I get a new one?", at(3)),
        Turn("agent", "Yes, it ships tomorrow.", at(5)),
    ),
    "zendesk",
)
EXPORTED = Chat("a1", LOGGED, "live")


def on_desk(home, *, is_open=False):
    db = connect(home)
    live.save(db, live.LiveChatState("a1", LOGGED, live.Draft(), is_open), stored=False)
    return db


def assert_superseded(db):
    (chat,) = own_chats(db)
    assert [turn.text for turn in chat.turns] == [turn.text for turn in SENT.turns]
    assert [(turn.outcome, turn.via, turn.keys) for _, turn, _ in usage.sent_replies(db)] == [
        ("accepted", "history", 1),
        ("edited", "model", 1),
    ]
    assert [pair.reply.text for pair in pairs(chat.turns)] == ["Yes, it ships tomorrow."]


def test_the_helpdesks_version_takes_a_live_chats_place(home):
    db = on_desk(home)
    assert import_chats(home, [SENT]).superseded == 1
    assert import_chats(home, [SENT]).unchanged == 1
    assert_superseded(db)
    assert {row["key"] for row in db.table("log").rows} == {SENT.key}


@pytest.mark.parametrize(
    "imports", [[[SENT], [EXPORTED]], [[EXPORTED], [SENT]], [[EXPORTED, SENT]]]
)
def test_an_agents_export_and_the_helpdesks_meet_in_any_order(home, imports):
    for chats in imports:
        import_chats(home, chats)
    again = import_chats(home, [EXPORTED])
    assert (again.new, again.updated, again.unchanged) == (0, 0, 1)
    assert_superseded(connect(home))


def test_an_open_chat_stays_on_the_desk_until_it_is_closed(home):
    db = on_desk(home, is_open=True)
    assert list(own_chats(db)) == [EXPORTED]
    import_chats(home, [SENT, EXPORTED])
    assert live.load(db, EXPORTED.key) == live.LiveChatState("a1", LOGGED, live.Draft())
    on_desk(home)
    import_chats(home, [SENT])
    assert_superseded(db)


@pytest.mark.parametrize(
    "turns",
    [
        (*SENT.turns[:4], Turn("customer", "I want my money back."), SENT.turns[5]),
        tuple(replace(turn, time=at(0, day=20)) for turn in SENT.turns),
        SENT.turns[:3],
    ],
    ids=["opens alike", "another day", "exported too early"],
)
def test_other_chats_leave_a_live_one_alone(home, turns):
    db = on_desk(home)
    import_chats(home, [replace(SENT, turns=turns)])
    assert EXPORTED in own_chats(db)


def test_one_helpdesk_chat_replaces_only_one_of_two_equal_live_chats(home):
    import_chats(home, [EXPORTED, replace(EXPORTED, id="a2"), SENT])
    assert sorted(chat.source for chat in own_chats(connect(home))) == ["live", "zendesk"]


def test_a_chat_that_was_open_during_the_import_counts_once_when_it_is_closed(home):
    db = on_desk(home, is_open=True)
    import_chats(home, [SENT])
    on_desk(home)
    assert [record.key for record in history.records(db)] == [SENT.key]


def test_an_export_from_before_the_chat_was_over_does_not_count_beside_it(home):
    db = on_desk(home)
    import_chats(home, [replace(SENT, turns=SENT.turns[:5])])
    assert [record.key for record in history.records(db)] == [EXPORTED.key]
    import_chats(home, [SENT])
    assert [record.key for record in history.records(db)] == [SENT.key]


def test_a_shared_menu_does_not_make_a_live_chat_another_customers(home):
    menu = Turn("customer", "I would like to speak to a live agent, please", at(1))
    replies = (Turn("agent", f"Hi {name}, your refund is done.", at(2)) for name in ("Ann", "Bob"))
    chats = [Chat("1", (menu, next(replies)), source) for source in ("live", "zendesk")]
    import_chats(home, chats)
    assert list(own_chats(connect(home))) == chats
