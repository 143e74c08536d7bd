import os
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch

from eed_assist.chat import digest, pairs
from eed_assist.errors import UserError
from eed_assist.generation.bundle import bundles, current_bundle
from eed_assist.retrieval.sync import open_index
from eed_assist.suggest.assistant import Assistant
from tests.faults.homes import copy
from tests.support import turns
from tests.team.support import command
from tests.trainer.support import fill
from trainer import checkpoints, pipeline, session
from trainer.loop import Trainer
from trainer.plan import TrainOptions

OPTIONS = TrainOptions("tiny-default", steps=40)
on_cpu = pytest.mark.skipif(torch.cuda.is_available(), reason="only a CPU run repeats exactly")


def weights(home, result):
    saved = checkpoints.load(checkpoints.weights_file(home, result.bundle.name))
    return torch.cat([tensor.flatten().float() for tensor in saved.values()])


def at_step(step, act):
    return pipeline.Callbacks(validated=lambda progress: progress.step == step and act())


def die():
    raise SystemExit


@on_cpu
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(base, tmp_path):
    whole, broken, other = (copy(base, tmp_path / name) for name in "abc")
    expected = weights(whole, pipeline.train(whole, OPTIONS))
    with pytest.raises(SystemExit):
        pipeline.train(broken, OPTIONS, callbacks=at_step(20, die))
    said = []
    resumed = pipeline.train(broken, OPTIONS, callbacks=pipeline.Callbacks(say=said.append))
    assert said[0].startswith("Resuming at step 20")
    assert torch.equal(weights(broken, resumed), expected)
    reseeded = pipeline.train(other, TrainOptions("tiny-default", steps=40, seed=1))
    assert not torch.equal(weights(other, reseeded), expected)


def test_ctrl_c_keeps_the_best_model_so_far(base, home):
    copy(base, home.path)
    callbacks = at_step(20, lambda: signal.raise_signal(signal.SIGINT))
    result = pipeline.train(home, OPTIONS, use=True, callbacks=callbacks)
    assert result.bundle.manifest.steps == 21
    assert result.bundle.manifest.validation_loss == min(loss for _, _, loss in result.curve)
    with Assistant(home) as assistant:
        answer = assistant.suggest(turns("where is my order?"), source="model")
    assert answer.weighed_by == "model"
    assert sum(exemplar.weight for exemplar in answer.exemplars) == pytest.approx(1)


def test_ctrl_c_during_the_export_keeps_the_model_too(base, home):
    def report(label, done, total):
        if label == "Exporting":
            signal.raise_signal(signal.SIGINT)

    options, callbacks = TrainOptions("tiny-default", steps=2), pipeline.Callbacks(report)
    result = pipeline.train(copy(base, home.path), options, use=True, callbacks=callbacks)
    assert current_bundle(home).name == result.bundle.name


def test_a_refresh_continues_from_the_last_model(base, home):
    copy(base, home.path)
    first = pipeline.train(home, OPTIONS, use=True)
    fill(home, 130)
    second = pipeline.train(home, OPTIONS)
    assert second.bundle.manifest.parent == first.bundle.name
    assert second.bundle.seen() > first.bundle.seen()
    assert second.curve[0][2] < first.curve[0][2]


def test_a_run_by_time_ends_within_it_and_uses_most_of_it(base, home, monkeypatch):
    """The clock is the test's own: a step takes two seconds, and an export fifteen."""
    clock = [1000.0]

    def taking(seconds, work):
        def timed(*arguments):
            clock[0] += seconds
            return work(*arguments)

        return timed

    monkeypatch.setattr(time, "monotonic", lambda: clock.append(clock[0] + 1e-3) or clock.pop(0))
    monkeypatch.setattr(Trainer, "_step", taking(2, Trainer._step))
    monkeypatch.setattr(session, "export", taking(15, session.export))
    result = pipeline.train(copy(base, home.path), TrainOptions("tiny-default", minutes=2))
    assert 105 < clock[0] - 1000 <= 120
    assert result.curve[-1][2] < result.curve[0][2]


def test_a_broken_export_shows_before_any_training(base, home, monkeypatch):
    def refuse(model, bundle):
        raise UserError("The exported model differs")

    monkeypatch.setattr(session, "check", refuse)
    monkeypatch.setattr(Trainer, "_step", None)
    with pytest.raises(UserError, match="differs"):
        pipeline.train(copy(base, home.path), OPTIONS)


def test_only_the_training_chats_reach_the_recalled_replies_and_their_priors(base, home):
    bundle = pipeline.train(copy(base, home.path), TrainOptions("tiny-default", steps=2)).bundle
    training, chats = bundle.keys("training"), dict(open_index(home).chats())
    uses = Counter(digest(p.reply.text) for key in training for p in pairs(chats[key].turns))
    arrays = np.load(bundle.folder / "replies.npz")
    assert len(training) < len(chats)
    assert dict(zip(arrays["ids"], np.exp(arrays["priors"]).round(), strict=True)) == uses


def test_the_command_says_what_became_of_the_model(base, home):
    code, said = command(copy(base, home.path), "train", "--preset", "tiny-default", "--steps", 2)
    assert code == 0
    assert "kept but not in use" in said
    assert not current_bundle(home)


def test_too_few_chats_are_refused(home):
    with pytest.raises(UserError, match="needs 20 chats with a reply and there are 5"):
        pipeline.train(fill(home, 5), OPTIONS)


def test_two_processes_train_one_model_as_well_as_one_does(base, home, tmp_path):
    copy(base, home.path)
    options = TrainOptions("tiny-paper", steps=60)
    alone = pipeline.train(copy(base, tmp_path / "alone"), options, device="cpu")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    here = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1"]
    train = ["-m", "tests.trainer.support", "train", "--preset", "tiny-paper", "--steps", "60"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    subprocess.run(
        [*torchrun, *here, *train, "--device", "cpu"],
        check=True,
        cwd=Path(__file__).parents[2],
        env=environment,
    )
    (together,) = bundles(home)
    expected = alone.bundle.manifest.validation_loss
    assert expected < 0.95 * alone.curve[0][2]
    assert together.manifest.validation_loss == pytest.approx(expected, rel=0.05)
