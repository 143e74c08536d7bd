"""Labelled requests for fitting the ranker, read from the three kinds of labelled set.

- A team is a folder with train.jsonl, articles.jsonl and shift.jsonl. Each mail of the shift lists
  the `facts` that a right answer holds, and its real reply is imported after it. It may have a
  records.csv too.
- A set of questions gives each one's right `reply`, `wordings`, `articles` or `parts`.
- In held-out chats, a candidate is right if it is within 30% of the agent's real reply. It is
  asked for with the record that the agent had in view, if any.
"""

import gzip
import json
import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from rapidfuzz import fuzz

from eed_assist import Assistant, Chat, Turn
from eed_assist.articles.adding import add_files
from eed_assist.ingest import ingest
from eed_assist.language.likeness import similarities
from eed_assist.language.questions import with_subject
from eed_assist.records.following import add_table
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.settings import Home
from eed_assist.suggest.sources.pool import Candidate
from eed_assist.text import USABLE, folded

SPARE_CHARS = 250  # by which a right answer may be longer than the real reply


class Request(NamedTuple):
    turns: tuple[Turn, ...]
    subject_of: Callable[[Candidate], int]  # which thing asked a candidate answers, from 1, or 0
    answerable: bool = True
    one_offs: bool = True
    then: Chat | None = None  # to import afterwards
    record: dict | None = None


def read(path: Path) -> list[dict]:
    data = path.read_bytes()
    return list(
        map(json.loads, (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines())
    )


def load(home: Home, chats: Path | None, articles: Path | None, records: Path | None) -> None:
    if records:
        add_table(home, records)
    if chats:
        ingest(home, msgspec.convert(read(chats), list[Chat]))
    if articles:
        add_files(home, [articles])
        refresh_articles(home)


def asked(assistant: Assistant, home: Home, requests: list[Request]) -> Iterator[Request]:
    """Each request in turn, with the history as it would then be."""
    for request in requests:
        yield request
        if request.then:
            ingest(home, [request.then])
            assistant.reload()


def _turns(turns: list[dict]) -> tuple[Turn, ...]:
    return msgspec.convert(turns, tuple[Turn, ...])


def _first(flags: Iterable[bool]) -> int:
    return next((number for number, flag in enumerate(flags, 1) if flag), 0)


def _near(candidate: Candidate, replies: list[str]) -> bool:
    texts = {folded(candidate.text), folded(candidate.original)}
    return bool(similarities(list(texts), list(map(folded, replies)), USABLE).any())


def team_mail(mail: dict, has_records: bool) -> Request:
    def holds(text: str, strings: list[str]) -> bool:
        return any(one.casefold() in text.casefold() for one in strings)

    # A reply with a paragraph for each of two questions can be answered one question at a time.
    subjects = [
        [f for f in mail["facts"] if holds(part, f)] for part in mail["reply"].split("\n\n")
    ]
    subjects = list(filter(None, subjects)) or [mail["facts"]]

    def subject_of(candidate: Candidate) -> int:
        from_record = mail["known"] == "record"
        text = candidate.text if from_record else candidate.template or candidate.original
        too_long = len(text) > len(mail["reply"]) + SPARE_CHARS
        if (from_record and not has_records) or too_long or holds(text, mail["wrong"]):
            return 0
        return _first(
            bool(facts) and all(holds(text, fact) for fact in facts) for facts in subjects
        )

    turns = _turns(mail["turns"])
    sent = Chat(
        mail["id"], (*turns, Turn("agent", mail["reply"], turns[0].time)), "", mail["subject"]
    )
    answerable = bool(mail["facts"]) and (has_records or mail["known"] != "record")
    return Request(tuple(with_subject(turns, mail["subject"])), subject_of, answerable, then=sent)


def question(one: dict) -> Request:
    def subject_of(candidate: Candidate) -> int:
        if candidate.passage:
            return candidate.passage.id in one["articles"]
        if "parts" in one:
            paragraphs = candidate.original.split("\n\n")
            return min(
                _first(fuzz.ratio(p, part) >= 80 for part in one["parts"]) for p in paragraphs
            )
        return bool(one["reply"]) and _near(candidate, [one["reply"], *one.get("wordings", ())])

    return Request(_turns(one["turns"]), subject_of, bool(one.get("articles") or one.get("parts")))


def chat_replies(chats: list[dict], count: int) -> list[Request]:
    def request(turns: tuple[Turn, ...], at: int) -> Request:
        reply, record = turns[at].text, turns[at].record
        return Request(turns[:at], lambda one: _near(one, [reply]), one_offs=False, record=record)

    every = [
        request(turns, at)
        for turns in (_turns(chat["turns"]) for chat in chats)
        for at in range(1, len(turns))
        if turns[at].role == "agent"
    ]
    return random.Random(1).sample(every, min(count, len(every)))
