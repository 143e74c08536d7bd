"""Killing each writing command at seeded moments, and checking what it leaves."""

import random
import signal
import time

from eed_assist.generation.bundle import bundles, current_bundle
from eed_assist.importers.run import import_chats
from eed_assist.packs.packfile import opened
from tests.faults import homes
from tests.faults.forks import Fork, command

COMMANDS = {
    "import": ("import", "{folder}/more.jsonl"),
    "reindex": ("reindex",),
    "reindex --full": ("reindex", "--full"),
    "forget": ("forget", "--matching", homes.RARE, "--yes"),
    "hide": ("hide", homes.RARE),
    "rules add": ("rules", "add", "block-phrase", "cold water"),
    "pack": ("pack", "{folder}/home/team.eedpack"),
    "install": ("install", str(homes.PACK)),
    "train": ("train", "--preset", "tiny", "--steps", "12", "--use"),
    "desk": (),
}
# Each of these replaces one small file. Only the long form kills them.
SMALL_COMMANDS = {
    "config set": ("config", "set", "sign_off", "Happy trails!"),
    "models off": ("models", "off"),
}


class Victim:
    """A command, with the states of a home before it and after it has run undisturbed."""

    def __init__(self, name, base, folder):
        self.name, self.folder = name, folder
        self.start = homes.copy(base, folder / "start")
        if name == "import":  # enough for two staging transactions
            more = [type(c)(c.id, c.turns[:2], c.source) for c in homes.chats()[50:470]]
            homes.write_chats(folder / "more.jsonl", more)
        elif name == "reindex":
            import_chats(self.start, homes.chats()[50:60])
        elif name in ("pack", "models off"):
            homes.add_model(self.start)
        self.before = self._state(self.fresh())
        fork, began = self.begin(home := self.fresh()), time.monotonic()
        fork.wait().check()
        self.seconds = time.monotonic() - began
        self.after = self._state(home)

    def fresh(self):
        return homes.copy(self.start, self.folder / "home")

    def begin(self, home, **limits):
        if self.name == "desk":
            return Fork(home, homes.work_at_desk, 6, **limits)
        typed = (COMMANDS | SMALL_COMMANDS)[self.name]
        words = (word.replace("{folder}", str(self.folder)) for word in typed)
        return Fork(home, command, *words, **limits)

    def kill(self, seed, *, again=True):
        """Kill it once, earlier each time that it ends first, and check the home."""
        moment = random.Random(f"{self.name} {seed}").random() * self.seconds
        while (ended := self.begin(home := self.fresh()).kill_after(moment)).code == 0:
            moment *= 0.8
        assert ended.code == -signal.SIGKILL, ended.err
        self.check(home, ended, again=again)

    def check(self, home, ended, *, again=True):
        """It left all or nothing, the assistant answers to match, and a second run finishes."""
        if self.name == "desk":
            homes.check_replies_kept(home, ended.out.split())
            self._state(home)
            return
        assert self._state(home) in (self.before, self.after), "neither all nor nothing"
        self._check_files(home)
        if not again:
            return
        self.begin(home).wait().check()
        assert self._state(home) == self.after, "a second run did not finish the job"
        assert len(list(home.indexes.glob("v-*"))) == 1
        assert not homes.rows(home, "SELECT id FROM batches WHERE NOT published")
        if self.name == "forget":
            assert not homes.traces(home, homes.RARE)
        if self.name in ("install", "train"):
            current_bundle(home).verify()

    def _state(self, home):
        return homes.stored(home), homes.answers(home), home.load_settings()

    def _check_files(self, home):
        for bundle in filter(None, [*bundles(home), current_bundle(home)]):
            bundle.verify()
        if (path := home.path / "team.eedpack").exists():
            with opened(path) as pack:
                assert pack.contents.chats == len(self.after[0][0])
