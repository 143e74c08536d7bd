import os
import subprocess
import sys
from importlib.metadata import version
from types import SimpleNamespace

import pyperclip
import pytest

from eed_assist import doctor, runtime
from eed_assist.chat import Chat, Turn
from eed_assist.files import current_folder
from eed_assist.importers.run import import_chats
from tests.team.support import command


@pytest.fixture(autouse=True)
def clipboard(monkeypatch):
    for name in ("SSH_CONNECTION", "SSH_TTY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pyperclip, "paste", lambda: "")


def findings(home):
    return {finding.subject: finding for finding in doctor.examine(home)}


def test_a_sound_home_and_an_empty_one_have_no_fault(lead, home):
    status, said = command(lead, "doctor")
    assert status == 0 and "20 chats" in said and "ExecutionProvider" in said
    assert command(home, "doctor")[0] == 0
    assert not home.path.exists()


@pytest.mark.parametrize(
    ("subject", "file", "remedy"),
    [
        ("settings", lambda home: home.settings_file, "correct it"),
        ("database", lambda home: home.database, "backup"),
        ("index", lambda home: current_folder(home.indexes) / "masked.db", "reindex --full"),
        ("index", lambda home: current_folder(home.indexes) / "contexts/meta.json", "reindex"),
        ("model", lambda home: home.models / "first" / "step.onnx", "eed-assist models"),
    ],
)
def test_damage_is_named_with_its_remedy(lead, subject, file, remedy):
    file(lead).write_bytes(b"broken = = " * 100)
    status, said = command(lead, "doctor")
    assert status == 1 and remedy in said
    assert findings(lead)[subject].state == "fault"


def test_an_index_that_lags_is_noted(lead):
    import_chats(lead, [Chat("new", (Turn("customer", "Hi"), Turn("agent", "Hello")))])
    assert findings(lead)["index"][1:3] == ("note", "behind the database")


def test_clashing_runtimes(home, monkeypatch):
    def both(name):
        return [SimpleNamespace(version="1")] * (name in ("onnxruntime", "onnxruntime-gpu"))

    monkeypatch.setattr(doctor.metadata, "distributions", both)
    clash = findings(home)["runtime"]
    assert clash.state == "fault" and "`pip uninstall onnxruntime`" in clash.remedy


def test_a_gpu_that_is_not_in_use_and_a_missing_clipboard(lead, monkeypatch):
    monkeypatch.setattr(doctor, "try_out", lambda bundle: SimpleNamespace(provider=runtime.CPU))
    monkeypatch.setattr(runtime, "cuda_driver", lambda: True)
    monkeypatch.setenv("SSH_TTY", "/dev/pts/1")
    found = findings(lead)
    assert ".[cuda]" in found["provider"].remedy and "OSC 52" in found["clipboard"].remedy


def test_config_shows_sets_and_unsets(home):
    assert command(home, "config", "set", "agent-name", "[b]Zoë")[0] == 0
    assert "erased" in command(home, "config", "set", "retention_days", "90")[1]
    assert (home.load_settings().agent_name, home.load_settings().retention_days) == ("[b]Zoë", 90)
    said = command(home, "config")[1]
    assert "[b]Zoë" in said and str(home.database) in said
    for value in "soon", "1.5", "9" * 30:
        assert "whole number" in command(home, "config", "set", "retention_days", value)[0]
    assert "true or false" in command(home, "config", "set", "one_offs", "maybe")[0]
    assert "no setting" in command(home, "config", "set", "colour", "red")[0]
    assert "eed-light" in command(home, "config", "set", "theme", "pink")[0]
    assert command(home, "config", "set", "theme", "eed-light")[0] == 0
    command(home, "config", "unset", "retention_days")
    assert home.load_settings().retention_days == 0


def test_version_and_completion(lead):
    assert command(lead, "--version") == (0, f"eed-assist {version('eed-assist')}\n")
    asked = {
        "EED_ASSIST_HOME": str(lead.path),
        "_EED_ASSIST_COMPLETE": "complete_bash",
        "COMP_WORDS": "eed-assist models use f",
        "COMP_CWORD": "3",
    }
    program = "from eed_assist.cli.main import app; app(prog_name='eed-assist')"
    said = subprocess.check_output([sys.executable, "-c", program], env=os.environ | asked)
    assert said.split() == [b"first"]


@pytest.mark.parametrize("words", [(), ("forget",), ("articles", "add")])
def test_help_shows_no_type_after_a_flag(home, words):
    status, said = command(home, *words, "--help")
    assert status == 0 and "--help" in said and "bool" not in said


def test_numpy_is_not_loaded_before_the_command_has_limited_its_threads():
    program = "import sys, eed_assist.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
