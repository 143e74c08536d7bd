"""What an erasure keeps out afterwards, and what it lets in."""

import hashlib
import re
from contextlib import closing
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn
from eed_assist.erasure.selection import select
from eed_assist.errors import UserError
from eed_assist.importers.run import import_chats
from eed_assist.packs.installing import install_pack
from eed_assist.packs.packing import make_pack
from eed_assist.settings import Home
from eed_assist.store import erasures, history, live
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats
from eed_assist.store.history import encode_turns
from tests.team.support import command, unpacked


def chat(chat_id, *texts, day=None):
    roles = ("customer", "agent")
    times = (day and f"{day}T10:{at:02}:00Z" for at in range(len(texts)))
    return Chat(chat_id, tuple(Turn(roles[at % 2], texts[at], t) for at, t in enumerate(times)))


def forget(home, *arguments):
    status, said = command(home, "forget", *arguments, "--yes")
    assert status == 0
    return said


def texts(home):
    with closing(connect(home)) as db:
        return [[turn.text for turn in each.turns] for each in own_chats(db)]


def test_a_request_that_matches_nothing_keeps_out_chats_from_before_it(home, traces):
    assert "remembered" in forget(home, "--matching", "zelda@mail.example")
    assert traces("zelda") == []
    said = "Write to Zelda@mail.example", "I will"
    chats = chat("1", *said), chat("2", *said, day="2020-01-01"), chat("3", *said, day="2999-01-01")
    assert import_chats(home, [*chats, chat("4", "Hi", "Hello")]).erased == 2
    assert len(texts(home)) == 2


def test_a_request_that_was_not_agreed_to_is_not_remembered(home, monkeypatch):
    monkeypatch.setattr("sys.stdin.readline", lambda: "n\n")
    assert command(home, "forget", "--matching", "Zelda")[0] == 0
    assert import_chats(home, [chat("1", "I am Zelda", "Hi")]).new == 1


def test_the_preview_counts_by_what_matched(home):
    addressed = Chat("3", (Turn("customer", "Hi", address="ann@mail.example"),), subject="For Ann")
    import_chats(
        home, [chat("1", "I am Ann"), chat("2", "Ann here"), chat("4", "I cannot"), addressed]
    )
    said = forget(home, "--matching", "Ann")
    assert "2 with ann in the messages" in said
    assert "1 with ann@mail.example in the customer's address" in said
    assert "1 with ann in the subject" in said
    assert texts(home) == [["I cannot"]]


@pytest.mark.parametrize("request_", [("--before", "2025-01-01"), ("--chat", "7")])
def test_a_reopened_ticket_comes_back_without_its_erased_start(home, request_):
    old, new = chat("7", "old", "answer", day="2024-01-05"), chat("7", "new", day="2025-06-01")
    import_chats(home, [old])
    forget(home, *request_)
    for _ in range(2):
        assert import_chats(home, [replace(old, turns=old.turns + new.turns)]).shortened == 1
        assert texts(home) == [["new"]]


def test_a_date_is_remembered_here_and_does_not_travel(home, tmp_path):
    agent, old = Home(tmp_path / "agent"), chat("1", "old", "answer", day="2020-01-05")
    import_chats(agent, [old])
    forget(home, "--before", "2025-01-01")
    assert import_chats(home, [old, chat("2", "undated", "answer")]).erased == 1
    make_pack(home, tmp_path / "team.eedpack")
    assert install_pack(agent, tmp_path / "team.eedpack").erased == 0


def test_the_helpdesks_version_counts_for_the_agents_and_erases_it(home, tmp_path):
    lead, path = Home(tmp_path / "lead"), tmp_path / "team.eedpack"
    asked = "My name is Zelda Quimby.", "My order KT-482913 has not come."
    reply = "Sorry, Zelda. Order KT-482913 is with the courier."
    sent = [Turn("customer", text, "2025-03-14T10:00:00Z") for text in asked]
    import_chats(lead, [Chat("41", (*sent, Turn("agent", reply, "2025-03-14T10:02:00Z")), "desk")])
    pasted = Turn("customer", "\n".join(asked), "2025-03-14T10:01:00Z")
    logged = Turn("agent", reply, "2025-03-14T10:01:30Z", outcome="typed")
    with closing(connect(home)) as db:
        live.save(db, live.LiveChatState("a", (pasted, logged), live.Draft(), False), stored=False)
        make_pack(lead, path)
        install_pack(home, path)
        assert history.count(db) == 1
    forget(lead, "--chat", "41")
    make_pack(lead, path)
    assert b"Zelda" not in b"".join(unpacked(path).values())
    assert install_pack(home, path).erased == 1
    assert texts(home) == []


@pytest.mark.parametrize("install_first", [True, False])
def test_a_packs_chat_yields_to_its_copy_and_not_to_its_namesake(home, tmp_path, install_first):
    lead, path = Home(tmp_path / "lead"), tmp_path / "team.eedpack"
    shared = chat("1", "I am Zelda Quimby, and my lamp flickers", "Change the bulb, Zelda.")
    import_chats(lead, [shared, chat("2", "Do you sell tents?", "We do.")])
    make_pack(lead, path)
    steps = [
        lambda: import_chats(home, [shared, chat("2", "My bike is bent", "We fix bikes.")]),
        lambda: install_pack(home, path),
    ]
    for step in steps[::-1] if install_first else steps:
        step()
    with closing(connect(home)) as db:
        assert sorted(record.origin for record in history.records(db)) == [
            "imported",
            "imported",
            "pack",
        ]


def hash_as_0_1_did(db, *marks):
    salt = erasures.salt(db)
    digests = (hashlib.blake2b(mark.encode(), digest_size=16).digest() for mark in marks)
    hashes = (hashlib.blake2b(salt.encode() + d, digest_size=16).hexdigest() for d in digests)
    erasures.remember(db, (), [(salt, value) for value in hashes])


def test_what_0_1_erased_stays_erased_and_its_id_is_free(home):
    erased = chat("1", "I am locked out", "Use your password to sign in to Office365")
    with closing(connect(home)) as db:
        text = "text iamlockedoutuseyourpasswordtosigninto{password}"
        hash_as_0_1_did(db, f"key {erased.key}", text)
    grown = replace(erased, turns=(*erased.turns, Turn("customer", "Thanks")))
    guises = [erased, grown, replace(erased, id="2")]
    assert import_chats(home, [*guises, chat("1", "My bike is bent", "We fix bikes.")]).erased == 3
    assert len(texts(home)) == 1


@pytest.mark.parametrize(
    ("reply", "as_0_1_masked_it"),
    [
        ("Ihr Passwort: Wochenende", "Ihr Passwort: {password}"),  # Now it is a common word.
        ("Password: thanks", "Password: thanks"),
        ("The PIN is 4826 for 4111 1111 1111 1111", "The PIN is {code} for {card}"),
    ],
)
def test_secrets_are_masked_for_the_old_hashes_as_0_1_did(home, reply, as_0_1_masked_it):
    with closing(connect(home)) as db:
        hash_as_0_1_did(db, "text mykilnisbroken" + "".join(as_0_1_masked_it.lower().split()))
    assert import_chats(home, [chat("7", "My kiln is broken", reply)]).erased == 1


def test_a_mail_that_0_1_erased_stays_erased_though_it_is_now_read_differently(home):
    old = Turn("customer", "Without its quote", "2020-01-01T10:00:00Z", id="<a1@mail.example>")
    new = Turn("customer", "Me again", "2999-01-01T10:00:00Z", id="<a2@mail.example>")
    thread = Chat(old.id, (old, Turn("agent", "Hi", old.time, id="<b@mail.example>"), new), "mail")
    with closing(connect(home)) as db:
        hash_as_0_1_did(db, f"key {thread.key}", "text withitsquotehi")
    import_chats(home, [thread])
    assert texts(home) == [["Me again"]]


def test_a_reworded_copy_stays_out_by_the_customers_own_number(home):
    asked = "My order 4455667 has not come"
    import_chats(home, [chat("1", asked, "We will send it again today.")])
    forget(home, "--chat", "1")
    assert import_chats(home, [chat("2", asked, "We will send it once again today!")]).erased == 1
    assert import_chats(home, [chat("3", asked, "That is not one of ours.")]).new == 1


HELLO = "Hi", "Welcome to Fernway! I am Sam, how can I help?"
STOCK = [
    HELLO,
    (*HELLO, "Where is my order?", "Let me check that for you."),
    ("Track My Order", "Sure. Which Fernway order is it?", "1", "One moment, please."),
    ("Wo ist meine Bestellung?", "Einen Moment bitte."),
]


@pytest.mark.parametrize("stock", STOCK)
def test_stock_wording_erases_and_refuses_no_other_chat(home, tmp_path, stock):
    agent, path, bob = Home(tmp_path / "agent"), tmp_path / "team.eedpack", ("I am Bob", "Refunded")
    others = [
        chat("1", *stock, *bob),
        chat("1", *stock, "My tent leaks", day="2026-04-01"),
        chat("5", *stock, day="2026-05-01"),
        chat("6", *stock),
        replace(chat("a", *stock, day="2026-06-01"), source="live"),
    ]
    import_chats(home, [chat("1", *stock)])
    forget(home, "--chat", "1")
    make_pack(home, path)
    import_chats(agent, others)
    assert install_pack(agent, path).erased == 0
    assert import_chats(home, [chat("1", *stock)]).erased == 1
    assert import_chats(home, others).new == len(others)


@pytest.mark.parametrize(
    "said",
    [("my kettle leaks", "Let me check."), ("Where is my order?", "Your kettle is in Leeds.")],
)
def test_one_message_of_its_own_keeps_a_chats_copies_out(home, said):
    import_chats(home, [chat("1", *HELLO, *said)])
    forget(home, "--chat", "1")
    grown = *HELLO, *said, "Thanks"
    copies = chat("1", *grown), chat("1", *grown, day="2026-05-01"), chat("2", *HELLO, *said)
    assert import_chats(home, copies).erased == 3


def test_stock_wording_that_0_1_erased_keeps_out_only_that_chat(home):
    erased = chat("1", "Hi", "Hello")
    with closing(connect(home)) as db:
        hash_as_0_1_did(db, f"key {erased.key}", "text hihello")
    counts = import_chats(home, [erased, replace(erased, id="2"), chat("1", "Hi", "Hello", "Bob")])
    assert (counts.erased, counts.new) == (1, 2)


def test_chats_with_one_id_are_shown_so_that_one_can_be_chosen(home):
    import_chats(home, [chat("1", *HELLO, said) for said in ("kettle leaks", "bike bent")])
    with closing(connect(home)) as db, pytest.raises(UserError) as refusal:
        select(home, db, ids=["1"])
    assert "--source ''  undated  kettle leaks" in str(refusal.value)
    forget(home, "--chat", "1", "--source", re.search(r"'(~\w+)'.*bike", str(refusal.value))[1])
    assert texts(home) == [[*HELLO, "kettle leaks"]]


def test_the_agents_other_chats_show_that_a_shops_own_menu_is_stock(home, tmp_path):
    agent, menu = Home(tmp_path / "agent"), ("Kayak rental", "Kayaks are on the north pier.")
    import_chats(home, [chat("1", *menu)])
    forget(home, "--chat", "1")
    make_pack(home, tmp_path / "team.eedpack")
    import_chats(agent, [chat(str(n), *menu, f"I need {n + 2} paddles") for n in (1, 2, 3)])
    assert install_pack(agent, tmp_path / "team.eedpack").erased == 0


@given(st.lists(st.text("aAßİ .\n\t\xa0", max_size=8), min_size=2, max_size=6))
def test_the_quick_search_for_shared_wording_misses_none(texts):
    ours, *others = [Turn("customer", text) for text in (*texts, f" {texts[0].upper()} ")]
    db = Database(memory=True)
    db["chats"].insert({"key": 1, "origin": "imported", "turns": encode_turns(others)})
    wordings = erasures._wordings([ours])
    with patch.object(erasures, "_START", 3):
        assert erasures._held_elsewhere(db, [], wordings) == wordings & erasures._wordings(others)
