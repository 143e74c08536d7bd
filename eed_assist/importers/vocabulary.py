"""The readers' words in many languages, which `words/` holds as lists separated by commas."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files


@cache
def word_lists(name: str) -> dict[str, list[str]]:
    text = (files("eed_assist.importers") / "words" / f"{name}.toml").read_text(encoding="utf-8")
    return {
        key: [entry.strip() for entry in re.split("[,\n]", entries) if entry.strip()]
        for key, entries in tomllib.loads(text).items()
    }


@lru_cache(maxsize=4096)
def bare(word: str) -> str:
    """A name or a heading without its letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word).casefold()))


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"
