"""Adapting the sentence encoder in the time that a run has for it, if cross-validation approves.

The held-out chats of a small history are too few to judge by. So encoders are adapted without a
third of the chats each, and the whole assistant is tested on that third.
"""

import math
import random
import shutil
import time
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from eed_assist.chat import Chat, digest, pairs
from eed_assist.evaluation.answers import SAMPLED_CHATS, AnswerDetector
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
from trainer.encoder.bert import Bert
from trainer.encoder.export import export_encoder
from trainer.encoder.fine_tuning import (
    AnsweredQuestion,
    EncoderTrainer,
    answered_questions,
    full_steps,
)
from trainer.session import TrainingSession

FOLDS = 3
TESTED = 300  # answers; a history that has so many in one fold needs no other fold
MOST_EXAMPLES = 50_000
# The least share of a history's replies that must answer a question. A scripted chat has fewer,
# and adapting gained nothing there: see docs/model.md.
ANSWER_SHARE = 0.25
MOST_TIME = 0.6  # the share of a run that adapting gets if every reply is an answer, else less
FEWEST_STEPS = 15  # for each encoder; fewer would change nothing
EMBEDDING_TIME = 0.25  # the largest share of a run that embedding the history anew may take


class Adaptation(NamedTuple):
    comparison: Comparison  # with the pretrained encoder, across the folds
    replies: int  # on which the two were compared
    encoder: Encoder | None  # the adapted one, or None if the pretrained one did better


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
    def prepare(
        cls, session: TrainingSession, seconds: float, say: Callable[[str], None]
    ) -> Self | None:
        """The stage for a run of so many seconds, if there is anything to adapt."""
        encoder, index = pretrained_encoder(session.home), session.index
        weights = trainable_weights(encoder) if encoder else None
        if not (encoder and weights and seconds) or session.plan.preset.as_published:
            return None
        wanted, detector = set(session.plan.training), AnswerDetector(c for _, c in index.chats())

        def chats() -> Iterator[tuple[int, Chat]]:
            return ((key, chat) for key, chat in index.chats() if key in wanted)

        sample = list(islice(chats(), SAMPLED_CHATS))
        replies = sum(1 for _, chat in sample for _ in pairs(chat.turns))
        if sum(1 for _ in answered_questions(sample, detector)) < ANSWER_SHARE * replies:
            return None
        examples = list(islice(answered_questions(chats(), detector), MOST_EXAMPLES))
        if len(examples) < ENOUGH_REPLIES:
            say(
                f"Adapting the sentence encoder needs {ENOUGH_REPLIES} replies that hold an answer."
            )
            return None
        some = [one.question for one in random.Random(0).sample(examples, ENOUGH_REPLIES)]
        encoder.embed_one("")  # loads the encoder, which must not be timed
        embedding = _timed(encoder.embed, some) / len(some) * index.pairs
        if embedding > EMBEDDING_TIME * seconds:
            say(_needs_longer(_embeddings(1) * embedding / _time_share(examples, session)))
            return None
        model, seed = Bert.load(weights), session.plan.options.seed
        trainer = EncoderTrainer(model, encoder, session.hardware, seed)
        ends: list[float] = []
        trainer.fit(examples, 3, stepped=lambda done: ends.append(time.monotonic()))
        step = (ends[-1] - ends[0]) / 2
        export = _timed(export_encoder, model, session.folder)
        return cls(session, trainer, examples, step, export, embedding)

    def reserve(self, seconds: float) -> float:
        """The seconds of a run to keep for this stage. It also gets what the generator leaves."""
        most = seconds * _time_share(self.examples, self.session)
        return min(most, self._full_time(folds)) if (folds := self._folds(most)) else 0

    def too_short(self) -> str:
        """Tells how long a run must be to have time for this stage."""
        return _needs_longer(
            self._least_time(self._folds(math.inf)) / _time_share(self.examples, self.session)
        )

    def run(
        self, deadline: float, report: Report, interrupted: Callable[[], bool]
    ) -> Adaptation | None:
        """None if too little time was left, or on an interrupt."""
        if not (folds := self._folds(deadline - time.monotonic())):
            return None
        sizes = [len(self._without(held)) for held in (*folds, set())]

        def adapt(number: int, held: Set[int], overconfident_by: float = 0.0) -> Encoder:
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
            return self._written(model, self.session.folder / f"encoder-{number}", overconfident_by)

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
        order = sorted(self.examples, key=lambda one: digest("fold", str(one.chat)))
        chats = list(dict.fromkeys(one.chat for one in order))
        folds = [set(chats[first::FOLDS]) for first in range(FOLDS)]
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
        """The seconds that the stage spends outside training."""
        return (folds + 1) * self.export_seconds + _embeddings(folds) * self.embedding_seconds

    def _written(self, model: Bert, folder: Path, overconfident_by: float) -> Encoder:
        shutil.rmtree(folder, ignore_errors=True)  # a killed run may have left it
        folder.mkdir(mode=0o700)
        pretrained, graph = self.trainer.encoder, export_encoder(model, folder)
        name = f"{pretrained.name} (adapted)"
        return write_encoder(folder, name, graph, pretrained.read(TOKENIZER), overconfident_by)


def _time_share(examples: Sequence[AnsweredQuestion], session: TrainingSession) -> float:
    return MOST_TIME * min(1, len(examples) / session.pairs)


def _embeddings(folds: int) -> int:
    """The work besides training and export, in units of embedding the whole history once.

    A fold embeds, indexes and tests. The final encoder embeds for its test, and for use.
    """
    return 3 * folds + 2


def _needs_longer(seconds: float) -> str:
    minutes = math.ceil(1.2 * seconds / 60)  # with a margin, since timings vary
    return f"This run is too short to adapt the sentence encoder: that needs --minutes {minutes}."


def _timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start
