"""Damage inside an index file, which leaves its length and its ends as they were."""

import random
from unittest.mock import Mock

import pytest

from eed_assist import Assistant
from eed_assist.chat import Chat
from eed_assist.files import current_folder
from eed_assist.importers.run import import_chats
from eed_assist.retrieval import writer
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.sync import refresh
from tests.support import store, texts, turns

QUESTION = turns("where is parcel number seven")
REPLY = "It is on its way."


@pytest.fixture
def folder(home):
    words = ["one", "two", "three", "four", "five", "six", "seven", "eight"]
    store(home, *((f"where is parcel {a} {b}", REPLY) for a in words for b in words))
    return current_folder(home.indexes)


def scramble(path, seed=0):
    """Overwrite the middle of a file in place, as an open index would see it happen."""
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.seek(size // 8)
        file.write(random.Random(seed).randbytes(size // 4))


@pytest.mark.parametrize(
    "pattern",
    ["contexts/*.term", "contexts/*.idx", "replies/*.fast", "styles/*.idx", "ngrams/table.npy"],
)
def test_it_is_found_on_opening_and_the_index_is_rebuilt(home, folder, pattern, capfd):
    scramble(next(folder.glob(pattern)))
    with pytest.raises(DAMAGE):
        Index(folder)
    with Assistant(home) as assistant:
        assert texts(assistant.suggest(QUESTION)) == [REPLY]
    assert current_folder(home.indexes) != folder
    assert not capfd.readouterr().err


@pytest.mark.parametrize("pattern", ["contexts/*.term", "contexts/*.idx"])
def test_a_running_assistant_that_meets_it_rebuilds_the_index(home, folder, pattern):
    with Assistant(home) as assistant:
        path = next(folder.glob(pattern))
        with path.open("r+b") as file:
            file.write(b"\x7f" * path.stat().st_size)
        assert texts(assistant.suggest(QUESTION)) == [REPLY]
    assert current_folder(home.indexes) != folder


@pytest.mark.parametrize("full", [True, False])
def test_a_bug_passes_neither_for_a_full_disk_nor_for_damage(home, folder, monkeypatch, full):
    import_chats(home, [Chat("new", turns("where is my tent", REPLY))])
    monkeypatch.setattr(writer, "style_features", Mock(side_effect=[ValueError("a bug")]))
    with pytest.raises(ValueError, match=r"^a bug$") as raised:
        refresh(home, full=full)
    assert not isinstance(raised.value, DAMAGE)
