"""Kill each writing command at seeded moments, and count the homes that survive.

    python benchmarks/faults.py [--kills 200] [--seed 0]

tests/faults/kills.py holds the commands and the checks. It needs a Unix and the `train` extra.
"""

import argparse
import sys
import tempfile
import traceback
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.faults import homes
from tests.faults.kills import COMMANDS, SMALL_COMMANDS, Victim


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    turns = [name for name in COMMANDS for _ in range(1 if name == "train" else 2)]  # it is slow
    turns += SMALL_COMMANDS
    plan = [turns[number % len(turns)] for number in range(options.kills)]
    total = 0
    print(f"{'command':<16}{'tried':>6}{'survived':>10}")
    with tempfile.TemporaryDirectory() as scratch:
        base = homes.build(Path(scratch, "base"))
        for name in dict.fromkeys(plan):
            victim, survived = Victim(name, base, Path(scratch)), 0
            for number in range(plan.count(name)):
                try:
                    victim.kill(f"{options.seed}.{number}")
                    survived += 1
                except Exception:
                    traceback.print_exc()
            print(f"{name:<16}{plan.count(name):>6}{survived:>10}", flush=True)
            total += survived
    print(f"{'all':<16}{len(plan):>6}{total:>10}")
    sys.exit(total < len(plan))


if __name__ == "__main__":
    main()
