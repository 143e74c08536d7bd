"""Measure how well sentences about one case are told from general ones, and how quickly.

    python -m benchmarks.claims LABELLED.toml [--show]

The file has the format of exports/claim_sentences.toml, and must hold other sentences.
`--show` prints the mistakes.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from eed_assist.privacy.detectors.claims import claim_of
from exports.fit_claims import labelled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    examples = labelled(arguments.file)
    claim_of("This loads the classifier.")
    started = time.process_time()
    found = [claim_of(sentence) for sentence, _ in examples]
    seconds = time.process_time() - started
    totals, flagged = Counter[str](), Counter[str]()
    for (sentence, label), claim in zip(examples, found, strict=True):
        for group in (label,) if label == "none" else (label, "any claim"):
            totals[group] += 1
            flagged[group] += claim is not None
        if arguments.show and (claim is None) != (label == "none"):
            print(f"{label} taken for {claim}: {sentence}")
    for group, total in sorted(totals.items()):
        print(f"{group}: {flagged[group]} of {total} flagged ({flagged[group] / total:.1%})")
    print(f"{1e6 * seconds / len(examples):.0f} microseconds a sentence")


if __name__ == "__main__":
    main()
