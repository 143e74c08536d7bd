"""How well `eval`'s judgement of the right facts agrees with the teams' labelled facts.

    python benchmarks/fact_agreement.py benchmarks/teams/*

Each team's week of mail is answered from its history, and the first suggestions are judged both
ways. By the labels, one is right if it has every fact, no wrong one and no open slot, and is not
far longer than the real reply.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from eed_assist.evaluation.given import given_chats
from eed_assist.progress import silent
from eed_assist.settings import Home

OPEN_SLOT = re.compile(r"\{(?!name\}|agent_name\})[^{}]*\}")
SPARE_CHARS = 400


def right_by_labels(text: str, mail: dict[str, Any]) -> bool:
    def holds(spellings: list[str]) -> bool:
        return any(one.casefold() in text.casefold() for one in spellings)

    fits = len(text) <= len(mail["reply"]) + SPARE_CHARS and not OPEN_SLOT.search(text)
    has_facts = bool(mail["facts"]) and all(map(holds, mail["facts"]))
    return fits and has_facts and not holds(mail["wrong"])


def judgements(team: Path, folder: Path) -> Iterator[tuple[bool, bool, bool]]:
    """For each mail: right by the labels, right by `eval`, and usable by edit distance."""
    for *words, name in (
        ("import", "train.jsonl"),
        ("articles", "add", "articles.jsonl"),
        ("records", "add", "records.csv"),
    ):
        if (team / name).exists():
            command = [sys.executable, "-m", "eed_assist", *words, str(team / name)]
            environment = os.environ | {"EED_ASSIST_HOME": str(folder / "home")}
            subprocess.run(command, env=environment, input="", capture_output=True, check=True)
    lines = (team / "shift.jsonl").read_text(encoding="utf-8").splitlines()
    mails = {mail["reply"].strip(): mail for mail in map(json.loads, lines)}
    with (week := folder / "week.jsonl").open("w", encoding="utf-8") as file:
        for reply, mail in mails.items():
            turns = [*mail["turns"], {"role": "agent", "text": reply}]
            chat = {"id": mail["id"], "subject": mail["subject"], "turns": turns}
            print(json.dumps(chat), file=file)
    with given_chats(Home.locate(folder / "home"), week, 1000, [], silent) as bench:
        assistant = bench.assistant(None)
        for case in bench.cases:
            if mail := mails.get(case.reply):
                offered = assistant.suggest(case, one_offs=True).suggestions
                text = offered[0].text if offered else ""
                yield right_by_labels(text, mail), case.right([text])[0], case.usable([text])[0]


def show(name: str, rows: list[tuple[bool, bool, bool]]) -> None:
    labels, facts, usable = np.array(rows).T
    agreed = (labels == facts).mean()
    chance = labels.mean() * facts.mean() + (~labels).mean() * (~facts).mean()
    print(
        f"{name}: {len(rows)} mails, right by labels {labels.sum()}, by eval {facts.sum()}, "
        f"by both {(labels & facts).sum()}, usable {usable.sum()}; agreement {agreed:.2f}, "
        f"kappa {(agreed - chance) / (1 - chance):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teams", type=Path, nargs="+")
    everything = []
    for team in parser.parse_args().teams:
        with tempfile.TemporaryDirectory() as folder:
            rows = list(judgements(team, Path(folder)))
        show(team.name, rows)
        everything += rows
    show("all", everything)


if __name__ == "__main__":
    main()
