"""Time suggestions when the stored history holds chats with huge messages, such as pasted logs.

    python benchmarks/long_history.py CHATS.jsonl

It imports some of the chats twice, and lengthens every message of ten of them: first to 10,000
characters and then to 100,000. The requests are the starts of those ten chats, so that the long
messages are found. Ten times the text should cost far less than ten times the time.
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

from timing import COMMAND, finish, read_chats, row, run, start

# isort: split
import msgspec
from msgspec.structs import replace

from eed_assist.chat import MAX_MESSAGE_CHARS, Chat, pairs

USUAL_CHATS, LONG_CHATS, LONG_TURNS = 100, 10, 6


def lengthened(chat: Chat, chars: int, prose: list[str]) -> Chat:
    chance = random.Random(chat.id)
    turns = (
        replace(turn, text=" ".join([turn.text, *chance.choices(prose, k=chars // 10)])[:chars])
        for turn in chat.turns
    )
    return replace(chat, turns=tuple(turns))


def cpu_seconds(chats: list[Chat], chars: int) -> dict[str, float]:
    prose = [turn.text for chat in chats for turn in chat.turns]
    starts = [replace(chat, turns=chat.turns[:LONG_TURNS]) for chat in chats[:LONG_CHATS]]
    history = [lengthened(chat, chars, prose) for chat in starts] + chats[LONG_CHATS:USUAL_CHATS]
    requests = [{"turns": pair.context} for chat in starts for pair in pairs(chat.turns)]
    with tempfile.TemporaryDirectory() as scratch:
        home, file = Path(scratch, "home"), Path(scratch, "chats.jsonl")
        file.write_bytes(msgspec.json.Encoder().encode_lines(history))
        seconds = {"import": run([*COMMAND, "import", file], home).cpu}
        seconds["suggest"] = run([*COMMAND, "suggest", requests[-1]["turns"][-1].text], home).cpu
        began, server = time.perf_counter(), start([*COMMAND, "suggest", "--jsonl"], home)
        for request in requests:
            server.stdin.write(msgspec.json.encode(request) + b"\n")
            server.stdin.flush()
            server.stdout.readline()
        seconds[f"suggest --jsonl, {len(requests)} requests"] = finish(server, began).cpu
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path)
    chats = read_chats(parser.parse_args().chats)
    shorter, longer = (cpu_seconds(chats, MAX_MESSAGE_CHARS // part) for part in (10, 1))
    for name, seconds in longer.items():
        row(f"CPU time of {name}", seconds, "with a tenth of the text", shorter[name])


if __name__ == "__main__":
    main()
