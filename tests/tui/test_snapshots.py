"""Pictures of the main screens. After a change, run with --snapshot-update and look at them."""

import pytest
from msgspec.structs import replace

from eed_assist.chat import Chat, Turn
from eed_assist.importers.run import import_chats
from eed_assist.tui.app import DeskApp
from tests.tui.support import ANSWER, ARTICLES, CONVERSATION, Agent, StandIn, answering

STRIP, SMALL, LARGE = (60, 30), (80, 24), (160, 45)
SCENES = {
    "desk": (),
    "writing": tuple("Let me lo"),
    "slots": ("f2",),
    "exemplars": ("ctrl+e", "down"),
    "articles": ("ctrl+k", "down"),
    "search": ("/",),
    "help": ("?",),
    "stats": (),
}
MAIN = "desk", "writing", "exemplars", "search", "stats"
PICTURES = [
    *((scene, size) for scene in MAIN for size in (STRIP, SMALL, LARGE)),
    ("slots", SMALL),
    ("articles", SMALL),
    ("articles", LARGE),
    ("help", SMALL),
]


def past_replies():
    ways = [("accepted", "model", 1), ("accepted", "history", 1), ("edited", "history", 12)]
    ways.append(("typed", None, 31))
    for number in range(40):
        time = f"2025-03-0{1 + number * number % 7}T10:00:00Z"
        yield Turn("agent", "x" * 40, time, ("Sam", "Ines")[number % 3 == 0], *ways[number % 4])


@pytest.mark.parametrize(
    ("scene", "size"), PICTURES, ids=[f"{scene}-{size[0]}" for scene, size in PICTURES]
)
def test_screen(snap_compare, sam, scene, size):
    if scene in ("writing", "search"):
        sam.save_settings(replace(sam.load_settings(), theme="eed-light"))
    if scene == "stats":
        import_chats(sam, [Chat("1", (Turn("customer", "Hello"), *past_replies()), "live")])

    async def stage(pilot):
        agent = Agent(pilot)
        await agent.rest()
        await agent.paste("Where can I return my teapot?")
        await agent.press("enter" if scene == "desk" else "escape", "ctrl+n")
        await agent.paste(CONVERSATION)
        await agent.press("escape", *SCENES[scene])
        if scene == "search":
            agent.app.focused.cursor_blink = False
        if scene == "stats":
            agent.app.actions.run("stats")
            await agent.until(lambda: "keys saved" in agent.screen)

    with_articles = answering(*ANSWER.suggestions, articles=ARTICLES)
    load = with_articles if scene in ("articles", "slots") else StandIn
    assert snap_compare(DeskApp(sam, load=load), terminal_size=size, run_before=stage)
