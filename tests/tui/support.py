"""Driving the app, and a stand-in assistant whose answers do not depend on ranking."""

import asyncio
from contextlib import asynccontextmanager, closing

from msgspec.structs import replace
from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key

from eed_assist.article import Passage
from eed_assist.chat import Chat, Turn
from eed_assist.records.choosing import RecordChoice
from eed_assist.store.database import connect
from eed_assist.store.rules import Rule
from eed_assist.suggest.results import Answer, Exemplar, SearchResult, Status, Suggestion
from eed_assist.tui.app import DeskApp

LEAK, ASK_PHOTO = "My kettle leaks at the base", "Could you send me a photo of the leak?"
FOLLOW_UP = "Thanks, is it still under warranty?"
SCRIPTS = {
    "leak": (LEAK, ASK_PHOTO, "Here is the photo", FOLLOW_UP),
    "refund": ("I want my money back for the teapot", "Your refund has been sent."),
    "parcel": ("Where is my parcel?", "Its tracking number is {parcel}, with the courier."),
    "hours": ("Hi, my name is {name}. When are you open?", "Hello {name}, we open every weekday."),
}


def rows(home, query):
    with closing(connect(home)) as db:
        return db.execute(query).fetchall()


def suggestion(text, source="history", cue="possible", check=None, exemplars=()):
    return Suggestion(text, source, text, 0.5, cue, check, exemplars)


def exemplar(number, context, reply, weight, *matches):
    spans = tuple((context.index(word), context.index(word) + len(word)) for word in matches)
    return Exemplar(
        f"c{number}", context, reply, weight, number, 1, number, f"2025-03-1{number}", spans
    )


ANSWER = Answer(
    (
        suggestion(
            "Sorry about that, Maya. Could you give me the order number?",
            "model",
            "likely",
            exemplars=(0, 1),
        ),
        suggestion(
            "Parcel {tracking_id} left us on {date} and should be with you in three days.",
            exemplars=(2,),
        ),
        suggestion("I have sent you a new kettle.", "saved", "guess", "claims an action"),
    ),
    (
        exemplar(
            1,
            "My kettle still has not arrived",
            "Sorry about that, {name}. What is the order number?",
            0.61,
            "kettle",
            "not arrived",
        ),
        exemplar(
            2,
            "水壶还没到 📦 the parcel is late",
            "Could you give me the order number?",
            0.27,
            "late",
        ),
        exemplar(
            3,
            "It has been a week and there is no sign of it",
            "Parcel {tracking_id} left us on {date}.",
            0.12,
            "week",
        ),
    ),
    weighed_by="model",
)
ARTICLES = (
    Passage(
        "warranty",
        "Warranty",
        "A kettle that leaks within two years is replaced free of charge.\n\nSend us a photo of "
        "its base, and keep the kettle until the new one has come.",
        "https://help.example/warranty",
        "Leaks",
    ),
    Passage(
        "goodwill",
        "Goodwill",
        "Offer a voucher of £10 at most.",
        "https://wiki.example/1",
        internal=True,
    ),
    Passage(
        "warranty", "Warranty", "Scale is not covered.", "https://help.example/warranty", "Limits"
    ),
)
CONVERSATION = """Maya: Hello, is anyone there? 👋
Agent: Hi, this is Sam. How can I help?
Maya: 你好
Maya: I ordered a kettle a week ago and it has not arrived. It is a present, so it can't be late."""


class StandIn:
    answer = ANSWER

    def __init__(self, home, report):
        pass

    def suggest(self, turns, *, draft="", without=frozenset(), focus="", one_offs=False):
        return self.answer

    def complete(self, turns, draft, focus=""):
        whole = "Let me look into that for you, and I will be back with an answer in a moment."
        return whole[len(draft) :] if whole.startswith(draft) else ""

    def search(self, query, turns=(), limit=20):
        return [
            SearchResult("Returns are free for 30 days, {name}.", "saved", "saved", "Returns"),
            SearchResult("Could you give me the order number?", "…", "history", uses=41),
        ]

    def typos(self, turns, draft):
        return ()

    def saved_rule(self, template):
        return Rule("saved", template) if template == "saved" else None

    def slot_candidates(self, turns):
        return {}

    def unshared(self, turns, text):
        return ()

    def search_articles(self, query, limit=10):
        return [each for each in self.answer.articles if query.casefold() in each.text.casefold()]

    def article(self, id):
        return [each for each in self.answer.articles if each.id == id]

    def reuse(self, turns, reply):
        return reply

    def past_chat(self, key):
        first = self.answer.exemplars[0]
        return Chat("c1", (Turn("customer", first.context), Turn("agent", first.reply)))

    def records(self, turns, pick=None):
        return RecordChoice()

    def customer_name(self, turns):
        return next((turn.author for turn in turns if turn.role == "customer"), None)

    def status(self):
        return Status(1240, "model-1", None, "english", articles=len(self.answer.articles))

    def reload(self):
        return False

    def close(self):
        pass


def answering(*suggestions, **fields):
    """A stand-in with other suggestions, or other fields of its answer."""
    answer = replace(ANSWER, suggestions=suggestions, **fields)
    return type("Answering", (StandIn,), {"answer": answer})


def is_idle(controller):
    """The assistant has loaded, and no thread or timer has work left."""
    assistant = controller.assistant
    workers = controller.writer.worker, assistant.upkeep, assistant.worker, controller.copier.worker
    return controller.status and not controller.debouncer.waiting and all(w.idle for w in workers)


class Agent:
    """Someone at the keyboard. Each step returns once the app has come to rest."""

    def __init__(self, pilot):
        self.pilot, self.app, self.desk = pilot, pilot.app, pilot.app.desk
        self.controller = pilot.app.controller

    async def rest(self):
        async with asyncio.timeout(30):
            calm = 0
            while calm < 2:
                handled = asyncio.Event()
                self.app.call_later(handled.set)
                await handled.wait()
                await self.pilot.pause(0.005)
                calm = calm + 1 if is_idle(self.controller) else 0

    def send(self, *keys):
        """As a terminal does: all at once, with no wait between them."""
        for key in keys:
            named = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(named, key if len(key) == 1 else None))

    async def press(self, *keys):
        self.send(*keys)
        await self.rest()

    def send_paste(self, text):
        self.app.post_message(events.Paste(text))

    async def paste(self, text):
        self.send_paste(text)
        await self.rest()

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await self.pilot.pause(0.02)

    async def check(self):
        """What the app does by itself every few seconds."""
        for _ in range(2):
            self.controller.check()
            await self.rest()

    async def command(self, words):
        await self.press("ctrl+p")
        await self.paste(words)
        await self.until(lambda: self.screen.count(words) == 2 and "Quit" not in self.screen)
        await self.press("enter")

    async def click(self, text, times=1):
        places = [
            (cell_len(line[: line.index(text)]), y)
            for y, line in enumerate(self.lines)
            if text in line
        ]
        await self.pilot.click(offset=places[0], times=times)
        await self.rest()

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    def styled(self, attribute, widget=None):
        """The pieces of a widget, or the composer, that are drawn so, such as "underline"."""
        box = (widget or self.desk.composer).content_region
        rows = (strip.crop(box.x, box.right) for strip in self.strips[box.y : box.bottom])
        marks = (
            "".join(s.text if getattr(s.style, attribute) else "\n" * len(s.text) for s in row)
            for row in rows
        )
        return [piece for row in marks for piece in row.split("\n") if piece.strip()]

    @property
    def lines(self):
        return [strip.text for strip in self.strips]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def said(self):
        return [(turn.role, turn.text) for turn in self.controller.chat.turns]

    @property
    def suggestions(self):
        return [each.text for each in self.desk.suggestions.answer.suggestions]

    @property
    def draft(self):
        return self.desk.composer.text


@asynccontextmanager
async def at_desk(home, size=(100, 30), **options):
    async with DeskApp(home, **options).run_test(size=size) as pilot:
        agent = Agent(pilot)
        await agent.rest()
        yield agent
