import pytest
import torch

from eed_assist.settings import Home
from tests.trainer.support import PRESETS, TINY, fill

torch.set_num_threads(1)  # models this small only lose by sharing a step


@pytest.fixture(autouse=True)
def tiny_presets(monkeypatch):
    for preset in TINY:
        monkeypatch.setitem(PRESETS, preset.name, preset)


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A home of invented chats. Tests work on copies of it."""
    return fill(Home(tmp_path_factory.mktemp("base")))
