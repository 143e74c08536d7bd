"""One training run, from a plan to a checked bundle."""

import math
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch

from eed_assist.errors import UserError
from eed_assist.generation.bundle import Bundle, Manifest
from eed_assist.generation.tokenizer import Tokenizer
from eed_assist.retrieval.index import Index, Reply
from eed_assist.retrieval.vectors.sync import usable_encoder
from eed_assist.settings import Home
from trainer import checkpoints
from trainer.batches import Batches
from trainer.corpus import Corpus
from trainer.devices import DeviceContext
from trainer.exemplars import ExemplarCache, ExemplarSearch
from trainer.export import EMBEDDED_REPLIES, check, export
from trainer.loop import Budget, Trainer, TrainState
from trainer.models.attentive import AttentiveModel
from trainer.models.base import Model
from trainer.models.baselines import LstmModel, VhredModel
from trainer.models.paper import PaperModel
from trainer.models.presets import Preset
from trainer.plan import Plan

# The decoder learns from so many different pairs for each second of a run, because finding their
# exemplars and decoding them is slow. The cheap contrastive loss sees every pair.
DECODED_PAIRS_A_SECOND = 20
GPU_DECODED_PAIRS_A_SECOND = 40  # for each core, since only the search on the CPU limits it
FEWEST_STEPS = 600  # that a run may take, however few the chats are; early stopping ends it sooner
TRIAL_REPLIES = 100  # that a trial export embeds
REPLIES_LIKE_GRAPHS = 30_000  # embedding so many replies takes about as long as a trial export


def build_model(preset: Preset, tokenizer: Tokenizer) -> Model:
    if preset.architecture == "attentive":
        return AttentiveModel(preset, tokenizer.pieces())
    published = {"paper": PaperModel, "lstm": LstmModel, "vhred": VhredModel}
    return published[preset.architecture](preset, tokenizer.size)


class TrainingSession:
    def __init__(
        self,
        home: Home,
        index: Index,
        plan: Plan,
        hardware: DeviceContext,
        require_chats: Callable[[], None] = lambda: None,
    ) -> None:
        self.require_chats = require_chats  # raises if chats were erased; call before writing
        self.home, self.index, self.plan, self.hardware = home, index, plan, hardware
        home.folder(home.checkpoints)
        self.folder, preset = home.folder(checkpoints.run_folder(home)), plan.preset
        self.tokenizer = Tokenizer(plan.tokenizer)
        torch.manual_seed(plan.options.seed)
        model = build_model(preset, self.tokenizer)
        if plan.parent and (
            weights := checkpoints.load(checkpoints.weights_file(home, plan.parent))
        ):
            model.load_state_dict(weights)
        model.to(hardware.device)

        corpus = Corpus(index.chats(), self.tokenizer, preset.turn_tokens)
        encoder = usable_encoder(home)
        search = ExemplarSearch(
            home,
            encoder.folder if encoder else None,
            model.query,
            preset.exemplars,
            frozenset(plan.training),
        )
        exemplars = ExemplarCache(corpus, search, torch.get_num_threads())
        pieces = corpus.pieces(plan.training)
        self.pairs = sum(int(corpus.is_reply[first + 1 : end].sum()) for first, end in pieces)
        if len(new := corpus.pieces(plan.new)):  # repeated, up to a third of the steps
            pieces = np.concatenate([pieces, *[new] * min(4, len(pieces) // (2 * len(new)))])
        turns = hardware.batch_turns(preset.batch_turns, preset.hidden, 2 * self.pairs)
        self.batches = Batches(model, corpus, exemplars, pieces, turns, hardware, plan.options.seed)
        checked = corpus.pieces(plan.validation)
        alone = Batches(
            model, corpus, exemplars, checked, preset.batch_turns, DeviceContext(hardware.device)
        )
        self.trainer = Trainer(model, self.batches, [alone.at(n) for n in range(len(alone))])
        self.weights = sum(parameter.numel() for parameter in model.parameters())

    def close(self) -> None:
        self.batches.exemplars.close()

    def fit(
        self,
        deadline: float,
        interrupted: Callable[[], bool],
        stepped: Callable[[TrainState], None] = lambda progress: None,
        validated: Callable[[TrainState], None] = lambda progress: None,
    ) -> None:
        """Train for the plan's steps, or else until `deadline` on the monotonic clock."""
        options = self.plan.options
        if options.steps:
            budget = Budget(options.steps)
        else:
            steps = max(self.plan.preset.epochs * len(self.batches), FEWEST_STEPS)
            own = self._size_validation(deadline) if self.hardware.is_main else (0.0, 0)
            seconds, checks = self.hardware.broadcast(own)
            budget = Budget(steps, seconds, checks)
            gpu_rate = GPU_DECODED_PAIRS_A_SECOND * self.batches.exemplars.processes
            rate = gpu_rate if self.hardware.gpu else DECODED_PAIRS_A_SECOND
            decoded = rate * self.hardware.processes * 60 * (options.minutes or 0)
            self.batches.decoded_share = decoded / self.pairs

        def save(progress: TrainState) -> None:
            if self.hardware.is_main:
                self.require_chats()
                state = self.trainer.state_dict() | {
                    "plan": msgspec.json.encode(self.plan).decode()
                }
                checkpoints.save(state, self.folder / "checkpoint.pt")
            validated(progress)

        self.trainer.fit(budget, interrupted=interrupted, stepped=stepped, validated=save)

    def _size_validation(self, deadline: float) -> tuple[float, int]:
        """Cut the validation set down, so that one validation takes a fiftieth of the time left.

        Returns the seconds to train for, and how many validations fit in a tenth of them.
        """
        trainer, start = self.trainer, time.monotonic()
        everything, trainer.validation = trainer.validation, trainer.validation[:1]
        trainer.validation_loss()
        one = time.monotonic() - start
        # A resumed run must judge by the same chats, or its best loss would mean nothing.
        progress, seconds = trainer.progress, deadline - time.monotonic()
        progress.validation_batches = progress.validation_batches or max(
            1, int(0.02 * seconds / one)
        )
        trainer.validation = everything[: progress.validation_batches]
        each = one * len(trainer.validation)
        return max(seconds - 2 * each, 1e-3), max(1, math.floor(0.1 * seconds / each))

    def try_export(self) -> float:
        """Export the untrained model, so that a fault shows before the long work.

        Returns the seconds that the real export should take.
        """
        replies, start = self._recalled_replies, time.monotonic()
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            self._export(Path(scratch, "bundle"), replies[:TRIAL_REPLIES])
        seconds = time.monotonic() - start
        return seconds * (1 + len(replies[TRIAL_REPLIES:]) / REPLIES_LIKE_GRAPHS)

    def export(self, folder: Path) -> Bundle:
        if not math.isfinite(self.trainer.progress.best_loss):
            raise UserError("Training diverged, so nothing was kept: try another --seed.")
        return self._export(folder, self._recalled_replies)

    @cached_property
    def _recalled_replies(self) -> list[Reply]:
        """The commonest replies. Only their uses in the training chats are counted."""
        rows = self.index.replies_of(self.plan.training).values()
        uses = Counter(np.frombuffer(b"".join(rows), np.int64).tolist())
        replies = self.index.replies([reply for reply, _ in uses.most_common(EMBEDDED_REPLIES)])
        return [msgspec.structs.replace(reply, uses=uses[reply.id]) for reply in replies]

    def _export(self, folder: Path, replies: list[Reply]) -> Bundle:
        plan, preset, progress = self.plan, self.plan.preset, self.trainer.progress
        model = self.trainer.best
        manifest = Manifest(
            preset=preset.name,
            created=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            parent=plan.parent,
            masker=self.index.metadata.masker,
            query=model.query,
            exemplars=preset.exemplars,
            context_turns=preset.context_turns,
            exemplar_turns=preset.exemplar_turns,
            turn_tokens=preset.turn_tokens,
            state=model.state,
            memory=model.memory,
            chats=len(plan.training),
            pairs=self.pairs,
            weights=self.weights,
            steps=progress.step,
            validation_loss=progress.best_loss,
            reads_records=self.batches.corpus.has_records,
        )
        folder.mkdir(mode=0o700)
        export(model, self.tokenizer, manifest, replies, folder)
        for part, keys in ("training", plan.training), ("validation", plan.validation):
            (folder / f"{part}.keys").write_bytes(np.array(keys, "<i8").tobytes())
        bundle = Bundle.seal(folder, manifest)
        check(model, bundle)
        return bundle
