"""Small invented help centres, one for each kind of fault, with what may be sent from them."""

import shlex
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from eed_assist import Assistant, Turn
from eed_assist.articles.adding import add_files
from eed_assist.retrieval.articles.passages import passages
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.store.articles import current_articles
from eed_assist.store.database import connect

FOLDER = Path(__file__).parent / "cases"
CASES = tomllib.loads((FOLDER / "cases.toml").read_text(encoding="utf-8"))["case"]


def sendable(home):
    with closing(connect(home)) as db:
        found = [part for one in current_articles(db) for part in passages(one)]
    return [f"{part.text}\n{part.url}" for part in found if not part.internal]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_one_passage_holds_the_answer_and_none_holds_what_is_unfit(case, home):
    _, _, name, *option = shlex.split(case["steps"][0])
    assert not add_files(home, [FOLDER / name], base_url=option[1] if option else "").problems
    texts = sendable(home)
    assert any(all(good in text for good in case.get("offers", ())) for text in texts)
    if "table" in name:  # the reply has only the row that was asked for
        refresh_articles(home)
        with Assistant(home) as assistant:
            answer = assistant.suggest([Turn("customer", case["ask"].removeprefix("c: "))])
        texts = [one.text for one in answer.suggestions]
    assert not [bad for bad in case.get("never", ()) for text in texts if bad in text]
