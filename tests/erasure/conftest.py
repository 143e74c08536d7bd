import pytest

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh


def _chat(chat_id, word, time):
    turns = (
        Turn("customer", f"my {word} broke after a week", time),
        Turn("agent", f"Sorry about the {word} trouble."),
        Turn("customer", f"the {word} came with order 445566{len(word)}"),
        Turn("agent", "I will send another."),
    )
    return Chat(chat_id, turns, "desk")


@pytest.fixture
def chats(home):
    """Three indexed chats. Each has a rare word that masking leaves, so the index holds it."""
    made = [
        _chat("1", "zorblat", "2020-01-05T10:00:00Z"),
        _chat("2", "quibbleton", "2020-06-05T10:00:00Z"),
        _chat("3", "snarfwick", None),
    ]
    import_chats(home, made)
    refresh(home)
    return made


@pytest.fixture
def traces(home):
    """The names of the home's files that hold a text."""

    def holding(text):
        files = (path for path in home.path.rglob("*") if path.is_file())
        return [path.name for path in files if text.encode() in path.read_bytes()]

    return holding
