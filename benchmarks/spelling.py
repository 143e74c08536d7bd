"""How many planted typos the app mends, and how many words of real replies it underlines.

    python benchmarks/spelling.py HISTORY.jsonl[.gz] HELD_OUT.jsonl[.gz] [--chats N]

Real replies hold real typos, so the words underlined in them are printed, to be read.
"""

import argparse
import random
import re
from collections import Counter
from itertools import islice
from pathlib import Path

from timing import read_chats

from eed_assist.retrieval.lexical.ngrams import NgramTable
from eed_assist.suggest.completion.spelling import SpellChecker


def slip(word: str, rng: random.Random) -> str:
    """Two letters swapped, or one dropped, doubled or replaced."""
    at = rng.randrange(len(word) - 1)
    first, second = word[at : at + 2]
    typed = rng.choice([second + first, second, first * 2 + second, rng.choice("aeinrst") + second])
    return word[:at] + typed + word[at + 2 :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("held_out", type=Path)
    parser.add_argument("--chats", type=int)
    options = parser.parse_args()

    def replies(path: Path, chats: int | None) -> list[str]:
        turns = (turn for chat in islice(read_chats(path), chats) for turn in chat.turns)
        return [turn.text for turn in turns if turn.role == "agent"]

    checker = SpellChecker(
        NgramTable.of(Counter(replies(options.history, options.chats)).items()), ()
    )
    texts, rng = replies(options.held_out, 300), random.Random(0)
    words = [word for text in texts for word in re.findall(r"\b[a-z]{3,}\b", text)]
    planted = [
        (typed, word) for word in rng.sample(words, 2000) if (typed := slip(word, rng)) != word
    ]
    found = [(checker.typos(typed, ()), word) for typed, word in planted]
    mended = [typos[0].correction == word for typos, word in found if typos]
    print(f"planted: {len(mended) / len(found):.0%} underlined", end=", ")
    print(f"{sum(mended) / len(mended):.0%} of those rightly mended")
    flagged = Counter(f"{t.word}>{t.correction}" for text in texts for t in checker.typos(text, ()))
    print(f"real: {1000 * flagged.total() / len(words):.1f} of 1,000 words underlined")
    print(*(f"{pair} {count}" for pair, count in flagged.most_common(40)), sep=", ")


if __name__ == "__main__":
    main()
