"""Write a long history whose wording really varies, grown from a real one.

    python benchmarks/history.py CHATS.jsonl 1000000 > million.jsonl

Each chat follows the course of a real one. Each of its messages keeps the real one's first words
and goes on as a chain of word pairs does, so most messages are new.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path

import msgspec
from timing import read_chats

from eed_assist.chat import Chat, Turn, pairs

MOST_WORDS = 40


def grown(real: list[Chat], wanted_pairs: int, seed: int = 0) -> Iterator[Chat]:
    following: dict[tuple[str, str], list[str]] = defaultdict(list)
    for turn in (turn for chat in real for turn in chat.turns):
        for word, after in pairwise([*turn.text.split(), ""]):
            following[turn.role, word].append(after)
    draw = random.Random(seed)

    def varied(turn: Turn) -> Turn:
        words = turn.text.split()
        words = words[: draw.randint(1, max(len(words), 1))]
        while 0 < len(words) < MOST_WORDS and (
            word := draw.choice(following[turn.role, words[-1]])
        ):
            words.append(word)
        return Turn(turn.role, " ".join(words))

    for number in count():
        if wanted_pairs <= 0:
            return
        chat = Chat(f"{seed}-{number}", tuple(map(varied, draw.choice(real).turns)), "generated")
        wanted_pairs -= sum(1 for _ in pairs(chat.turns))
        yield chat


if __name__ == "__main__":
    for generated in grown(read_chats(Path(sys.argv[1])), int(sys.argv[2])):
        sys.stdout.buffer.write(msgspec.json.encode(generated) + b"\n")
