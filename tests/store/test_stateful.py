"""Random imports, partial exports, erasures, packs and installs, against a plain model.

Every chat has one of two ids and opens with the same menu. Its customer then says something of
their own, and that word tells the test whose message a stored one is. Each ends with the menu
again, comes through one web form, and holds an amount with the digits of an order number.
"""

import shutil
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from eed_assist.chat import Chat, Turn
from eed_assist.erasure.erase import erase, erase_recorded
from eed_assist.erasure.selection import select
from eed_assist.importers.run import import_chats
from eed_assist.packs.installing import install_pack
from eed_assist.packs.packing import make_pack
from eed_assist.settings import Home
from eed_assist.store import erasures, history
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats

THINGS = ("kettle", "lamp", "sofa", "tent", "bike", "rug")
things, homes = st.sampled_from(THINGS), st.sampled_from(["lead", "agent"])
# A first export, a later one, the whole, and one from each day.
stretches = st.sampled_from([(0, 4), (0, 5), (0, 6), (2, 6), (4, 6), (0, 8), (4, 8)])
MENU = "Track my order or delivery status", "Sure, what is it about?"


def whole(thing):
    number = THINGS.index(thing)
    texts = (
        *MENU,
        f"my {thing} has not come",
        f"the {thing} for 1234.5{number} leaves us today",
        f"can I still return the {thing}",
        f"yes, any {thing} can go back",
        *MENU,
    )
    dated = number >= len(THINGS) / 2  # and all on one day, minute for minute
    turns = (
        Turn(
            ("customer", "agent")[at % 2],
            text,
            f"2025-03-14T09:0{at}:00Z" if dated else None,
            address=None if at % 2 else "noreply@forms.example",
        )
        for at, text in enumerate(texts)
    )
    return Chat(str(number % 2), tuple(turns))


def turns_at(thing, places):
    return tuple(whole(thing).turns[at] for at in sorted(places))


def owner(chat):
    (thing,) = {thing for thing in THINGS for turn in chat.turns if thing in turn.text}
    return thing


def joined(parts, new):
    """Stretches that share a message are one."""
    touching = [part for part in parts if part & new]
    return [part for part in parts if not part & new] + [new.union(*touching)]


class Homes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.homes = {name: Home(self.folder / name) for name in ("lead", "agent")}
        self.stored = {name: {} for name in self.homes}  # thing -> sets of places
        self.erased = {name: {} for name in self.homes}  # thing -> sets of places
        self.requested = {name: set() for name in self.homes}

    def teardown(self):
        shutil.rmtree(self.folder)

    def is_erased(self, name, thing, places):
        erased = self.erased[name].get(thing, ())
        return thing in self.requested[name] or any(places & part for part in erased)

    @rule(name=homes, parts=st.lists(st.tuples(things, stretches), min_size=1, max_size=4))
    def import_(self, name, parts):
        chats = []
        for thing, (start, end) in parts:
            chat, places = whole(thing), set(range(start, end))
            chats.append(Chat(chat.id, chat.turns[start:end]))
            if not self.is_erased(name, thing, places):
                self.stored[name][thing] = joined(self.stored[name].get(thing, []), places)
        import_chats(self.homes[name], chats)

    def forget(self, name, **conditions):
        with closing(connect(self.homes[name])) as db:
            erase(self.homes[name], select(self.homes[name], db, **conditions))

    @rule(name=homes, thing=things)
    def forget_matching(self, name, thing):
        self.forget(name, matching=thing)
        self.requested[name].add(thing)
        self.stored[name].pop(thing, None)

    @rule(name=homes, number=st.integers(123450, 123455))
    def forget_a_number_that_no_chat_holds(self, name, number):
        self.forget(name, matching=str(number))

    @rule(name=homes, chat_id=st.sampled_from("012"))
    def forget_a_chat_that_ended_at_the_menu(self, name, chat_id):
        """In a third home, where nothing shows that the menu is common."""
        other = Home(Path(tempfile.mkdtemp(dir=self.folder)))
        import_chats(other, [Chat(chat_id, whole("kettle").turns[:2])])
        with closing(connect(other)) as db:
            erase(other, select(other, db, ids=[chat_id]))
            records = list(erasures.all_erasures(db))
        with closing(connect(self.homes[name])) as db:
            erasures.remember(db, records)
        assert erase_recorded(self.homes[name]) == 0

    @rule(name=homes, data=st.data())
    def forget_chat(self, name, data):
        with closing(connect(self.homes[name])) as db:
            chats = list(own_chats(db))
        if chats:
            chat = data.draw(st.sampled_from(chats))
            self.forget(name, ids=[chat.id], source=chat.source)
            thing = owner(chat)
            places = next(p for p in self.stored[name][thing] if turns_at(thing, p) == chat.turns)
            self.stored[name][thing].remove(places)
            self.erased[name].setdefault(thing, []).append(places)

    @precondition(lambda self: self.stored["lead"] or self.requested["lead"])
    @rule()
    def pack_and_install(self):
        make_pack(self.homes["lead"], self.folder / "team.eedpack")
        done = install_pack(self.homes["agent"], self.folder / "team.eedpack")
        self.requested["agent"] |= self.requested["lead"]
        for thing, parts in self.erased["lead"].items():
            self.erased["agent"].setdefault(thing, []).extend(parts)
        gone = 0
        for thing, parts in self.stored["agent"].items():
            kept = [part for part in parts if not self.is_erased("agent", thing, part)]
            gone += len(parts) - len(kept)
            parts[:] = kept
        assert done.erased == gone
        with closing(connect(self.homes["agent"])) as db:
            told = " ".join(t.text for record in history.records(db) for t in record.chat.turns)
            count = history.count(db)
        for thing in self.requested["agent"]:
            assert thing not in told
        # A chat that both have counts once, and the lead's others are all there.
        counts = {name: sum(map(len, self.stored[name].values())) for name in self.homes}
        both = sum(
            len(parts) == 1 and self.stored["agent"].get(thing) == parts
            for thing, parts in self.stored["lead"].items()
        )
        leads_alone = sum(
            len(parts)
            for thing, parts in self.stored["lead"].items()
            if thing not in {*self.stored["agent"], *self.requested["agent"]}
        )
        assert counts["agent"] + leads_alone <= count <= sum(counts.values()) - both

    @invariant()
    def each_home_holds_what_the_model_does(self):
        for name, home in self.homes.items():
            with closing(connect(home)) as db:
                found = Counter((chat.id, chat.turns) for chat in own_chats(db))
            assert found == Counter(
                (whole(thing).id, turns_at(thing, part))
                for thing, parts in self.stored[name].items()
                for part in parts
            )


TestHomes = Homes.TestCase
TestHomes.settings = settings(settings.default, max_examples=15, stateful_step_count=12)
