import shutil

import pyperclip
import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.desk import session
from eed_assist.desk.controllers import replying, spelling, suggesting
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home, Settings
from eed_assist.tui.widgets import composer
from tests.tui.support import SCRIPTS

NAMES = ("Amara", "Bruno", "Chiara", "Dmitri", "Esther", "Farid")


def shop_chats():
    for number, name in enumerate(NAMES):
        for topic, script in SCRIPTS.items():
            details = {"name": name, "parcel": f"ZX{number * 7919 + 40417}{number}81GB"}
            time = f"2025-03-04T10:0{number}:00Z"  # chats that start alike at once count as one
            turns = (
                Turn(("customer", "agent")[place % 2], text.format(**details), time)
                for place, text in enumerate(script)
            )
            yield Chat(f"{topic}-{number}", tuple(turns), "shop")


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    home = Home.locate(tmp_path_factory.mktemp("shop"))
    import_chats(home, shop_chats())
    refresh(home)
    return home


@pytest.fixture
def sam(home):
    """A home whose agent has been welcomed."""
    home.save_settings(Settings(agent_name="Sam", sign_off="Happy brewing!"))
    return home


@pytest.fixture
def shop(built_shop, sam):
    """Sam's home, with a small shop's history in it."""
    shutil.copytree(built_shop.path, sam.path, dirs_exist_ok=True)
    return sam


@pytest.fixture(autouse=True)
def clipboard(monkeypatch):
    """All that was ever copied. No test touches the real clipboard, or reads at a human's pace."""
    held = [""]
    for name in ("SSH_CONNECTION", "SSH_TTY", "TMUX", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pyperclip, "copy", held.append)
    monkeypatch.setattr(pyperclip, "paste", lambda: held[-1])
    monkeypatch.setattr(replying, "BOUNCE_SECONDS", 0)
    monkeypatch.setattr(replying, "TYPING_SECONDS", 0)
    monkeypatch.setattr(replying, "TYPING_SECONDS_IF_OPENED", 0)
    monkeypatch.setattr(replying, "READING_SECONDS", 0)
    monkeypatch.setattr(spelling, "CHECK_SECONDS", 0.01)
    monkeypatch.setattr(spelling, "LAST_WORD_SECONDS", 0.05)
    monkeypatch.setattr(composer, "READING_SECONDS", 0)
    monkeypatch.setattr(suggesting, "NARROW_SECONDS", 0.05)
    monkeypatch.setattr(session, "SAVE_SECONDS", 0.05)
    return held
