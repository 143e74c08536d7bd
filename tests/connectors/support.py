import time
from contextlib import closing

from typer.testing import CliRunner

from eed_assist.cli.main import app
from eed_assist.connectors.history import SyncReport
from eed_assist.connectors.inbox import Inbox
from eed_assist.connectors.registry import live_connectors
from eed_assist.connectors.sending.outbox import Outbox
from eed_assist.connectors.sync import pull
from eed_assist.store.connections import connections
from eed_assist.store.database import connect
from eed_assist.store.staging import own_stored_chats
from tests.connectors.server import SECRET


def command(*arguments, secret=SECRET):
    secrets = {"EED_ASSIST_SECRET": secret, "EED_ASSIST_DOCS_KEY": "docs-key"}
    return CliRunner().invoke(app, list(arguments), env=secrets, catch_exceptions=False).output


def link(fake, *more, **secret):
    return command("connect", fake.kind, fake.url, *fake.options, *more, **secret)


def pulled(home, **options):
    """A sync without its indexing."""
    result = SyncReport()
    pull(home, connections(home)[0], result, **options)
    return result


def stored(home):
    with closing(connect(home)) as db:
        return {s.chat.id: [turn.text for turn in s.chat.turns] for s in own_stored_chats(db)}


def everything_on_disk(home, but=None):
    files = (path for path in home.path.rglob("*") if path.is_file() and path.parent.name != but)
    return b"".join(path.read_bytes() for path in files)


def until(condition):
    """Wait for something that another thread or a server does."""
    end = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < end
        time.sleep(0.02)
    return result


class Window:
    """What one running app holds."""

    def __init__(self, home, connector=None):
        self.connector = connector or live_connectors(home)[0]
        self.reports, self.events, self.inbox = [], [], Inbox([self.connector])
        self.inbox.listeners.append(self.events.append)
        self.outbox = Outbox(home, self.inbox, self.reports.append)
        self.outbox.start()

    def poll(self):
        """What the round brought."""
        before = len(self.events)
        self.inbox.poll(self.connector.name)
        return self.events[before:]

    def waiting(self):
        """The tickets in the inbox now."""
        return list(map(self.read, self.connector.open_tickets()))

    def read(self, ticket_id):
        return self.inbox.read(self.connector.name, str(ticket_id))

    def send(self, ticket, text, **more):
        reply = self.outbox.submit(ticket, text, **more)
        assert self.outbox.wait(60)
        return [each for each in self.reports if each.id == reply.id][-1]

    def close(self):
        self.outbox.close()
        self.inbox.close()
