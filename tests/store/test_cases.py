"""Invented cases of merging, erasing and secrets, each run through the command line."""

import json
import shlex
import tomllib
from pathlib import Path

import pytest

from eed_assist.settings import Home
from eed_assist.suggest.assistant import Assistant
from tests.privacy.test_cases import faults
from tests.team.support import command

FOLDER = Path(__file__).with_name("cases")
CASES = tomllib.loads((FOLDER / "storing.toml").read_text(encoding="utf-8"))["case"]
ROLES = {"c": "customer", "a": "agent"}


def turns(chat):
    return [{"role": ROLES[part[0]], "text": part[3:]} for part in chat.split(" || ")]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, home, tmp_path, monkeypatch):
    monkeypatch.chdir(FOLDER)
    steps = list(case.get("steps", ()))
    for chat in case.get("chats", ()):
        (tmp_path / "chat.jsonl").write_text(json.dumps({"id": "1", "turns": turns(chat)}))
        assert command(home, "import", tmp_path / "chat.jsonl")[0] == 0
    for step in steps:
        if step.startswith("@"):
            name, step = step[1:].split(" ", 1)
            home = Home(tmp_path / name)
        words = (word.replace("$TMP", str(tmp_path)) for word in shlex.split(step))
        assert command(home, *words)[0] == 0
    if "ask" in case:
        with Assistant(home) as assistant:
            assert not list(faults(assistant, case))
    chats = [json.loads(line) for line in command(home, "export")[1].splitlines()]
    text = json.dumps(chats, ensure_ascii=False)
    assert all(part in text for part in case.get("stored", ()))
    assert not any(part in text for part in case.get("not_stored", ()))
    assert len(chats) == case.get("count", len(chats))
    if "export" in case:
        assert [chat["turns"] for chat in chats] == [turns(chat) for chat in case["export"]]
