"""Messages' ids and addresses are stored and go no further. A subject goes on only masked."""

from contextlib import closing

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.packs.packfile import opened
from eed_assist.packs.packing import make_pack
from eed_assist.retrieval.sync import refresh
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats

ASKED = Turn("customer", "Where is it?", id="<zq1@mail>", address="zq2@example.org")
CHAT = Chat(
    "1", (ASKED, Turn("agent", "On its way.", id="zq3")), "mail", "Invoice for zq4@example.org"
)


def test_they_are_stored_and_a_fuller_export_adds_them(home):
    bare = tuple(Turn(turn.role, turn.text) for turn in CHAT.turns)
    for chat in Chat("1", bare, "mail"), CHAT, Chat("1", bare, "mail"):
        import_chats(home, [chat])
    with closing(connect(home)) as db:
        assert list(own_chats(db)) == [CHAT]


def test_they_reach_neither_the_index_nor_a_pack(home, tmp_path):
    import_chats(home, [CHAT])
    refresh(home)
    make_pack(home, tmp_path / "team.eedpack")
    with opened(tmp_path / "team.eedpack") as pack:
        written = [pack.read(name) for name in pack.contents.files]
    written += (path.read_bytes() for path in home.indexes.rglob("*") if path.is_file())
    assert any(b"Invoice for {email}" in data for data in written)
    assert any(b"On its way" in data for data in written)
    assert not any(b"zq%d" % n in data for data in written for n in range(1, 5))
