"""Masking's speed, how much it masks, and how well slots are filled.

    python benchmarks/masking.py HISTORY.jsonl.gz [--held-out CHATS.jsonl.gz] [--show 100]

Both files are in the chat format. Times are CPU time on one core.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from timing import read_chats

from eed_assist.chat import Chat, pairs
from eed_assist.privacy.learning.history import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.slots import SLOT, UNFILLED
from eed_assist.text import folded


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def throughput(chats: list[Chat], messages: int) -> None:
    """Learn and mask a history of this size, made by going through the chats again and again."""

    def history() -> Iterator[Chat]:
        left = messages
        while True:
            for chat in chats:
                yield chat
                if (left := left - len(chat.turns)) <= 0:
                    return

    start = time.process_time()
    masker = Masker(learn(history))
    learned = time.process_time()
    for chat in history():
        masker.mask(chat.turns)
    end = time.process_time()
    print(
        f"{messages:>9,} messages: learn {learned - start:5.1f} s, mask {end - learned:5.1f} s, "
        f"together {messages / (end - start):7,.0f} a second"
    )


def serving(stored: bytes, chats: list[Chat]) -> None:
    load = seconds(lambda: Lexicon.loads(stored).known)
    print(f"lexicon: {len(stored) / 1000:,.0f} kB, loads in {load * 1000:.1f} ms")
    masker, spent, calls = Masker(Lexicon.loads(stored)), Counter[str](), 0
    for chat in chats[:300]:
        for pair in pairs(chat.turns):
            reply, calls = pair.reply.text, calls + 1
            masker.read(pair.context[:-1])
            marks = [time.process_time()]
            reading = masker.read(pair.context)
            marks.append(time.process_time())
            template = reading.mask(reply)
            marks.append(time.process_time())
            reading.fill(template)
            marks.append(time.process_time())
            for place, name in enumerate(("read", "mask", "fill")):
                spent[name] += marks[place + 1] - marks[place]
    print(
        "mean µs:", ", ".join(f"{name} {total / calls * 1e6:.0f}" for name, total in spent.items())
    )


def masked_replies(masker: Masker, chats: list[Chat], show: int) -> None:
    replies = [
        (turn.text, masked.text)
        for chat in chats
        for turn, masked in zip(chat.turns, masker.mask(chat.turns), strict=True)
        if turn.role == "agent"
    ]
    changed = [(text, masked) for text, masked in replies if text != masked]
    print(f"replies with a slot: {len(changed) / len(replies):.1%} of {len(replies):,}")
    for text, masked in islice(random.Random(0).sample(changed, len(changed)), show):
        print(f"  {text!r}\n  {masked!r}\n")


def filling(masker: Masker, chats: list[Chat]) -> None:
    """Mask each reply with its whole chat in view, then fill it from the turns before it only."""
    outcomes = Counter[str]()
    for chat in chats:
        masked = masker.mask(chat.turns)
        for pair in pairs(chat.turns):
            template = masked[pair.position].text
            names = set(SLOT.findall(template))
            if not names:
                continue
            filled = masker.read(pair.context).fill(template)
            if folded(filled) == folded(pair.reply.text):
                outcomes["as written"] += 1
            elif names & UNFILLED or SLOT.search(filled):
                outcomes["left open"] += 1
            else:
                outcomes["differs"] += 1
    total = outcomes.total()
    shares = (f"{name} {count / total:.1%}" for name, count in outcomes.most_common())
    print(f"held-out replies with a slot, filled: {', '.join(shares)} of {total:,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("history", type=Path)
    parser.add_argument("--held-out", type=Path, help="chats to fill slots in")
    parser.add_argument("--show", type=int, default=0, help="print this many masked replies")
    parser.add_argument("--messages", type=int, nargs="*", default=[25_000, 100_000, 400_000])
    args = parser.parse_args()

    chats = read_chats(args.history)
    lexicon = learn(lambda: chats)
    masked_replies(Masker(lexicon), chats, args.show)
    held_out = read_chats(args.held_out) if args.held_out else []
    if held_out:
        filling(Masker(Lexicon.loads(lexicon.dumps())), held_out)
    serving(lexicon.dumps(), held_out or chats)
    for messages in args.messages:
        throughput(chats, messages)


if __name__ == "__main__":
    main()
