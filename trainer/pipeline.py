"""The whole of `train`: plan or resume, fit, adapt the encoder, export, and judge the result."""

import math
import secrets
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from eed_assist.errors import UserError
from eed_assist.evaluation.bench import Bench
from eed_assist.evaluation.holdout import holdout
from eed_assist.evaluation.split import held_out
from eed_assist.generation.bundle import Bundle
from eed_assist.generation.registry import switch
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Device, Home
from eed_assist.store import erasures
from eed_assist.store.database import connect
from trainer import checkpoints
from trainer.devices import DeviceContext, device_context
from trainer.encoder.adaptation import Adaptation, EncoderStage
from trainer.gate import Gate, Verdict
from trainer.loop import TrainState
from trainer.models.presets import choose_preset
from trainer.plan import Plan, TrainOptions, make_plan, usable_chats
from trainer.session import TrainingSession

# The test of a new model grows with the run's minutes, so that it stays a small part of the run.
TESTED_HISTORY_A_MINUTE = 400  # chats in the index that the test searches
TESTED_REPLIES_A_MINUTE, MOST_TESTED_REPLIES = 60, 1500
USED = 0.98  # the share of the minutes that is planned; the rest is for storing and closing
MARGIN = 1.2  # the steps after training get this many times their measured seconds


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
    verdict: Verdict
    adaptation: Adaptation | None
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
    """Returns None in every `torchrun` process but the first.

    `started` is the time, on the monotonic clock, from which the run's minutes count.
    """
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
        session = stack.enter_context(
            closing(TrainingSession(home, index, plan, hardware, require_chats))
        )
        if state:
            session.trainer.load_state_dict(state)
        callbacks.say(_opening(session))
        if not hardware.is_main:
            with _interruptible() as interrupted:  # the main process decides when to stop
                session.fit(math.inf, interrupted.is_set)
            return None
        bench = stack.enter_context(_bench(session, held, callbacks.report))
        bundle, verdict, adaptation = _fit_and_judge(session, bench, started, callbacks)
        bundle = _store(session, bundle)
        if current := use or verdict.helps:
            switch(home, bundle)
    shutil.rmtree(session.folder, ignore_errors=True)
    refresh(home, report=callbacks.report)  # an adapted encoder embeds the history anew
    refresh_articles(home, report=callbacks.report)
    return TrainResult(bundle, current, verdict, adaptation, session.trainer.progress.curve)


def _bench(
    session: TrainingSession, held: Set[int], report: Report
) -> AbstractContextManager[Bench]:
    """A test on the chats that the model does not learn from."""
    plan, minutes = session.plan, session.plan.options.minutes or 3
    return holdout(
        session.home,
        {*held, *plan.validation} - {*plan.training},
        history_limit=int(300 + TESTED_HISTORY_A_MINUTE * minutes),
        replies=min(int(100 + TESTED_REPLIES_A_MINUTE * minutes), MOST_TESTED_REPLIES),
        report=report,
    )


def _fit_and_judge(
    session: TrainingSession, bench: Bench, started: float, callbacks: Callbacks
) -> tuple[Bundle, Verdict, Adaptation | None]:
    """The steps after training are timed before it, so that the run ends within its minutes."""
    report, seconds = callbacks.report, 60 * (session.plan.options.minutes or 0)
    gate, exporting = Gate(bench, seconds or math.inf), session.try_export()
    stage = EncoderStage.prepare(session, seconds, callbacks.say)
    adapting = MARGIN * stage.reserve(seconds) if stage else 0
    finishing = MARGIN * (exporting + gate.seconds_needed(session.weights, bool(adapting)))
    # A resumed run has already spent some of the generator's time.
    spent = session.trainer.progress.done * max(0, seconds - finishing - adapting)
    deadline, adaptation = started + USED * seconds - spent if seconds else math.inf, None
    with _interruptible() as interrupted:
        session.fit(
            deadline - finishing - adapting,
            interrupted.is_set,
            lambda progress: report("Training", progress.done, 1),
            callbacks.validated,
        )
        if stage and not interrupted.is_set():
            adaptation = stage.run(deadline - finishing, report, interrupted.is_set)
            if not adaptation and not interrupted.is_set():
                callbacks.say(stage.too_short())
        adapted = adaptation.encoder if adaptation else None

        report("Exporting", 0, None)  # a first Ctrl+C from here on must not lose the model either
        session.require_chats()
        name = f"{datetime.now(UTC):%Y%m%d-%H%M}-{session.plan.preset.name}-{secrets.token_hex(2)}"
        bundle = session.export(session.folder / name)
        verdict = gate.judge(bundle, adapted, session.plan.preset.as_published)
    if adapted:
        shutil.copytree(adapted.folder, bundle.folder, dirs_exist_ok=True)
    manifest = msgspec.structs.replace(
        bundle.manifest, score=verdict.score, influence=verdict.influence
    )
    return Bundle.seal(bundle.folder, manifest), verdict, adaptation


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


def _store(session: TrainingSession, bundle: Bundle) -> Bundle:
    """Install the bundle, and keep its PyTorch weights for a later run to continue from."""
    session.require_chats()
    checkpoints.drop_orphans(session.home)
    weights = checkpoints.weights_file(session.home, bundle.name)
    checkpoints.save(session.trainer.best.state_dict(), weights)
    return bundle.install(session.home)


@contextmanager
def _erasure_check(home: Home) -> Iterator[Callable[[], None]]:
    """Gives a check that ends the run if chats were erased since it began.

    An erasure also deletes the run's files, so the same check explains any other failure.
    """

    def erasure_count() -> int:
        with closing(connect(home)) as db:
            return erasures.count(db)

    def require_chats() -> None:
        if erasure_count() != before:
            shutil.rmtree(checkpoints.run_folder(home), ignore_errors=True)
            raise UserError("Chats were erased while training ran, so it stopped: train again.")

    before = erasure_count()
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
