"""The chats of Fernhollow Outfitters, an invented shop. Every person and event in them is made up.

`python -m exports.demo_chats` writes them into the package; one seed always gives the same bytes.
"""

import gzip
from pathlib import Path
from random import Random

import msgspec

from eed_assist.chat import Chat
from eed_assist.demo.sample import CHATS_FILE, SOURCE
from eed_assist.files import write_atomically
from exports.demo_chats import accounts, orders, products, returns
from exports.demo_chats.courtesies import close
from exports.demo_chats.talk import Talk

CHATS = 720
SEED = 2018
TOPICS = orders.TOPICS | returns.TOPICS | accounts.TOPICS | products.TOPICS
SIDE_QUESTIONS = products.SIDE_QUESTIONS


def generate(count: int = CHATS, seed: int = SEED) -> list[Chat]:
    random = Random(seed)
    chats = []
    for number in range(count):
        talk = Talk(random, number / count)
        (topic,) = random.choices(list(TOPICS), list(TOPICS.values()))
        topic(talk)
        close(talk, [question for question in SIDE_QUESTIONS if question is not topic])
        chats.append(Chat(f"demo-{number + 1:03}", tuple(talk.turns), SOURCE))
    return chats


def write(path: Path = CHATS_FILE) -> None:
    lines = msgspec.json.Encoder().encode_lines(generate())
    data = bytearray(gzip.compress(lines, mtime=0))
    data[9] = 255  # the header would otherwise name the operating system
    write_atomically(path, bytes(data))
    path.chmod(0o644)
