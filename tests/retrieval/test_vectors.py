"""Vectors follow the index: added a batch at a time, reused, erased and repaired."""

import sqlite3
import threading
from contextlib import closing

import pytest
from typer.testing import CliRunner

from eed_assist import Assistant
from eed_assist.chat import digest
from eed_assist.cli.main import app
from eed_assist.files import current_folder
from eed_assist.ingest import ingest
from eed_assist.retrieval.pair_search import PairSearch
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.vectors import writer as vector_writer
from eed_assist.retrieval.vectors.embeddings import embeddings_file
from eed_assist.retrieval.vectors.encoder import Encoder
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.store.rules import Rule
from eed_assist.suggest import resources
from tests.suggest.support import told
from tests.support import store, texts, turns

COURIER, REPAID = "I will chase the courier for you.", "The money goes back to your card."
BULB = "A fresh bulb usually cures the flicker."
HISTORY = [*told("parcel late", COURIER), *told("refund", REPAID)]


@pytest.fixture
def embedded(monkeypatch):
    """Every text that is embedded for storing."""
    seen, embed = [], Encoder.embed

    def recording(self, texts, threads=None):
        seen.extend(texts)
        return embed(self, texts, threads)

    monkeypatch.setattr(Encoder, "embed", recording)
    return seen


def stored(home, encoder):
    with closing(sqlite3.connect(embeddings_file(current_folder(home.indexes), encoder))) as db:
        return {key for (key,) in db.execute("SELECT digest FROM embedded")}


def first(home, message):
    with Assistant(home) as assistant:
        return texts(assistant.suggest(turns(message)))[0]


def test_only_masked_text_is_embedded_and_only_once(home, encoder, embedded):
    store(home, *HISTORY, ("invoice to zed.quill@example.org", "Done."))
    assert "invoice to {email}" in embedded
    assert not any("quill" in text for text in embedded)
    embedded.clear()
    store(home, ("broken lamp", BULB), source="more")
    refresh(home, full=True)
    assert embedded == ["broken lamp", BULB]


def test_an_erased_chat_takes_its_vector_with_it(home, encoder):
    store(home, *HISTORY, ("broken lamp", BULB))
    own = {digest("broken lamp"), digest(BULB)}
    assert own <= stored(home, encoder)
    assert CliRunner().invoke(app, ["forget", "--matching", "lamp", "--yes"]).exit_code == 0
    assert own.isdisjoint(stored(home, encoder))
    assert not any(b"lamp" in p.read_bytes() for p in home.indexes.rglob("*") if p.is_file())


def test_an_interrupted_run_goes_on_where_it_stopped(home, request, embedded, monkeypatch):
    store(home, *HISTORY)
    encoder = request.getfixturevalue("encoder")
    monkeypatch.setattr(vector_writer, "BATCH", 4)

    def interrupt(label, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        refresh(home, report=interrupt)
    done = len(stored(home, encoder))
    embedded.clear()
    refresh(home)
    assert (done, len(embedded)) == (4, len(stored(home, encoder)) - 4)
    assert first(home, "reimbursement") == REPAID


def test_suggestions_go_on_while_a_long_history_is_embedded(home, request, monkeypatch):
    store(home, *HISTORY)
    request.getfixturevalue("encoder")
    monkeypatch.setattr(resources, "EMBEDDED_AT_ONCE", 0)
    begun, go, embed = threading.Event(), threading.Event(), Encoder.embed

    def held(*arguments):
        begun.set()
        go.wait(60)
        return embed(*arguments)

    monkeypatch.setattr(Encoder, "embed", held)
    with Assistant(home) as assistant:
        assert begun.wait(60)
        assert assistant.status().embedded == 0
        assert texts(assistant.suggest(turns("refund")))[0] == REPAID
        go.set()
        next(t for t in threading.enumerate() if t.name == "embedding").join()
        assert assistant.reload()
        assert assistant.status().embedded is None
        assert texts(assistant.suggest(turns("reimbursement")))[0] == REPAID


def test_the_graph_and_the_newer_vectors_are_searched_together(home, encoder, monkeypatch):
    monkeypatch.setattr(vector_writer, "EXACT", 2)
    store(home, *HISTORY, *told("hello", "Hi.", 20))
    store(home, *told("broken", "We will swap it."), source="more")
    assert len(list(current_folder(home.indexes).glob("*.usearch"))) == 1
    assert first(home, "shipment overdue") == COURIER
    assert first(home, "cracked") == "We will swap it."


def test_few_vectors_are_ever_left_unlinked(home, request, monkeypatch):
    store(home, *HISTORY, *told("hello", "Hi.", 20), *told("broken", "We will swap it.", 20))
    encoder, unlinked = request.getfixturevalue("encoder"), []
    monkeypatch.setattr(vector_writer, "EXACT", 5)
    monkeypatch.setattr(vector_writer, "BATCH", 4)

    def look(*_):
        with closing(VectorIndex(current_folder(home.indexes), encoder)) as vectors:
            unlinked.append(len(vectors._exact))

    refresh(home, report=look)
    refresh(home, full=True, report=look)
    assert 0 < max(unlinked) <= 14 < len(stored(home, encoder)) / 2


def test_a_graph_that_outgrows_whole_vectors_holds_their_signs(home, encoder, monkeypatch):
    def graph_size():
        (path,) = current_folder(home.indexes).glob("*.usearch")
        return path.stat().st_size

    monkeypatch.setattr(vector_writer, "EXACT", 2)
    store(home, *HISTORY, *told("hello", "Hi.", 20))
    whole = graph_size()
    monkeypatch.setattr(vector_writer, "BINARY_FROM", 0)
    store(home, *told("broken", "We will swap it.", 3), source="more")
    assert graph_size() < whole
    assert first(home, "shipment overdue") == COURIER


@pytest.mark.parametrize("pattern", ["vectors-*.db", "*.usearch"])
def test_damaged_vectors_are_made_again(home, encoder, monkeypatch, pattern):
    monkeypatch.setattr(vector_writer, "EXACT", 1)
    store(home, *HISTORY)
    path = next(current_folder(home.indexes).glob(pattern))
    path.write_bytes(b"\x7f" * path.stat().st_size)
    assert first(home, "reimbursement") == REPAID


def test_saved_replies_take_no_place_among_the_nearest_questions(home, encoder, embedded):
    ingest(home, [], [Rule("saved", "Your shipment is late.", title="refund")])
    store(home, *HISTORY)
    embedded.clear()
    refresh(home, full=True)
    assert not embedded
    with closing(VectorIndex(current_folder(home.indexes), encoder)) as vectors:
        for text, reply in ("Your shipment is late.", COURIER), ("refund", REPAID):
            (nearest,) = vectors.nearest(vectors.vector(text), 1, None)
            assert nearest.uses[0].reply == digest(reply)


def test_a_chat_can_be_left_out_of_its_own_exemplars(home, encoder):
    store(home, *HISTORY, ("broken lamp", BULB))
    with closing(open_index(home)) as index, closing(VectorIndex(index.folder, encoder)) as vectors:
        search = PairSearch(index, vectors)
        own = search.exemplars(turns("broken lamp"), 4)[0]
        assert own.reply == digest(BULB)
        assert own.chat not in {u.chat for u in search.exemplars(turns("broken lamp"), 4, own.chat)}


def test_a_new_reply_to_a_known_question_is_found_after_a_reload(home, encoder):
    store(home, *HISTORY, ("broken lamp", BULB))
    with closing(VectorIndex(current_folder(home.indexes), encoder)) as vectors:

        def replies():
            (nearest,) = vectors.nearest(vectors.vector("broken lamp"), 1, None)
            return {use.reply for use in nearest.uses}

        assert replies() == {digest(BULB)}
        store(home, ("broken lamp", REPAID), source="more")
        assert vectors.reload()
        assert replies() == {digest(BULB), digest(REPAID)}
