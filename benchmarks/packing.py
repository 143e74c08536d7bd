"""Time and peak memory of `pack` and `install`, the cost of rules, and the review's start.

    python benchmarks/packing.py [--replies N]

The history is the demo's chats over and over, with a word added to every third reply so that
wordings keep growing in number. It needs a Unix, for the memory of a child process.
"""

import argparse
import random
import tempfile
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

import msgspec
from timing import COMMAND, run

from eed_assist.chat import Chat, Turn
from eed_assist.demo.sample import chats
from eed_assist.retrieval.sync import open_index
from eed_assist.review.session import ReviewSession
from eed_assist.settings import Home
from eed_assist.store.rules import Rule
from eed_assist.suggest.rules.rulebook import Rulebook


def write_history(path: Path, replies: int) -> None:
    chance, sample = random.Random(0), list(chats())
    words = sorted({w for c in sample for t in c.turns for w in t.text.split() if w.isalpha()})

    def varied(turn: Turn) -> Turn:
        if turn.role == "customer" or chance.random() > 1 / 3:
            return turn
        return msgspec.structs.replace(turn, text=f"{turn.text} {chance.choice(words).lower()}")

    with path.open("wb") as file:
        for number, chat in enumerate(cycle(sample)):
            file.write(msgspec.json.encode(Chat(str(number), tuple(map(varied, chat.turns)))))
            file.write(b"\n")
            if (replies := replies - sum(turn.role == "agent" for turn in chat.turns)) <= 0:
                return


def report(home: Path, *arguments: object) -> None:
    used = run([*COMMAND, *arguments], home)
    print(f"{arguments[0]:<44}{used.cpu:8.1f} s {used.megabytes:6.0f} MB")


def time_rules(home: Home) -> None:
    with closing(open_index(home)) as index:
        texts = [reply.text for reply in index.commonest()]
    chance = random.Random(0)
    rules = [Rule("block", text) for text in chance.sample(texts, 100)]
    rules += (Rule("reword", text, "Thank you.") for text in chance.sample(texts, 100))
    for text in chance.sample(texts, 300):
        rules.append(Rule("block_phrase", " ".join(reversed(text.split()[-3:]))))
    book, replies = Rulebook(rules), chance.sample(texts, 500)
    start = time.process_time()
    for text in replies:
        book.for_sending(text)
    label = "500 new replies under 500 rules"
    print(f"{label:<44}{1000 * (time.process_time() - start):8.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--replies", type=int, default=30_000)
    replies = parser.parse_args().replies
    with tempfile.TemporaryDirectory() as scratch:
        lead, agent, history, pack = (Path(scratch, n) for n in ("l", "a", "h.jsonl", "t.eedpack"))
        write_history(history, replies)
        print(f"{f'{replies:,} replies':<44}{'CPU':>10} {'peak':>9}")
        report(lead, "import", history)
        report(lead, "pack", pack)
        report(agent, "install", pack)
        time_rules(Home(lead))
        start = time.process_time()
        with closing(ReviewSession(Home(lead))) as review:
            label = f"grouping into {len(review.groups()):,} groups"
        print(f"{label:<44}{time.process_time() - start:8.1f} s")
        print(f"{'the pack':<44}{pack.stat().st_size / 1e6:17.1f} MB")


if __name__ == "__main__":
    main()
