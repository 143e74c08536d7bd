"""Time embedding a history, beside a peer's start on the same chats.

    python benchmarks/embedding.py CHATS.jsonl -- PEER COMMAND

The chats are first imported with no encoder. Our time is then that of `eed-assist reindex`, which
embeds them, links the vectors, learns the paragraphs and tunes. The peer loads its history and
exits, as it is given no request. Both may use every core.
"""

import argparse
import tempfile
from pathlib import Path

from timing import COMMAND, row, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path)
    parser.add_argument("peer", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        words = run([*COMMAND, "import", options.chats], home, EED_ASSIST_ENCODERS=scratch)
        ours = run([*COMMAND, "reindex"], home)
        if not any(home.rglob("vectors-*")):
            raise SystemExit("Run `eed-assist models download` first.")
        peer = run(options.peer, home)
    print(f"import by words: {words}")
    row("embedding, wall", ours.wall, "the peer's start", peer.wall)
    row("embedding, CPU", ours.cpu, "the peer's start", peer.cpu)


if __name__ == "__main__":
    main()
