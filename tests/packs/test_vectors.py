"""A pack carries the vectors of its own texts, and of no others."""

import json
import sqlite3
from contextlib import closing

import pytest

from eed_assist.chat import Chat, digest
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.importers.run import import_chats
from eed_assist.packs.installing import install_pack
from eed_assist.packs.packing import make_pack
from eed_assist.retrieval.sync import refresh
from eed_assist.retrieval.vectors.embeddings import embeddings_file
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.store.rules import Rule
from tests.packs.test_packs import answers
from tests.packs.test_refusals import repacked
from tests.support import turns
from tests.team.support import command, rule, unpacked

RARE = "Does the quokka kettle whistle?"


def stored(home, encoder, query):
    with closing(sqlite3.connect(embeddings_file(current_folder(home.indexes), encoder))) as tables:
        return set(tables.execute(query))


def test_installing_embeds_nothing_and_gives_the_leads_answers(
    lead, home, path, encoder, tmp_path, monkeypatch
):
    (article := tmp_path / "scale.md").write_text("# Scale\n\nBoil the kettle with vinegar in it.")
    command(lead, "articles", "add", article)
    rule(lead, Rule("saved", "A new seal cures most leaks.", title="Leaks"))
    make_pack(lead, path)
    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "try_out", lambda self: None)
        patch.setattr(Encoder, "embed", lambda self, texts, threads: pytest.fail(str(texts)))
        install_pack(home, path)
    for query in "SELECT * FROM uses", "SELECT * FROM embedded":
        assert stored(home, encoder, query) == stored(lead, encoder, query)
    assert answers(home) == answers(lead)


def test_no_vector_of_a_text_that_stays_behind_travels(lead, path, encoder):
    held_back, removed = "Hello Dmitri Varga, it is on its way.", "This reply was a mistake."
    rule(lead, Rule("saved", held_back), Rule("saved", removed))
    import_chats(lead, [Chat("rare", turns(RARE, "It whistles twice."))])
    refresh(lead)
    command(lead, "rules", "remove", "saved", removed)
    make_pack(lead, path)
    assert digest(RARE).to_bytes(8) in unpacked(path)["vectors.bin"]
    command(lead, "forget", "--chat", "rare", "--yes")
    make_pack(lead, path)
    for text in held_back, removed, RARE:
        assert digest(text).to_bytes(8) not in unpacked(path)["vectors.bin"]


def test_a_chat_that_the_agent_erased_gets_no_vector_from_a_pack(lead, home, path, encoder):
    import_chats(lead, [Chat("rare", turns(RARE, "It whistles twice."))])
    make_pack(lead, path)
    install_pack(home, path)
    assert (digest(RARE),) in stored(home, encoder, "SELECT digest FROM embedded")
    command(home, "forget", "--matching", "quokka", "--yes")
    install_pack(home, path)
    assert (digest(RARE),) not in stored(home, encoder, "SELECT digest FROM embedded")


def test_vectors_are_checked(lead, home, path, encoder, tmp_path):
    make_pack(lead, path)
    files, other = unpacked(path), tmp_path / "other.eedpack"
    for changes in {"vectors.bin": files["vectors.bin"][1:]}, {"examples.jsonl": b"[1, [[2]]]"}:
        with pytest.raises(UserError, match="nothing was changed"):
            install_pack(home, repacked(path, other, changes))
    # An example that points past its chat's end is worked out again.
    lines = map(json.loads, files["examples.jsonl"].splitlines())
    wrong = "".join(json.dumps([key, [[one[0][0], 99, *one[0][2:]]]]) + "\n" for key, one in lines)
    install_pack(home, repacked(path, other, {"examples.jsonl": wrong.encode()}))
    uses = "SELECT * FROM uses"
    assert stored(home, encoder, uses) == stored(lead, encoder, uses)
