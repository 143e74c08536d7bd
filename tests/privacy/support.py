from eed_assist.chat import Turn
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh


def parsed(chat):
    """Turns from `c: customer's text || a: agent's text`."""
    return tuple(Turn("agent" if p[0] == "a" else "customer", p[3:]) for p in chat.split(" || "))


def index(home, chats):
    import_chats(home, chats)
    refresh(home)
