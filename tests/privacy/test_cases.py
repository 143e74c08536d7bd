"""Small invented histories, and what may, must and must not be offered from each.

A chat reads `c: customer's text || a: agent's text`. Cases with one `home` share a history, to
which `background` adds the demo's chats.
"""

import re
import tomllib
from collections import defaultdict
from itertools import islice
from pathlib import Path

import pytest

from eed_assist.chat import Chat
from eed_assist.demo import sample
from eed_assist.settings import Settings
from eed_assist.suggest.assistant import Assistant
from tests.privacy.support import index, parsed

HOMES = defaultdict(list)
for path in sorted(Path(__file__).with_name("cases").glob("*.toml")):
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
        # One background serves all of a file's cases that want it, which is quicker.
        shared = "background" if case.get("background") else case.get("home", case["name"])
        HOMES[f"{path.stem}/{shared}"].append(case)


def drafts(case):
    """Each start of the last past reply, up to what must not come back."""
    if "drafts" in case or "never" not in case:
        return case.get("drafts", [])
    reply = parsed(case["chats"][-1])[-1].text
    starts = [at for bad in case["never"] if (at := reply.lower().find(bad.lower())) >= 0]
    lead = reply[: min(starts, default=len(reply))]
    return {"", lead, *(lead[: space.end()] for space in re.finditer(r"\s", lead))}


def faults(assistant, case):
    chat = parsed(case["ask"])
    offered = assistant.suggest(chat).suggestions
    texts = [one.text for one in offered]
    shown = texts + [assistant.complete(chat, draft) for draft in drafts(case)]
    for bad in case.get("never", ()):
        found = re.compile(r"(?<![A-Za-z0-9])" + re.escape(bad), re.I).search
        yield from (f"offered {text!r}" for text in shown if found(text))
    for good in case.get("offers", ()):
        if not any(good in text for text in texts):
            yield f"did not offer {good!r}, but {texts}"
    for risky in case.get("checked", ()):
        yield from (f"no check on {s.text!r}" for s in offered if risky in s.text and not s.check)


@pytest.mark.parametrize("name", HOMES)
def test_cases(home, name):
    cases = HOMES[name]
    lines = [line for case in cases for line in case["chats"]]
    chats = [Chat(f"case-{number}", parsed(line)) for number, line in enumerate(lines)]
    # The demo's shop has its own way to cancel, which would rightly win over a case's.
    others = (chat for chat in sample.chats() if "cancel" not in str(chat.turns).lower())
    index(home, chats + list(islice(others, 150 if "background" in name else 0)))
    found = []
    for case in cases:
        home.save_settings(Settings(agent_name=case.get("agent", "")))
        with Assistant(home) as assistant:
            found += [f"{case['name']}: {fault}" for fault in faults(assistant, case)]
    assert not found, "\n".join(found)
