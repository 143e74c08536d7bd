"""A small team's week of mail, each answered before the next arrives."""

import json
from pathlib import Path

import msgspec

from eed_assist import Assistant, Chat, Turn
from eed_assist.articles.adding import add_files
from eed_assist.ingest import ingest
from eed_assist.language.questions import with_subject

TEAM = Path(__file__).parents[2] / "benchmarks" / "teams" / "cycles"


def lines(name):
    return map(json.loads, (TEAM / name).read_text(encoding="utf-8").splitlines())


def replay(home):
    ingest(home, msgspec.convert(list(lines("train.jsonl")), list[Chat]))
    add_files(home, [TEAM / "articles.jsonl"])
    with Assistant(home) as assistant:
        for mail in lines("shift.jsonl"):
            turns = msgspec.convert(mail["turns"], tuple[Turn, ...])
            answer = assistant.suggest(with_subject(turns, mail["subject"]), one_offs=True)
            yield mail, answer.suggestions
            sent = Turn("agent", mail["reply"], turns[0].time)
            ingest(home, [Chat(mail["id"], (*turns, sent), "", mail["subject"])])
            assistant.reload()


def holds(text, strings):
    return any(one.casefold() in text.casefold() for one in strings)


def test_most_mail_is_answered_and_little_is_wrongly_sure_or_private(home, real_encoder):
    private = json.loads((TEAM / "private.json").read_text(encoding="utf-8"))
    answered, wrongly_sure, blind = [], [], []
    for mail, (first, *others) in replay(home):
        right = bool(mail["facts"]) and all(holds(first.text, fact) for fact in mail["facts"])
        wrongly_sure.append(first.cue == "likely" and not right)
        if not mail["facts"]:
            blind.append(first.cue != "guess")
        elif mail["known"] != "record":
            answered.append(right and "{answer" not in first.text)
        for one in first, *others:
            assert "{detail}" not in one.text
            for detail in filter(one.text.__contains__, private):
                start = one.text.index(detail)
                assert one.check and any(
                    a < start + len(detail) and start < b for a, b in one.unshared
                )
    assert sum(answered) / len(answered) >= 0.6
    assert sum(wrongly_sure) / len(wrongly_sure) <= 0.05
    assert sum(blind) / len(blind) <= 0.5
