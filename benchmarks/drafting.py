"""Time the draft for a 300-word mail beside a peer's look-up of one old reply.

    python benchmarks/drafting.py TICKETS.jsonl -- PEER COMMAND

It uses the current home. Each line of the file has `turns`, and the first is a customer's mail.
Small talk is put after its greeting until it has 300 words, in sentences that never repeat, so that
none is served from a cache.
"""

import argparse
import gzip
import random
import statistics
import sys
from itertools import product
from pathlib import Path

import msgspec
from suggesting import replay
from timing import p95, row

WORDS, MAILS = 300, 200
WHEN = "Last week|On Sunday|A month ago|Just before the holidays|This morning|Over the summer"
WHO = "my sister|our neighbour|a colleague of mine|my eldest|an old friend|my father|the landlady"
DID = "drove to|talked about|walked past|got lost near|wrote to me from|spent hours at|cycled to"
WHERE = "the coast|the old market|the new library|a wedding|the station|the garden centre"
HOW = "in the pouring rain|, which was a surprise|with the dog|, and I have not heard the end of it"


def long_mails(path: Path) -> list[str]:
    parts = product(*(part.split("|") for part in (WHEN, WHO, DID, WHERE, HOW)))
    small_talk = [" ".join(one).replace(" ,", ",") + "." for one in parts]
    random.Random(0).shuffle(small_talk)
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as lines:
        mails = [msgspec.json.decode(line)["turns"][0]["text"] for line in lines][:MAILS]
    found = []
    for mail in mails:
        greeting, _, rest = mail.partition("\n\n")
        added = ""
        while len((mail + added).split()) < WORDS:
            added += small_talk.pop() + ("\n\n" if len(small_talk) % 5 == 0 else " ")
        found.append(f"{greeting}\n\n{added.strip()}\n\n{rest}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tickets", type=Path)
    parser.add_argument("peer", nargs="+")
    options = parser.parse_args()
    requests = [{"turns": [{"role": "customer", "text": m}]} for m in long_mails(options.tickets)]
    peer = replay(options.peer, requests)
    ours = replay([sys.executable, "-m", "eed_assist", "suggest", "--jsonl"], requests)
    for name, summary in ("median", statistics.median), ("p95", p95):
        row(f"draft for {WORDS} words, {name}", summary(ours), "the peer", summary(peer))


if __name__ == "__main__":
    main()
