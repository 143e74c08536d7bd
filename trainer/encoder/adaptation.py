"""Adapting the sentence encoder in the time that a run has for it, if cross-validation approves.

The held-out chats of a small history are too few to judge by. So encoders are adapted without a
third of the chats each, and the whole assistant is tested on that third.
"""

import math
import random
import shutil
import time
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from eed_assist.evaluation.answers import AnswerDetector
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.outcomes import (
    ENOUGH_REPLIES,
    Comparison,
    ReplyScore,
    compare,
    overconfidence,
)
from eed_assist.progress import Report
from eed_assist.retrieval.vectors.encoder import TOKENIZER, Encoder, pretrained_encoder
from eed_assist.retrieval.vectors.encoder_files import trainable_weights, write_encoder
from trainer.cross_validation import FOLDS, fold_order, split_into_folds
from trainer.encoder.bert import Bert
from trainer.encoder.export import export_encoder
from trainer.encoder.fine_tuning import (
    AnsweredQuestion,
    EncoderTrainer,
    answered_questions,
    full_steps,
)
from trainer.session import TrainingSession

TESTED = 300  # answers; a history that has so many in one fold needs no other
MOST_EXAMPLES = 50_000
MOST_TIME = 0.6  # of a run, where every reply holds an answer; and less in proportion
FEWEST_STEPS = 15  # for each encoder; fewer would change nothing
EMBEDDING_TIME = 0.25  # of a run, at most, for embedding the history anew


class Adaptation(NamedTuple):
    comparison: Comparison  # with the pretrained encoder, across the folds
    replies: int  # on which the two were compared
    encoder: Encoder | None  # None if the pretrained one did better


class _Interrupted(Exception):
    pass


@dataclass
class EncoderStage:
    session: TrainingSession
    trainer: EncoderTrainer
    examples: list[AnsweredQuestion]
    step_seconds: float
    export_seconds: float
    embedding_seconds: float  # for the whole history

    @classmethod
    def prepare(cls, session: TrainingSession, seconds: float) -> Self | str:
        """The stage for a run of so many seconds, or else why there is none, or ""."""
        encoder, index = pretrained_encoder(session.home), session.index
        weights = trainable_weights(encoder) if encoder else None
        if not (encoder and weights and seconds) or session.plan.preset.as_published:
            return ""
        wanted, detector = set(session.plan.training), AnswerDetector(c for _, c in index.chats())
        chats = ((key, chat) for key, chat in index.chats() if key in wanted)
        examples = list(islice(answered_questions(chats, detector), MOST_EXAMPLES))
        if len(examples) < ENOUGH_REPLIES:
            return f"it needs {ENOUGH_REPLIES} replies that hold an answer"
        some = [one.question for one in random.Random(0).sample(examples, ENOUGH_REPLIES)]
        encoder.embed_one("")  # loads it
        embedding = _timed(encoder.embed, some) / len(some) * index.pairs
        if embedding > EMBEDDING_TIME * seconds:
            return f"that takes --minutes {math.ceil(embedding / EMBEDDING_TIME / 50)} or more"
        model, seed = Bert.load(weights), session.plan.options.seed
        trainer = EncoderTrainer(model, encoder, session.hardware, seed)
        ends: list[float] = []
        trainer.fit(examples, 3, stepped=lambda done: ends.append(time.monotonic()))
        step = (ends[-1] - ends[0]) / 2
        export = _timed(export_encoder, model, session.folder)
        return cls(session, trainer, examples, step, export, embedding)

    def reserve(self, seconds: float) -> float:
        """The part of a run to keep for it. It also gets what the generator leaves."""
        most = seconds * self._share
        return min(most, self._full_time(folds)) if (folds := self._folds(most)) else 0

    def too_short(self) -> str:
        """Why a run had no time for it."""
        minutes = self._least_time(self._folds(math.inf)) / self._share / 60
        return f"that takes about --minutes {math.ceil(minutes)}"

    @property
    def _share(self) -> float:
        return MOST_TIME * min(1, len(self.examples) / self.session.pairs)

    def run(
        self, deadline: float, report: Report, interrupted: Callable[[], bool]
    ) -> Adaptation | None:
        """None if too little time was left, or on an interrupt."""
        if not (folds := self._folds(deadline - time.monotonic())):
            return None
        sizes = [len(self._without(held)) for held in (*folds, set())]

        def adapt(number: int, held: Set[int], surer: float = 0.0) -> Encoder:
            def stepped(done: float) -> None:
                report("Adapting the sentence encoder", number + done, len(sizes))
                if interrupted():
                    raise _Interrupted

            left = deadline - time.monotonic() - self._overhead(len(folds) - number)
            seconds = max(left * sizes[number] / sum(sizes[number:]), 1e-3)
            model = self.trainer.fit(
                self._without(held), full_steps(sizes[number]), seconds, stepped
            )
            self.session.require_chats()
            return self._written(model, self.session.folder / f"encoder-{number}", surer)

        before: list[ReplyScore] = []
        after: list[ReplyScore] = []
        try:
            for number, held in enumerate(folds):
                encoder = adapt(number, held)
                with holdout(self.session.home, held, replies=2 * TESTED, report=report) as bench:
                    before += bench.outcomes(None, self.trainer.encoder)
                    after += bench.outcomes(None, encoder)
            comparison = compare(after, before)
            final = (
                adapt(len(folds), set(), overconfidence(after, before))
                if comparison.no_worse
                else None
            )
        except _Interrupted:
            return None
        return Adaptation(comparison, len(after), final)

    def _folds(self, seconds: float) -> list[set[int]]:
        """The keys of the chats that each fold tests on: as many folds as the time allows."""
        order = sorted(self.examples, key=lambda one: fold_order(one.chat))
        folds = split_into_folds(one.chat for one in order)
        if len(order) >= FOLDS * TESTED:
            folds = [{one.chat for one in order[:TESTED]}]
        fewest = min(len(folds), math.ceil(FOLDS * ENOUGH_REPLIES / len(order)))
        while len(folds) > fewest and self._full_time(folds) > seconds:
            folds.pop()
        return folds if self._least_time(folds) <= seconds else []

    def _least_time(self, folds: list[set[int]]) -> float:
        return self._overhead(len(folds)) + (len(folds) + 1) * FEWEST_STEPS * self.step_seconds

    def _full_time(self, folds: list[set[int]]) -> float:
        steps = sum(full_steps(len(self._without(held))) for held in (*folds, set()))
        return self._overhead(len(folds)) + steps * self.step_seconds

    def _without(self, held: Set[int]) -> Sequence[AnsweredQuestion]:
        return [example for example in self.examples if example.chat not in held]

    def _overhead(self, folds: int) -> float:
        """Each encoder is exported and embeds the history. A fold also indexes and tests."""
        return (folds + 1) * self.export_seconds + (3 * folds + 2) * self.embedding_seconds

    def _written(self, model: Bert, folder: Path, surer: float) -> Encoder:
        shutil.rmtree(folder, ignore_errors=True)  # a killed run's
        folder.mkdir(mode=0o700)
        pretrained, graph = self.trainer.encoder, export_encoder(model, folder)
        name = f"{pretrained.name} (adapted)"
        return write_encoder(folder, name, graph, pretrained.read(TOKENIZER), surer)


def _timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start
