"""Models that train in seconds. Run as a program, it is `eed-assist` with these presets."""

from itertools import islice

from msgspec.structs import replace

import trainer  # noqa: F401 (sets OpenMP up before torch loads)
from eed_assist.demo import sample
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import open_index, refresh
from trainer.devices import device_context
from trainer.models.presets import PRESETS
from trainer.plan import TrainOptions, make_plan, usable_chats
from trainer.session import TrainingSession

SMALL = {"vocabulary": 500, "embedding": 32, "hidden": 48, "turn_tokens": 24, "batch_turns": 64}
TINY = [
    replace(PRESETS[name], name=f"tiny-{name}", learning_rate=0.01, **SMALL)
    for name in ("default", "paper", "hred", "lstm", "vhred")
]


def fill(home, count=100):
    import_chats(home, islice(sample.chats(), count))
    refresh(home)
    return home


def fitted(home, preset, steps):
    """A run that has trained on all of a home's chats."""
    index = open_index(home)
    plan = make_plan(
        home, index, TrainOptions(steps=steps), preset, usable_chats(index), frozenset()
    )
    with device_context() as hardware:
        run = TrainingSession(home, index, plan, hardware)
        run.fit(0, lambda: False, lambda progress: None, lambda progress: None)
    return run


if __name__ == "__main__":
    from eed_assist.cli.main import run

    PRESETS.update({preset.name: preset for preset in TINY})
    run()
