"""Measure what forty keys of review do for a small team's next week of mail.

    python benchmarks/reviewing.py [TEAM ...] [--keys N] [--show]

For each team of benchmarks/teams, it loads the past threads, the articles and the records into a
new home. It then presses keys in the real review, and replays the week's mail, importing each real
reply after its mail. `--keys 0` gives the figures without a review. Run `eed-assist models
download` first.

The keys follow a fixed policy, which never sees the week's mail and judges no text: save the top
row, or dismiss it if it would have to be written or edited first, until the list ends.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from eed_assist import Assistant, Chat, Turn
from eed_assist.ingest import ingest
from eed_assist.language.questions import with_subject
from eed_assist.review.session import ReviewSession
from eed_assist.settings import Home
from eed_assist.suggest.results import Suggestion
from eed_assist.tui.review.app import ReviewApp

TEAMS = Path(__file__).with_name("teams")
OPEN_SLOT = re.compile(r"\{(?!name\}|agent_name\})[^{}]*\}")
SPARE_CHARS = 400  # by which a suggestion may be longer than the real reply
Mail = dict[str, Any]


def load(team: Path, home: Home) -> None:
    commands = {
        "train.jsonl": "import",
        "articles.jsonl": "articles add",
        "records.csv": "records add",
    }
    for name, command in commands.items():
        if (team / name).exists():
            words = [sys.executable, "-m", "eed_assist", *command.split(), str(team / name)]
            environment = os.environ | {"EED_ASSIST_HOME": str(home.path)}
            subprocess.run(words, env=environment, input=b"", capture_output=True, check=True)


async def review(home: Home, most_keys: int, show: bool) -> int:
    """Returns the number of keys that were pressed."""
    keys = 0
    with closing(ReviewSession(home)) as session:
        app = ReviewApp(session)
        async with app.run_test(size=(80, 24)) as pilot:
            await pilot.pause()
            while keys < most_keys and (tasks := app.main.topics.holding()):
                checked = app.main.topics.checked(tasks[0])
                await pilot.press(key := "d" if checked.needs_editing else "a")
                keys += 1
                if app.screen is not app.main:  # a long reply opens in the editor
                    await pilot.press("enter" if keys < most_keys else "escape")
                    keys = min(keys + 1, most_keys)
                if show:
                    print(f"{key}  {checked.text!r}")
    return keys


def replay(team: Path, home: Home) -> Iterator[tuple[Mail, tuple[Suggestion, ...]]]:
    with Assistant(home) as assistant:
        for mail in map(json.loads, (team / "shift.jsonl").read_text("utf-8").splitlines()):
            turns = msgspec.convert(mail["turns"], tuple[Turn, ...])
            answer = assistant.suggest(with_subject(turns, mail["subject"]), one_offs=True)
            yield mail, answer.suggestions
            sent = Turn("agent", mail["reply"], turns[0].time)
            ingest(home, [Chat(mail["id"], (*turns, sent), "", mail["subject"])])
            assistant.reload()


def answers(text: str, mail: Mail) -> bool:
    def holds(strings: list[str]) -> bool:
        return any(one.casefold() in text.casefold() for one in strings)

    fits = len(text) <= len(mail["reply"]) + SPARE_CHARS and not OPEN_SLOT.search(text)
    return (
        bool(mail["facts"]) and fits and all(map(holds, mail["facts"])) and not holds(mail["wrong"])
    )


def hides(suggestion: Suggestion, detail: str) -> bool:
    """Whether it holds another customer's detail without a mark."""
    start = suggestion.text.find(detail)
    marked = any(a < start + len(detail) and start < b for a, b in suggestion.unshared)
    return start >= 0 and not (marked and suggestion.check)


def score(team: Path, home: Home, show: bool) -> dict[str, float]:
    private = json.loads((team / "private.json").read_text("utf-8"))
    hits, mails = Counter[str](), Counter[str]()
    for mail, offered in replay(team, home):
        first = offered[0] if offered else Suggestion("", "history", "", 0, "guess")
        right = answers(first.text, mail)
        found = {
            "wrong_sure": first.cue == "likely" and not right,
            "private": any(detail in first.text for detail in private),
            "unmarked": any(hides(one, detail) for one in offered for detail in private),
            "holes": any("{detail}" in one.text for one in offered),
        }
        if mail["known"] == "record":
            found["record"] = right
        elif not mail["facts"]:
            found["blind_offered"] = first.cue != "guess"
        else:
            found["answered_sure"] = right and first.cue == "likely"
            found |= {"answered": right, "answered_unmarked": right and not first.unshared}
            if show and (first.unshared or not right):
                state = "marked" if right else "wrong"
                print(
                    f"{state}  {mail['subject']!r} {mail['facts']}  {first.source}: {first.text!r}"
                )
        hits.update(found)
        mails.update(found.keys())
    return {name: round(hits[name] / mails[name], 3) for name in sorted(mails)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("teams", nargs="*", default=sorted(one.name for one in TEAMS.iterdir()))
    parser.add_argument("--keys", type=int, default=40)
    parser.add_argument("--show", action="store_true", help="print what was saved, and the misses")
    options = parser.parse_args()
    for name in options.teams:
        with tempfile.TemporaryDirectory() as folder:
            team, home = TEAMS / name, Home(Path(folder))
            load(team, home)
            keys = asyncio.run(review(home, options.keys, options.show))
            print(name, json.dumps({"keys": keys} | score(team, home, options.show)), flush=True)


if __name__ == "__main__":
    main()
