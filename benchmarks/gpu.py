"""Train each preset briefly, check its export on the CPU, and give its speed.

    python benchmarks/gpu.py [--seconds 20] [--device gpu] [--preset NAME]

It trains on invented chats in a temporary home, and downloads nothing. Preparing a pair, which is
mostly the search for its exemplars, is done once in a run and is timed apart. On a GPU, the busy
share is the time of its kernels over that of the same steps without the profiler.
"""

import argparse
import tempfile
import time
from contextlib import closing
from itertools import islice
from pathlib import Path

from eed_assist.demo import sample
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Home
from trainer.devices import device_context
from trainer.loop import Budget
from trainer.models.presets import PRESETS
from trainer.plan import TrainOptions, make_plan, usable_chats
from trainer.session import TrainingSession

# isort: split
import torch
from torch.profiler import ProfilerActivity, profile

PROFILED_STEPS = 10


def busy_share(session: TrainingSession) -> float:
    def steps() -> float:
        start = time.perf_counter()
        for batch in islice(session.batches.starting(0), PROFILED_STEPS):
            session.trainer._step(batch)
        torch.cuda.synchronize()
        return time.perf_counter() - start

    with profile(activities=[ProfilerActivity.CUDA], acc_events=True) as profiler:
        steps()
    kernels = sum(event.self_device_time_total for event in profiler.key_averages()) / 1e6
    return kernels / steps()


def measure(session: TrainingSession, seconds: float) -> str:
    start = time.perf_counter()
    for step in range(len(session.batches)):
        session.batches.at(step)
    searched = session.pairs / (time.perf_counter() - start)
    session.trainer._step(session.batches.at(0))  # loads the kernels
    start = time.perf_counter()
    session.trainer.fit(Budget(10**9, seconds, checks=1))
    epochs = (session.trainer.progress.step - 1) / len(session.batches)
    trained = epochs * session.pairs / (time.perf_counter() - start)
    session.export(session.folder / session.plan.preset.name)  # it raises if the two differ
    busy = f", busy {busy_share(session):.0%}" if session.hardware.gpu else ""
    return f"{trained:,.0f} pairs a second{busy}; prepared at {searched:,.0f}; the export matches"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--device", choices=("gpu", "cpu"), default="gpu")
    parser.add_argument("--preset", choices=PRESETS, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, device_context(options.device) as hardware:
        home = Home(Path(folder))
        import_chats(home, sample.chats())
        refresh(home)
        with closing(open_index(home)) as index:
            for name in options.preset or PRESETS:
                chats = usable_chats(index)
                plan = make_plan(home, index, TrainOptions(), PRESETS[name], chats, frozenset())
                with closing(TrainingSession(home, index, plan, hardware)) as session:
                    print(f"{name} on {hardware.device}: {measure(session, options.seconds)}")


if __name__ == "__main__":
    main()
