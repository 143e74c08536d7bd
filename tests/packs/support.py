"""A team on a shared drive, and chats at its agents' desks."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import cached_property

from eed_assist.chat import Turn
from eed_assist.packs import shared_folder
from eed_assist.packs.sending import share
from eed_assist.packs.taking_in import take_in
from eed_assist.retrieval.sync import open_index, refresh
from eed_assist.settings import Home, Settings
from eed_assist.store import live
from eed_assist.store.database import connect
from eed_assist.store.proposals import all_proposals
from eed_assist.store.usage import sent_replies
from tests.team.support import command, rows

ASKED = "I am Zacharias Pemberton. Can the teapot on order KT-990017 go in the dishwasher?"
TYPED = "The glaze on our teapots is safe in a dishwasher, but wash the bamboo handle by hand."
ADDRESS = "zach.p@mail.example"
DETAILS = "Zacharias", "Pemberton", "KT-990017", ADDRESS


class Team:
    """A lead and two agents, who follow the pack on a shared drive."""

    def __init__(self, lead, root):
        self.lead, self.root, self.drive = lead, root, root / "drive"
        self.folder = self.drive / "from-agents"
        self.drive.mkdir()
        self.run(lead, "pack", self.drive / "team.eedpack", "--share", self.folder)
        self.sam = self.agent("Sam")

    @cached_property
    def noor(self):
        return self.agent("Noor")

    def agent(self, name):
        home = Home(self.root / name)
        home.save_settings(Settings(agent_name=name))
        self.run(home, "install", "--follow", self.drive / "team.eedpack")
        return home

    def run(self, home, *arguments):
        status, said = command(home, *arguments)
        assert status == 0, (status, said)
        return said

    def files(self):
        return sorted(self.folder.glob("*.eedentry"))

    def take_in(self):
        taken = take_in(self.lead, self.folder)
        refresh(self.lead)
        return taken

    def opened(self):
        with closing(connect(self.lead)) as db:
            key = shared_folder.private_key(db)
        return [shared_folder.unseal(file, key) for file in self.files()]

    def returned(self):
        return rows(self.lead, "SELECT turns FROM chats WHERE source = 'live'")

    def sent(self):
        with closing(connect(self.lead)) as db:
            return list(sent_replies(db))

    def proposals(self):
        with closing(connect(self.lead)) as db:
            return all_proposals(db)


def minutes_ago(minutes):
    return (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()


def exchange(reply=TYPED, outcome="typed", asked=ASKED, address=ADDRESS, **fields):
    via = None if outcome == "typed" else "history"
    return (
        Turn("customer", asked, minutes_ago(5), address=address),
        Turn("agent", reply, minutes_ago(4), "Sam", outcome, via, 12, **fields),
    )


def serve(home, turns, name="one", offered=None, subject=""):
    offers = {turns[-1].time: (offered,)} if offered else {}
    state = live.LiveChatState(name, tuple(turns), live.Draft(), False, offers, subject)
    with closing(connect(home)) as db:
        live.save(db, state, stored=False)
    share(home)


def told(home, word):
    with closing(open_index(home)) as index:
        return index.customers_told(word)
