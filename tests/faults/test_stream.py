"""`suggest --jsonl` on bad input, in little memory."""

import json
import subprocess
import sys
from subprocess import PIPE

from tests.faults import homes

CAP = 400 << 20
CAPPED = (
    f"import resource; resource.setrlimit(resource.RLIMIT_DATA, ({CAP}, {CAP}));"
    "from eed_assist.cli.main import run; run()"
)
GOOD = json.dumps({"turns": [{"role": "customer", "text": homes.QUESTIONS[0]}]}).encode()
BAD = (
    b"",
    GOOD[:-5],
    b"\xff\xfe\x00",
    b"[]",
    b'{"turns": 7}',
    b'{"turns": [null]}',
    b'{"turns": [{"role": "robot", "text": "hi"}]}',
    b'{"turns": [{"role": "customer", "text": 7}]}',
    b'{"turns": [], "draft": []}',
    b'{"turns": [{"role": "customer", "text": "a \\ud83d b"}]}',
    b'{"turns": [{"role": "customer", "text": "a \xed\xa0\xbd b"}]}',
    b'{"turns": [], "other": ' + b"[" * 100_000,
    json.dumps({"turns": [{"role": "customer", "text": "a " * 100_000}]}).encode(),
    json.dumps({"turns": [{"role": "agent", "text": "a"}] * 50_000}).encode(),
)


def test_each_bad_line_gets_an_error_and_the_stream_goes_on(shop, monkeypatch):
    # A thread for each core, or CUDA, would count against the cap on a large machine.
    monkeypatch.setenv("RAYON_NUM_THREADS", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    homes.add_model(shop)
    command = [sys.executable, "-c", CAPPED, "suggest", "--jsonl"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as server:

        def ask(line):
            server.stdin.write(line + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())

        first = ask(GOOD)
        assert first["suggestions"]
        for line in BAD:
            assert list(ask(line)) == ["error"], line[:80]
        for _ in range(CAP >> 20):  # one line, as large as all the memory it may have
            server.stdin.write(b"x" * (1 << 20))
        assert "may hold" in ask(b"")["error"]
        assert ask(GOOD) == first

        server.stdout.close()
        server.stdin.write(GOOD + b"\n")
        server.stdin.flush()
        server.wait(30)
        assert server.stderr.read() == b""
