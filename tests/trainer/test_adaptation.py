"""A history whose topics a random encoder cannot tell, since a few words carry them."""

import copy
import random
import string

import pytest
import torch

from eed_assist.errors import UserError
from eed_assist.generation.registry import switch
from eed_assist.retrieval.lexical import query
from eed_assist.retrieval.vectors.encoder import MODEL, home_encoder
from eed_assist.retrieval.vectors.encoder_files import install_from
from eed_assist.suggest.assistant import Assistant
from tests.stand_in_encoder import stand_in_weights
from tests.support import store, turns
from tests.trainer.support import TINY, fitted
from trainer import pipeline
from trainer.encoder import export, fine_tuning
from trainer.encoder.adaptation import EncoderStage
from trainer.encoder.bert import Bert
from trainer.encoder.export import export_encoder
from trainer.plan import TrainOptions

DRAW = random.Random(0)
TOPICS = ("parcel", "refund", "broken", "late", "password", "invoice")
ANSWERS = {
    topic: " ".join("".join(DRAW.choices("aeioubdfgk", k=6)) for _ in range(8)) for topic in TOPICS
}
NOISE = [a + b for a in "qxz" for b in string.ascii_lowercase[:7]]
OPTIONS = TrainOptions("tiny-default", minutes=60)


def asked(topic):
    return " ".join([*DRAW.sample(NOISE, 9), topic])


@pytest.fixture
def pretrained(home, tmp_path, monkeypatch):
    DRAW.seed(1)
    # Words and spellings would solve the task without any encoder.
    monkeypatch.setattr("eed_assist.retrieval.vectors.regression.SPELLING_WEIGHT", 0)
    monkeypatch.setitem(query.WEIGHTS, "fields", {"context": 1.0})
    monkeypatch.setattr("trainer.session.FEWEST_STEPS", 2)
    monkeypatch.setattr("trainer.loop.PATIENCE", 1)
    monkeypatch.setattr(fine_tuning, "LEARNING_RATE", 0.01)
    monkeypatch.setattr(fine_tuning, "DROPPED_TOKENS", 0)  # one token alone carries the topic
    monkeypatch.setattr(fine_tuning, "ANCHOR", 0)
    monkeypatch.setattr(fine_tuning, "EPOCHS", 12)
    monkeypatch.setattr("eed_assist.evaluation.answers.ROUTINE_SHARE", 0.5)
    folder = stand_in_weights(tmp_path / "weights")
    encoder = install_from(folder, home.encoders, "own", lambda f: export_encoder(Bert.load(f)))
    store(home, *((asked(topic), ANSWERS[topic]) for topic in TOPICS * 24))
    return encoder


def right(home):
    questions = [(asked(topic), ANSWERS[topic]) for topic in TOPICS * 10]
    with Assistant(home) as assistant:
        answers = [(assistant.suggest(turns(text)), answer) for text, answer in questions]
    return sum([s.text for s in found.suggestions[:1]] == [answer] for found, answer in answers)


def separation(encoder):
    vectors = encoder.embed([asked(topic) for topic in TOPICS for _ in range(2)])
    cosines = vectors[::2] @ vectors[1::2].T
    return cosines.diagonal().mean() - cosines.mean()


def test_an_adapted_encoder_goes_into_use_with_its_model_and_out_again(home, pretrained):
    result = pipeline.train(home, OPTIONS)
    assert result.current
    assert result.adaptation.replies == result.bundle.manifest.chats
    assert home_encoder(home).folder == result.bundle.folder
    assert separation(home_encoder(home)) > separation(pretrained) + 0.2
    assert right(home) >= 48  # of 60, where chance gives 10
    switch(home, None)
    assert home_encoder(home).identity == pretrained.identity


def test_an_encoder_that_fails_cross_validation_is_dropped(home, pretrained, monkeypatch):
    def scrambled(self, examples, steps, *others, **named):
        model = fit(self, examples, min(steps, 3), *others, **named)
        model.words.weight[:] = model.words.weight[model.words.weight[:, 0].gt(0).long() + 2]
        return model

    fit = fine_tuning.EncoderTrainer.fit
    monkeypatch.setattr(fine_tuning.EncoderTrainer, "fit", scrambled)
    result = pipeline.train(home, OPTIONS, use=True)
    assert result.adaptation.comparison.gain < 0
    assert MODEL not in result.bundle.manifest.files


def test_training_by_steps_leaves_the_encoder_alone(home, pretrained):
    result = pipeline.train(home, TrainOptions("tiny-default", steps=2))
    assert MODEL not in result.bundle.manifest.files


def test_an_export_is_refused_for_a_wrong_graph_and_not_for_what_int8_loses(tmp_path, monkeypatch):
    def shifted(write, by):
        def written(model, *arguments):
            changed = copy.deepcopy(model)
            changed.layers[-1].output_norm.bias += by * torch.randn(32)
            write(
                changed,
                lambda feed: {"last_hidden_state": changed(feed["input_ids"])},
                *arguments[1:],
            )

        return written

    torch.manual_seed(0)
    model = Bert.load(stand_in_weights(tmp_path / "weights"))
    ids, coarse = {"input_ids": torch.arange(7)[None]}, shifted(export.write_graph, 0.11)
    axes = {"input_ids": [1]}
    monkeypatch.setattr(export, "quantise", lambda _, to: coarse(model, None, ids, to, axes))
    assert export_encoder(model)
    monkeypatch.setattr(export, "write_graph", coarse)
    with pytest.raises(UserError, match=r"differs from PyTorch's \(cosine 0\.[89]"):
        export_encoder(model)


def test_a_history_of_mostly_courtesies_is_neither_adapted_to_nor_remarked_on(home, pretrained):
    store(home, *((f"hello {n}", "Hi!", "thanks", "Welcome!", "bye", "Bye!") for n in range(200)))
    session, said = fitted(home, TINY[0], 1), []
    assert EncoderStage.prepare(session, 3600, said.append) is None
    assert not said
