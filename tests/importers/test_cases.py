"""Small invented exports, one for each kind of fault, with what must be stored of them."""

import shlex
import tomllib
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "cases"
CASES = tomllib.loads((FOLDER / "cases.toml").read_text(encoding="utf-8"))["case"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_an_export_is_stored_rightly(case, store, stored):
    files, _, agent = case["steps"][0].removeprefix("import ").partition(" --agent ")
    found = store(*(FOLDER / name for name in shlex.split(files)), agents=tuple(agent.split()))
    assert not found.refused
    chats = stored()
    said = [" || ".join(f"{turn.role[0]}: {turn.text}" for turn in chat.turns) for chat in chats]
    everything = "\n".join([*said, *(chat.subject for chat in chats)])
    assert said == case.get("export", said)
    assert len(chats) == case.get("count", len(chats))
    assert all(part in everything for part in case.get("stored", ()))
    assert not any(part in everything for part in case.get("not_stored", ()))
