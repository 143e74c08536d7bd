"""A task whose answer stands only in an exemplar: where a thing that training never saw is kept."""

import dataclasses
import multiprocessing
import random
from contextlib import closing
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from eed_assist.errors import UserError
from eed_assist.generation.generator import Generator
from eed_assist.generation.registry import switch
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home
from eed_assist.suggest.assistant import Assistant
from tests.faults.homes import copy
from tests.support import store, turns
from tests.trainer.support import TINY, fill, fitted
from trainer.exemplars import ExemplarCache
from trainer.models.base import replies_in

PLACES = ("attic", "cellar", "garden", "kitchen", "shed", "garage", "hall", "porch")
COLOURS = ("red", "blue")
THINGS = ["".join(parts) for parts in product("bdfgk", "aeiou", "lmnrs", "aeiou")]
random.Random(0).shuffle(THINGS)
SEEN, UNSEEN = THINGS[:400], THINGS[400:430]


def exchanges(thing):
    places = random.Random(thing).sample(PLACES, len(COLOURS))
    return [(f"{thing} {colour}", place) for colour, place in zip(COLOURS, places, strict=True)]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("toy"))
    store(home, *(exchange for thing in SEEN for exchange in exchanges(thing) * 2))
    return home


def outcome(home, preset):
    """The share of right replies about unseen things, and the helpful exemplar's mean weight."""
    preset = replace(preset, exemplars=min(preset.exemplars, 2), dropout=0.0, batch_turns=48)
    session = fitted(home, replace(preset, vocabulary=330), 600)
    generator = Generator(session.export(home.path / "bundle"))
    right, weights = [], []
    for thing in UNSEEN:
        known = exchanges(thing)
        exemplars = [(turns(asked), reply) for asked, reply in known][
            : session.plan.preset.exemplars
        ]
        for helpful, (asked, reply) in enumerate(known):
            retrieved = [0.9 if place == helpful else 0.1 for place in range(len(exemplars))]
            decoder = generator.begin(turns(asked), exemplars, retrieved, influence=1)
            right.append(decoder.replies()[0].text == reply)
            weights += decoder.weights[helpful : helpful + 1]
    return np.mean(right), weights


def test_the_papers_model_learns_it_and_favours_the_helpful_exemplar(toy, tmp_path):
    right, weights = outcome(copy(toy, tmp_path), TINY[1])
    assert right > 0.8
    assert np.mean(weights) > 0.9


def test_the_default_model_writes_what_only_its_heaviest_exemplar_holds(toy, tmp_path):
    right, _ = outcome(copy(toy, tmp_path), TINY[0])
    assert right > 0.8


def test_hred_cannot(toy, tmp_path):
    right, _ = outcome(copy(toy, tmp_path), TINY[2])
    assert right < 0.35


@pytest.mark.parametrize("preset", TINY[:2], ids=lambda preset: preset.name)
def test_no_exemplar_comes_from_the_pairs_own_chat_or_a_validation_chat(base, tmp_path, preset):
    session = fitted(copy(base, tmp_path), preset, 1)
    corpus = session.batches.corpus
    replies = replies_in(corpus, session.batches.pieces)
    found = session.batches.exemplars.of(replies)
    rows, columns = np.nonzero(found >= 0)
    chats = corpus.chat_of(found[rows, columns])
    assert len(rows) > len(replies)
    assert (chats != corpus.chat_of(replies[rows])).all()
    assert set(corpus.keys[chats].tolist()) <= set(session.plan.training)


def test_training_reads_the_exemplars_that_serving_would_without_that_chat(tmp_path, encoder):
    """Its messages hold no detail, so that masking them again changes nothing."""
    home, other = fill(Home(tmp_path / "with")), fill(Home(tmp_path / "without"))
    context = turns("Hello, my parcel is late and I would like to know where it is")
    (own,) = store(home, (context[0].text, "Let me see where it has got to."))
    session = fitted(home, TINY[0], 1)
    corpus = session.batches.corpus
    search = dataclasses.replace(session.batches.exemplars.search, usable=set(corpus.keys.tolist()))
    cache = ExemplarCache(corpus, search)
    reply = corpus.chat_starts[:-1][corpus.keys == own.key] + 1
    trained = corpus.keys[corpus.chat_of(cache.of(reply)[0])]
    switch(other, session.export(home.path / "bundle").install(other))
    with Assistant(other) as assistant:
        served = assistant.suggest(context, source="model").exemplars
    # The chat still counts in the words' statistics, which can change the lightest exemplar.
    assert served[0].key == trained[0]
    assert len(set(trained) - {exemplar.key for exemplar in served}) <= 1


@pytest.fixture
def shared_search(base, tmp_path, encoder, monkeypatch):
    """A cache that searches alone, one with two workers, and the replies to search for."""
    monkeypatch.setattr("trainer.exemplars.FEWEST_SHARED", 0)
    batches = fitted(fill(copy(base, tmp_path)), TINY[0], 1).batches
    search = batches.exemplars.search
    with closing(ExemplarCache(batches.corpus, dataclasses.replace(search), 2)) as shared:
        yield batches.exemplars, shared, replies_in(batches.corpus, batches.pieces)


def test_workers_find_what_one_process_does_and_end_with_the_run(shared_search):
    alone, shared, replies = shared_search
    assert alone.search.encoder_folder
    assert np.array_equal(shared.of(replies), alone.of(replies))
    assert np.allclose(shared.weights(replies), alone.weights(replies))
    assert len(multiprocessing.active_children()) == 2
    shared.close()
    assert not multiprocessing.active_children()


def test_a_killed_worker_is_explained(shared_search):
    _, shared, replies = shared_search
    shared.of(replies[:9])
    for worker in multiprocessing.active_children():
        worker.kill()
    with pytest.raises(UserError, match="lack of memory"):
        shared.of(replies)


def test_a_search_that_starts_after_a_rebuild_finds_the_same(base, tmp_path):
    batches = fitted(home := copy(base, tmp_path), TINY[0], 1).batches
    refresh(home, full=True)
    late = ExemplarCache(batches.corpus, dataclasses.replace(batches.exemplars.search))
    replies = replies_in(batches.corpus, batches.pieces[:5])
    # A rebuild may put examples that are equally near into another order.
    assert (late.of(replies) == batches.exemplars.of(replies)).all(1).mean() > 0.8


def test_a_share_of_the_chats_is_decoded_and_only_the_first_epoch_searches(base, tmp_path):
    def retrieve(places):
        searched.extend(places)
        return ExemplarCache._retrieve(batches.exemplars, places)

    session, searched = fitted(copy(base, tmp_path), TINY[0], 1), []
    batches = session.batches
    batches.exemplars = ExemplarCache(batches.corpus, batches.exemplars.search)
    batches.exemplars._retrieve, batches.decoded_share = retrieve, 0.2
    first = [batches.at(step) for step in range(len(batches))]
    assert len(searched) / session.pairs == pytest.approx(0.2, abs=0.1)
    without = next(batch for batch in first if (batch["sources"][:, 0] == -1).all())
    assert batches.model(without).total.isfinite()
    searched.clear()
    for step in range(len(batches), 3 * len(batches)):
        batches.at(step)
    assert not searched
