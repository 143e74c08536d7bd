"""A long history is erased from without a rebuild, and must end as if it had been rebuilt."""

import random
import shutil
from contextlib import closing

import numpy as np
import pytest
import tantivy

from eed_assist import Assistant, files
from eed_assist.chat import Chat, Turn, digest, pairs
from eed_assist.demo import sample
from eed_assist.erasure.erase import sweep
from eed_assist.erasure.forgetting import carry_out, prepare
from eed_assist.files import current_folder
from eed_assist.ingest import ingest
from eed_assist.privacy.lexicon import fingerprint
from eed_assist.retrieval import erasing, schema, sync, writer
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors import writer as vector_writer
from eed_assist.retrieval.vectors.graph import VectorGraph
from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from tests.support import texts, turns

ASKED = "how do I descale the kettle"
ADVICE = "Fill the kettle with zorblat and let it stand."


@pytest.fixture(autouse=True)
def rebuilds(monkeypatch):
    """Every history counts as long, and has a graph. Returns the builds of an index."""
    monkeypatch.setattr(sync, "ERASED_IN_PLACE", 0)
    monkeypatch.setattr(sync, "GROWTH", 10)
    monkeypatch.setattr(vector_writer, "EXACT", 10)
    calls, build = [], writer.build
    monkeypatch.setattr(writer, "build", lambda *given: (calls.append(given), build(*given)))
    return calls


def chat(name, asked, reply, address=None):
    return Chat(str(name), (Turn("customer", asked, address=address), Turn("agent", reply)), "desk")


def usual(count=12):
    return [
        chat(f"u{n}", f"my parcel number {n} is late", "I will chase it.") for n in range(count)
    ]


def advised(count, reply=ADVICE):
    return [chat(n, f"{ASKED}, model {n}", reply) for n in range(count)]


def forget(home, **conditions):
    carry_out(home, prepare(home, **conditions))


def offered(home):
    with Assistant(home) as assistant:
        return " ".join(texts(assistant.suggest(turns(ASKED))))


def holding(home, data):
    return [p.name for p in home.path.rglob("*") if p.is_file() and data in p.read_bytes()]


def rows(home, query):
    with closing(schema.open_tables(current_folder(home.indexes))) as tables:
        return tables.execute(query).fetchall()


def stored_vectors(home, encoder):
    path = embeddings.embeddings_file(current_folder(home.indexes), encoder)
    with closing(embeddings.open_embeddings(path)) as tables:
        return dict(tables.execute("SELECT * FROM embedded")), set(
            tables.execute("SELECT * FROM uses")
        )


def indexed_terms(home):
    """Tantivy compresses its dictionaries, so a search for bytes would miss a term."""
    fields = {"contexts": schema.FIELDS, "replies": ["text"], "styles": ["style"]}
    found = set()
    for name, names in fields.items():
        searcher = tantivy.Index.open(str(current_folder(home.indexes) / name)).searcher()
        found |= {(f, *term) for f in names for term in searcher.terms_with_prefix(f, "")}
    return found


def test_no_byte_remains_while_the_app_is_open(home, encoder, rebuilds):
    asked = "is zorblat safe for a refund"
    secret = [chat("a", asked, "Zorblat is safe."), *advised(6)]
    ingest(home, [*usual(), *secret], [Rule("saved", "Buy more zorblat.")])
    ingest(home, [Chat("a", (*secret[0].turns, Turn("customer", "zorblat it is")), "desk")])
    vectors, _ = stored_vectors(home, encoder)
    traces = [b"zorblat", vectors[digest(asked)], vectors[digest("Buy more zorblat.")]]
    traces += (number.to_bytes(8) for number in (digest(asked), digest(ADVICE), secret[0].key))
    with Assistant(home) as assistant:
        assert ADVICE in texts(assistant.suggest(turns(ASKED)))
        assert all(holding(home, trace) for trace in traces)
        assert "zorblat" in str(indexed_terms(home))

        forget(home, matching="zorblat")

        assert [holding(home, trace) for trace in traces] == [[]] * len(traces)
        assert "zorblat" not in str(indexed_terms(home)).lower()
        assert assistant.reload()
        assert ADVICE not in texts(assistant.suggest(turns(ASKED)))
        assert texts(assistant.suggest(turns("my parcel is late")))[0] == "I will chase it."
    assert len(rebuilds) == 1


def test_wording_that_was_shared_thanks_to_the_chat_is_no_longer_offered(home, rebuilds):
    ingest(home, [*usual(), *advised(3)])
    assert "zorblat" in offered(home)
    forget(home, ids=["0"])
    assert "zorblat" not in offered(home)
    assert len(rebuilds) == 1


def test_a_fact_with_too_few_chats_left_is_masked_in_the_others(home, rebuilds):
    ingest(home, [*usual(), *advised(5, "Ring us on 020 7946 0321 for that.")])
    assert "7946" in offered(home)
    forget(home, ids=["0"])
    assert "7946" not in offered(home) + str(rows(home, "SELECT * FROM chats, meta, wording"))
    assert len(rebuilds) == 1


def test_a_name_is_known_for_as_long_as_a_chat_shows_it(home, rebuilds):
    named = [chat(n, f"my name is Quillon Marsh, about lamp {n}", "Hi Quillon.") for n in range(2)]
    ingest(home, [*usual(), *named])
    for name in "01":
        assert holding(home, fingerprint("quillon").encode())
        forget(home, ids=[name])
    assert not holding(home, fingerprint("quillon").encode())
    assert len(rebuilds) == 1


def test_a_customer_with_fewer_chats_counts_as_fewer_witnesses(home, rebuilds):
    regular = [chat(n, f"{ASKED} {n}", ADVICE, "ann@example.org") for n in range(11)]
    ingest(home, [*usual(), *regular])
    count = "SELECT customers FROM wording WHERE text = 'zorblat'"
    assert rows(home, count) == [(2,)]
    forget(home, ids=[min(regular, key=lambda one: one.key).id])
    assert (rows(home, count), len(rebuilds)) == ([(1,)], 1)


def test_no_paragraph_of_an_erased_mail_stays(home, encoder, rebuilds):
    letter = "Hello,\n\n{}\n\nThanks for writing to us, and have a good day.\n\nThe support team"
    answers = "The money goes back to your card, and shows there within the week. " * 2, ADVICE * 3
    asked = "Can I have a refund, please?", "How do I descale the kettle with zorblat?"
    ingest(
        home,
        [
            chat(n, f"{asked[n % 2]} It is no. {n}.", letter.format(answers[n % 2]))
            for n in range(16)
        ],
    )
    assert holding(home, b"zorblat")
    forget(home, matching="zorblat")
    assert not holding(home, b"zorblat")
    with Assistant(home) as assistant:
        assert "The money goes back" in texts(assistant.suggest(turns(asked[0])))[0]
    assert len(rebuilds) == 1


@pytest.mark.parametrize(
    "step", [(writer.Writer, "remove"), (schema, "write_metadata"), (erasing, "write_ngrams"),
             (files, "make_current"), (files, "remove_old_versions"), (sync.index_queue, "clear")]
)  # fmt: skip
def test_an_erasure_that_stops_at_any_step_is_finished(home, encoder, rebuilds, monkeypatch, step):
    def stop(*_):
        raise KeyboardInterrupt

    ingest(home, [*usual(), *advised(6)])
    with monkeypatch.context() as patch:
        patch.setattr(*step, stop)
        for module in files, sync:  # a killed process tidies nothing
            patch.setattr(module, "remove_old_versions", stop)
        with pytest.raises(KeyboardInterrupt):
            forget(home, matching="zorblat")
    assert "zorblat" not in offered(home)
    sweep(home)
    assert not holding(home, b"zorblat")
    assert "zorblat" not in str(indexed_terms(home))
    assert len(rebuilds) == 1


def test_a_reply_that_a_killed_update_left_goes_too(home, monkeypatch):
    ingest(home, usual())
    with monkeypatch.context() as patch:
        patch.setattr(schema, "write_metadata", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ingest(home, advised(1))
    assert "zorblat" in str(indexed_terms(home))
    forget(home, ids=["0"])
    assert "zorblat" not in str(indexed_terms(home))


def test_enough_erasures_bring_a_rebuild(home, rebuilds, monkeypatch):
    monkeypatch.setattr(sync, "GROWTH", 1.25)
    ingest(home, usual())
    for n in range(4):
        assert len(rebuilds) == 1
        forget(home, ids=[f"u{n}"])
    assert len(rebuilds) == 2


@pytest.mark.parametrize("seed", range(2))
def test_it_ends_as_a_rebuild_with_the_same_lexicon_and_ranker_would(
    home, encoder, rebuilds, tmp_path, monkeypatch, seed
):
    draw = random.Random(seed)
    chats = draw.sample(list(sample.chats()), 70)
    ingest(home, chats[:60])
    for gone in chats[:1], chats[1:7]:
        forget(home, ids=[one.id for one in gone])
    assert len(rebuilds) == 1
    rebuilt = Home(shutil.copytree(home.path, tmp_path / "rebuilt"))
    with closing(open_index(home)) as index:
        monkeypatch.setattr(writer, "style_strength", lambda _: index.metadata.style_weight)
        refresh(rebuilt, full=True)
        with closing(open_index(rebuilt)) as fresh:
            assert index.lexicon.known <= fresh.lexicon.known
            assert index.lexicon.facts <= fresh.lexicon.facts
        monkeypatch.setattr(sync, "_with_leads", lambda *_: index.lexicon)
        refresh(rebuilt, full=True)
        for adjustment in index.folder.glob("ranker-*"):
            shutil.copy(adjustment, current_folder(rebuilt.indexes))
        with closing(open_index(rebuilt)) as fresh:
            assert index.ngrams.vocabulary == fresh.ngrams.vocabulary
            assert np.array_equal(index.ngrams.table, fresh.ngrams.table)
    for table in "chats", "uses", "wording", "(SELECT id, text, uses, chats, time FROM replies)":
        assert rows(home, f"SELECT * FROM {table}") == rows(rebuilt, f"SELECT * FROM {table}")
    assert indexed_terms(home) == indexed_terms(rebuilt)
    assert stored_vectors(home, encoder) == stored_vectors(rebuilt, encoder)
    contexts = [pair.context for one in (*chats[:3], *chats[60:]) for pair in pairs(one.turns)]
    with Assistant(home) as ours, Assistant(rebuilt) as theirs:
        for context in contexts:
            assert texts(ours.suggest(context)) == texts(theirs.suggest(context))


@pytest.mark.parametrize("binary", [False, True])
def test_the_graph_keeps_no_erased_vector_and_still_finds_the_rest(tmp_path, binary):
    draw = np.random.default_rng(0)
    points = draw.normal(size=(1500, 12)) @ draw.normal(size=(12, 384))
    vectors = {n: embeddings.packed("", point) for n, point in enumerate(points, 1)}
    with closing(embeddings.open_embeddings(path := tmp_path / "vectors.db")) as tables:
        tables.executemany("INSERT INTO vectors VALUES (?, NULL, ?)", vectors.items())
        graph = VectorGraph.new(tables, 384, binary=binary)
        graph.add(list(vectors), list(vectors.values()))
        for ids in np.split(draw.permutation(list(vectors))[:900], [1, 300, 600]):
            coded = [row.tobytes() for row in graph._graph.get(ids, "b1" if binary else "i8")]
            assert all(row in graph._graph.save() for row in coded)
            graph.erase(ids.tolist())
            graph.write(path, 1500)
            graph = VectorGraph.read(tables, path, 1500, writable=True)
            saved = graph._graph.save()
            assert not any(row in saved for row in coded)
            vectors = {n: vector for n, vector in vectors.items() if n not in ids}
            found = [graph.search(embeddings.meanings([v])[0], 5)[0] for v in vectors.values()]
            assert set(np.concatenate(found).tolist()) <= vectors.keys()
            assert np.mean([n in near for n, near in zip(vectors, found, strict=True)]) > 0.99
