"""Time `eed-assist --help` beside an empty program on the same command-line library."""

import statistics
import subprocess
import sys

from timing import row, timed

OURS = [sys.executable, "-m", "eed_assist", "--help"]
EMPTY = [sys.executable, "-c", "import typer; typer.run(lambda: None)", "--help"]

if __name__ == "__main__":
    rounds = [[timed(subprocess.check_output, each) for each in (OURS, EMPTY)] for _ in range(31)]
    ours, empty = map(statistics.median, zip(*rounds, strict=True))
    row("--help", ours, "an empty program", empty)
