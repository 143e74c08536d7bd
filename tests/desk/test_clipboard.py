import subprocess

import pyperclip
import pytest

from eed_assist.desk.clipboard import Clipboard


@pytest.fixture(autouse=True)
def system(monkeypatch):
    held = ["before"]
    for name in ("SSH_CONNECTION", "SSH_TTY", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pyperclip, "copy", held.append)
    monkeypatch.setattr(pyperclip, "paste", lambda: held[-1])
    return held


def test_a_copy_is_known_only_once_it_reads_back(monkeypatch):
    assert Clipboard().copy("Hello")
    monkeypatch.setattr(pyperclip, "copy", lambda text: None)
    assert not Clipboard().copy("Goodbye")


def test_over_ssh_the_servers_clipboard_is_left_alone_and_tmux_is_asked(monkeypatch, system):
    calls = []
    monkeypatch.setenv("SSH_CONNECTION", "yes")
    monkeypatch.setenv("TMUX", "yes")
    monkeypatch.setattr(subprocess, "run", lambda command, **more: calls.append(more["input"]))
    clipboard = Clipboard()
    assert not clipboard.copy("Hello")
    assert not clipboard.start_watching()
    assert (system, calls) == (["before"], [b"Hello"])


def test_watching_tells_only_of_what_others_copy(system):
    clipboard = Clipboard()
    clipboard.start_watching()
    assert clipboard.news() is None
    clipboard.copy("Ours")
    assert clipboard.news() is None
    system.append("Theirs")
    assert [clipboard.news(), clipboard.news()] == ["Theirs", None]
