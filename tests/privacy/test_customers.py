"""Which chats count as one customer's when wording is counted."""

import random
from contextlib import closing

import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.erasure.erase import erase
from eed_assist.erasure.selection import select
from eed_assist.packs import packfile
from eed_assist.packs.installing import install_pack
from eed_assist.packs.packing import make_pack
from eed_assist.retrieval import sync
from eed_assist.settings import Home
from eed_assist.store.database import connect
from tests.privacy.support import index

FORM = "form@shop.example"


def chat(number, author=None, address=None, said="", told="zorblat"):
    asked = Turn("customer", f"Question {number}. {said}", author=author, address=address)
    return Chat(str(number), (asked, Turn("agent", f"Try some {told}.")))


def customers(home, word="zorblat"):
    with closing(sync.open_index(home)) as opened:
        return opened.customers_told(word)


def name(number):
    return "Ana Vel" + "".join(chr(ord("a") + int(digit)) for digit in str(number))


@pytest.mark.parametrize(
    ("senders", "expected"),
    [
        ([("Priya Raman", f"p{n}@mail.example") for n in range(5)], 1),
        ([("Priya Raman", "a@mail.example"), ("RAMAN, Priya", "b@mail.example")], 1),
        ([(None, "+44 7700 900123"), (None, "07700 900123"), (None, "whatsapp:+447700900123")], 1),
        ([("王晓燕", "a@mail.example"), ("王晓燕", "b@mail.example")], 1),
        ([("Priya Raman", "a@mail.example"), (None, "b@x.example", "My name is Priya Raman")], 1),
        ([(None, "a@mail.example"), (None, "07700 900123", "Write to A@mail.example")], 1),
        ([(None, "a@mail.example"), ("Priya Raman", None), ("Priya Raman", "a@mail.example")], 1),
        ([("Priya", "a@mail.example"), ("Priya", "b@mail.example")], 2),
        ([("Website visitor", "a@mail.example"), ("Website visitor", "b@mail.example")], 2),
        ([(name(n), FORM) for n in range(31)], 4),
        ([("Priya Raman", f"p{n}@mail.example") for n in range(21)], 3),
    ],
)
def test_chats_are_joined_by_any_shared_identifier(home, senders, expected):
    index(home, [chat(number, *sender) for number, sender in enumerate(senders)])
    assert customers(home) == expected


def test_a_customer_among_a_forms_many_counts_once(home):
    others = [chat(n, name(n), FORM, told="water") for n in range(60)]
    index(home, others + [chat(n, "Priya Raman", FORM) for n in range(60, 66)])
    assert customers(home) == 1
    assert customers(home, "water") >= 5


@pytest.mark.parametrize("seed", range(3))
def test_counts_follow_the_links_through_imports_and_erasures(home, seed, monkeypatch):
    monkeypatch.setattr(sync, "ERASED_IN_PLACE", 0)
    monkeypatch.setattr(sync, "GROWTH", 1000)
    draw, words = random.Random(seed), ("zorblat", "quibble")
    chats = [
        chat(n, name(draw.randrange(20)), f"{draw.randrange(20)}@x.example", "", draw.choice(words))
        for n in range(24)
    ]
    index(home, chats[:12])
    index(home, chats[12:])
    with closing(connect(home)) as db:
        erase(home, select(home, db, ids=[each.id for each in chats[::5]]))
    del chats[::5]
    groups = []  # of names, addresses and the replies that they were sent
    for asked, reply in (each.turns for each in chats):
        linked = [group for group in groups if {asked.author, asked.address} & group]
        groups = [group for group in groups if group not in linked]
        groups.append({asked.author, asked.address, reply.text}.union(*linked))
    for word in words:
        assert customers(home, word) == sum(f"Try some {word}." in group for group in groups)


@pytest.mark.parametrize(("packed", "own"), [(2, 1), (1, 2)])
def test_the_packs_count_and_the_homes_own_are_not_added(home, tmp_path, packed, own):
    lead = Home(tmp_path / "lead")
    index(lead, [chat(n, address=f"{n}@mail.example") for n in range(packed)])
    make_pack(lead, tmp_path / "team.eedpack")
    index(home, [chat(n + 10, address=f"{n}@mail.example", said="Hm") for n in range(own)])
    install_pack(home, tmp_path / "team.eedpack")
    assert customers(home) == 2
    for further in ("second", "third"):  # packing that home adds them no more than installing did
        make_pack(home, tmp_path / "team.eedpack")
        install_pack(home := Home(tmp_path / further), tmp_path / "team.eedpack")
        assert customers(home) == 2


def test_a_pack_of_a_home_with_a_pack_keeps_the_groups_and_their_customers(home, tmp_path):
    path, lead, agent = tmp_path / "team.eedpack", Home(tmp_path / "a"), Home(tmp_path / "b")
    index(lead, [chat(n, address=f"{n // 2}@mail.example") for n in range(4)])
    make_pack(lead, path)
    index(agent, [chat(n + 10, address=f"{n}@mail.example", said="Hm") for n in range(3)])
    install_pack(agent, path)
    make_pack(agent, path)
    with packfile.opened(path) as pack:
        chats = list(pack.lines(packfile.CHATS, packfile.PackedChat))
    assert sorted(each.group for each in chats) == [0, 0, 0, 1, 1, 1, 1]
    assert len({each.counts_with for each in chats if each.group}) == 2
    install_pack(home, path)
    assert customers(home) == 3
