"""A task whose answer stands only in an exemplar: where a thing that training never saw is kept."""

import random
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from eed_assist.generation.generator import Generator
from eed_assist.settings import Home
from tests.faults.homes import copy
from tests.support import store, turns
from tests.trainer.support import TINY, fitted
from trainer.model import replies_in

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
            decoder = generator.begin(turns(asked), exemplars)
            right.append(decoder.replies()[0].text == reply)
            weights += decoder.weights[helpful : helpful + 1]
    return np.mean(right), weights


def test_the_papers_model_learns_it_and_favours_the_helpful_exemplar(toy, tmp_path):
    right, weights = outcome(copy(toy, tmp_path), TINY[1])
    assert right > 0.8
    assert np.mean(weights) > 0.9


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
