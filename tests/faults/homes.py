"""Small homes of invented chats, an agent at work in one, and what must hold of them."""

import shutil
import sqlite3
import zipfile
from contextlib import closing
from functools import cache
from pathlib import Path
from time import sleep

import msgspec

from eed_assist.chat import Chat, Turn
from eed_assist.demo import sample
from eed_assist.desk.state.desk import Desk
from eed_assist.desk.workers.assistant_worker import AssistantWorker, load_assistant
from eed_assist.desk.workers.writer import ChatWriter
from eed_assist.files import current_folder, make_current
from eed_assist.generation.bundle import Bundle
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Home, Settings
from eed_assist.store import history, usage
from eed_assist.store.database import connect
from eed_assist.suggest.assistant import Assistant

FIXTURES = Path(__file__).parents[1] / "fixtures" / "0.1"
PACK = FIXTURES / "team.eedpack"
RARE = "marmalade"  # in one chat only
RARE_CHAT = Chat(
    "rare",
    (
        Turn("customer", f"my sleeping bag smells of {RARE}"),
        Turn("agent", f"Cold water takes {RARE} out of a sleeping bag."),
    ),
    "invented",
)
QUESTIONS = ("i was charged twice for the same order", RARE_CHAT.turns[0].text)


@cache
def chats():
    return list(sample.chats())


def write_chats(path, some):
    path.write_bytes(msgspec.json.Encoder().encode_lines(some))
    return path


def build(path):
    home = Home(path)
    home.save_settings(Settings(agent_name="Robin", welcomed=True))
    import_chats(home, [*chats()[:50], RARE_CHAT])
    refresh(home)
    return home


def copy(home, path):
    shutil.rmtree(path, ignore_errors=True)
    shutil.copytree(home.path, path)
    return Home(path)


def add_model(home):
    with zipfile.ZipFile(FIXTURES / "home.zip") as archive:
        archive.extractall(home.path.parent / "fixture")
    bundle = Bundle.open(current_folder(home.path.parent / "fixture" / "models")).install(home)
    make_current(bundle.folder)
    return bundle


def rows(home, query):
    with closing(sqlite3.connect(home.database)) as db:
        return db.execute(query).fetchall()


def stored(home):
    """All that commands can see in the database, which must be sound."""
    assert rows(home, "PRAGMA integrity_check") == [("ok",)]
    assert not rows(home, "PRAGMA foreign_key_check")
    return (
        rows(home, "SELECT key, origin, open, turns FROM published_chats ORDER BY key, origin"),
        rows(home, "SELECT kind, text, origin FROM rules ORDER BY 1, 2, 3"),
        rows(home, "SELECT salt, hash FROM erasures"),
        # A request that is made again is remembered again, with its own time.
        rows(home, "SELECT DISTINCT kind, salt FROM erasure_records ORDER BY 1, 2"),
    )


def answers(home):
    """What an assistant that starts now finds and says. Its index must match the store."""
    with Assistant(home) as assistant:
        assert assistant.suggest([Turn("customer", QUESTIONS[0])]).suggestions
        best = [
            assistant.suggest([Turn("customer", text)], source="history").exemplars[0].reply
            for text in QUESTIONS
        ]
        found = [each.text for each in assistant.search(RARE) if RARE in each.text]
        completion = assistant.complete([], "Is there anything", source="history")
    with closing(open_index(home)) as index, closing(connect(home)) as db:
        masked, replies = dict(index.chats()), list(index.commonest())
        assert list(masked) == [record.key for record in history.records(db)]
        assert index.pairs == sum(reply.uses for reply in replies)
    return best, found, completion, masked, replies


def traces(home, word):
    files = (path for path in home.path.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes()]


def open_desk(home, errors, on_closed=lambda: None):
    writer = ChatWriter(
        home,
        on_erased=lambda key: None,
        on_closed=on_closed,
        on_rules=lambda: None,
        on_error=errors.append,
    )
    return Desk(writer), writer


def work_at_desk(replies, until=None):
    """Accept suggestions and close chats as the app does, printing each reply's time once kept.

    It goes on past `replies` until the file `until` exists.
    """
    home, errors, offered = Home.locate(), [], []
    assistant = AssistantWorker(
        home,
        load_assistant,
        on_status=lambda status, changed: None,
        on_loading=lambda text: None,
        on_error=errors.append,
    )
    desk, writer = open_desk(home, errors, assistant.index)
    assistant.start()
    desk.new_chat()
    sent = 0
    while sent < replies or (until and not until.exists()):
        desk.paste(chats()[sent % 50].turns[0].text, "Robin")
        assistant.check()
        assistant.ask("suggest", lambda a: a.suggest(desk.chat.turns).suggestions, offered.append)
        assert assistant.worker.wait(60)
        assert not errors, repr(errors)
        suggestions = offered.pop()
        turn = desk.chat.accept(suggestions[0], "Robin", suggestions)
        desk.changed()
        assert writer.worker.wait(60)
        print(turn.time, flush=True)
        sent += 1
        if sent % 2 == 0:
            desk.close()
        if until:
            sleep(0.15)
    writer.close()
    assistant.close()
    assert not errors, repr(errors)


def check_replies_kept(home, times):
    """Open the desk again: each reply stands once in its chat and once in the log."""
    errors = []
    _, writer = open_desk(home, errors)
    writer.close()
    assert not errors
    with closing(connect(home)) as db:
        in_chats = sorted(reply.turn.time for reply in usage.sent_replies(db))
    assert in_chats == [time for (time,) in rows(home, "SELECT time FROM log ORDER BY time")]
    assert set(times) <= set(in_chats)
