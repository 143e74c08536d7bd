"""The demo's e-mail tickets, each about one or two things."""

import random
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import cycle

from eed_assist.chat import Chat, Turn

PARTS = tomllib.loads(files(__package__).joinpath("tickets.toml").read_text("utf-8"))


def tickets(source: str) -> Iterator[Chat]:
    draw = random.Random(0)
    asked = [(text, one["answer"]) for one in PARTS["subjects"] for text in one["questions"]]
    draw.shuffle(asked)
    for number, (name, size) in enumerate(zip(PARTS["names"], cycle((1, 2)))):
        raised, asked = asked[:size], asked[size:]
        agent = draw.choice(PARTS["agents"])
        message = [draw.choice(PARTS["greetings"]), draw.choice(PARTS["asides"])]
        message += [*(text for text, _ in raised), f"{draw.choice(PARTS['goodbyes'])}\n{name}"]
        reply = [f"Hi {name},", draw.choice(PARTS["openings"])]
        reply += [*dict.fromkeys(text for _, text in raised), PARTS["closing"].format(agent=agent)]
        day = f"2026-10-{number + 1:02}"
        turns = (
            Turn("customer", "\n\n".join(filter(None, message)), f"{day}T08:00:00Z", name),
            Turn("agent", "\n\n".join(reply), f"{day}T10:00:00Z", agent),
        )
        yield Chat(f"ticket-{number}", turns, source)


def one_off_tickets(source: str) -> Iterator[Chat]:
    """Each question was asked once, and answered in the agent's own words."""
    for number, one in enumerate(PARTS["one_offs"]):
        name, agent, day = one["name"], one["agent"], f"2026-10-{number + 25}"
        reply = f"Hi {name},\n\n{one['answer']}\n\n{PARTS['closing'].format(agent=agent)}"
        turns = (
            Turn("customer", f"Hello,\n\n{one['question']}\n\n{name}", f"{day}T08:00:00Z", name),
            Turn("agent", reply, f"{day}T10:00:00Z", agent),
        )
        yield Chat(f"one-off-{number}", turns, source, one["subject"])
