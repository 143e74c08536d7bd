"""The whole of `train`: plan or resume, fit, export, and make the model current if it helps."""

import secrets
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from eed_assist.errors import UserError
from eed_assist.evaluation.bench import Bench
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.split import held_out
from eed_assist.generation.bundle import Bundle, current_bundle
from eed_assist.generation.generator import Generator
from eed_assist.generation.registry import switch
from eed_assist.progress import Report, silent
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Device, Home
from eed_assist.store.database import connect
from trainer import checkpoints
from trainer.devices import DeviceContext, device_context
from trainer.loop import TrainState
from trainer.plan import Plan, TrainOptions, make_plan, usable_chats
from trainer.presets import choose_preset
from trainer.session import TrainingSession


@dataclass
class Callbacks:
    """How a run tells its caller what is happening."""

    report: Report = silent
    say: Callable[[str], None] = lambda sentence: None
    validated: Callable[[TrainState], None] = lambda progress: None


@dataclass(frozen=True)
class TrainResult:
    bundle: Bundle
    current: bool
    baseline: str | None  # the model that was in use, if any
    baseline_score: float | None  # None when no chat was left that neither had seen
    replies: int  # that the scores rest on
    curve: list[tuple[int, float, float]]


def train(
    home: Home,
    options: TrainOptions,
    *,
    use: bool = False,
    device: Device | None = None,
    callbacks: Callbacks | None = None,
    started: float | None = None,
) -> TrainResult | None:
    """Returns None in every `torchrun` process but the first. `started` is when the clock began."""
    callbacks, started = callbacks or Callbacks(), started or time.monotonic()
    with device_context(device or home.load_settings().device) as hardware, ExitStack() as stack:
        if hardware.is_main:
            stack.enter_context(_training_lock(home))
        else:
            callbacks = Callbacks()
        require_chats = stack.enter_context(_erasure_check(home))
        refresh(home, report=callbacks.report)  # waits for an erasure that is under way
        index = stack.enter_context(closing(open_index(home, callbacks.report)))
        index.freeze()
        callbacks.report("Preparing", 0, None)
        chats, held = usable_chats(index), held_out(index.chats())
        plan, state = hardware.broadcast(
            _plan(home, index, options, hardware, chats, held) if hardware.is_main else (None, None)
        )
        assert plan is not None
        home.folder(home.checkpoints)
        home.folder(checkpoints.run_folder(home))
        session = TrainingSession(home, index, plan, hardware, require_chats)
        if state:
            session.trainer.load_state_dict(state)
        callbacks.say(_opening(session))

        reserve = 0.0
        if hardware.is_main:
            baseline = _model_in_use(home)
            unseen = (
                held - {*plan.training, *plan.validation} - (baseline.seen() if baseline else set())
            )
            minutes = options.minutes or 3
            past, replies = int(300 + 400 * minutes), int(min(80 * minutes + 40, 800))
            bench = stack.enter_context(
                holdout(home, unseen, history_limit=past, replies=replies, report=callbacks.report)
            )
            testing = time.monotonic()
            baseline_score = bench.usable(baseline) if bench.cases else None
            # The new model's test is slower than history's, and exporting grows with its size.
            slower = 1.5 if baseline else 3.5 * (1 + session.weights / 1e7)
            reserve = slower * (time.monotonic() - testing) + 6 + 1.5e-6 * session.weights
        left = 60 * (options.minutes or 0) * (1 - session.trainer.progress.done)
        with _interruptible() as interrupted:
            session.fit(
                started + left - reserve,
                interrupted.is_set,
                lambda progress: callbacks.report("Training", progress.done, 1),
                callbacks.validated,
            )
        if not hardware.is_main:
            return None

        callbacks.report("Exporting", 0, None)
        bundle = _export_and_store(home, session, bench)
        score = bundle.manifest.score
        helps = score is not None and baseline_score is not None and score >= baseline_score
        if use or helps:
            switch(home, bundle)
        curve, name = session.trainer.progress.curve, baseline.name if baseline else None
    shutil.rmtree(session.folder, ignore_errors=True)
    return TrainResult(bundle, use or helps, name, baseline_score, len(bench.cases), curve)


def _plan(
    home: Home,
    index: Index,
    options: TrainOptions,
    hardware: DeviceContext,
    chats: Set[int],
    held: Set[int],
) -> tuple[Plan, dict[str, Any] | None]:
    """A killed run's plan and state if the same run is asked for again, else a new plan."""
    preset = choose_preset(options.preset, gpu=hardware.gpu, pairs=index.pairs)
    folder = checkpoints.run_folder(home)
    if state := checkpoints.load(folder / "checkpoint.pt"):
        with suppress(msgspec.DecodeError):
            plan = msgspec.json.decode(state["plan"], type=Plan)
            intact = chats >= {*plan.training, *plan.validation}
            if (plan.options, plan.preset) == (options, preset) and intact:
                return plan, state
    shutil.rmtree(folder, ignore_errors=True)
    return make_plan(home, index, options, preset, chats, held), None


def _opening(session: TrainingSession) -> str:
    plan, progress = session.plan, session.trainer.progress
    start = (
        f"Continuing {plan.parent} with {len(plan.new):,} new chats:" if plan.parent else "Training"
    )
    if progress.step:
        start = f"Resuming at step {progress.step:,}:"
    return (
        f"{start} preset {plan.preset.name} ({session.weights / 1e6:.1f}M weights) on "
        f"{len(plan.training):,} chats, on the {'GPU' if session.hardware.gpu else 'CPU'}. "
        "Ctrl+C keeps the best model so far."
    )


def _model_in_use(home: Home) -> Bundle | None:
    """The model in use. A damaged one is not in use."""
    with suppress(UserError):
        if bundle := current_bundle(home):
            bundle.verify()
            return Generator(bundle, gpu=False).bundle
    return None


def _export_and_store(home: Home, session: TrainingSession, bench: Bench) -> Bundle:
    """Export, test and store the best model, with the weights that a refresh will need."""
    session.require_chats()
    name = f"{datetime.now(UTC):%Y%m%d-%H%M}-{session.plan.preset.name}-{secrets.token_hex(2)}"
    bundle = session.export(session.folder / name)
    if bench.cases:
        scored = msgspec.structs.replace(bundle.manifest, score=bench.usable(bundle))
        bundle = Bundle.seal(bundle.folder, scored)
    session.require_chats()
    checkpoints.drop_orphans(home)
    checkpoints.save(session.trainer.best.state_dict(), checkpoints.weights_file(home, name))
    return bundle.install(home)


@contextmanager
def _erasure_check(home: Home) -> Iterator[Callable[[], None]]:
    """Gives a check that ends the run if chats were erased since it began.

    An erasure also deletes the run's files, so the same check explains any other failure.
    """

    def erasures() -> int:
        with closing(connect(home)) as db:
            return db.table("erasures").count

    def require_chats() -> None:
        if erasures() != before:
            shutil.rmtree(checkpoints.run_folder(home), ignore_errors=True)
            raise UserError("Chats were erased while training ran, so it stopped: train again.")

    before = erasures()
    try:
        yield require_chats
    except Exception:
        require_chats()
        raise


@contextmanager
def _training_lock(home: Home) -> Iterator[None]:
    lock = FileLock(home.folder(home.models) / "training.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise UserError(
            "Another training run is using this home: wait for it or stop it."
        ) from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """The first Ctrl+C sets the event, so that the run ends in good order. A second one aborts."""
    event = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield event
        return

    def interrupt(number: int, frame: object) -> None:
        event.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        yield event
    finally:
        signal.signal(signal.SIGINT, usual)
