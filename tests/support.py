"""Small histories, stated in a line or two."""

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh


def turns(*texts):
    """Messages that alternate, the customer's first."""
    return tuple(Turn("agent" if n % 2 else "customer", text) for n, text in enumerate(texts))


def store(home, *talks, source="test"):
    """Import and index chats, each given as its messages."""
    chats = [Chat(str(number), turns(*talk), source) for number, talk in enumerate(talks)]
    import_chats(home, chats)
    refresh(home)
    return chats


def texts(answer):
    return [suggestion.text for suggestion in answer.suggestions]
