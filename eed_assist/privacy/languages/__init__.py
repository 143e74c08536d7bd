"""Each language's cue words, one TOML file a language. en.toml explains every key.

A chat's language is not known when it is masked, so the entries of all languages are merged.
"""

from functools import cache
from importlib.resources import files
from typing import Any

from eed_assist.word_lists import read_word_lists


@cache
def languages() -> dict[str, dict[str, Any]]:
    names = sorted(file.name for file in files(__package__).iterdir())
    codes = [name.removesuffix(".toml") for name in names if name.endswith(".toml")]
    return {code: read_word_lists(__package__, code) for code in codes}


def listed(text: str) -> frozenset[str]:
    """The entries of a list written with spaces between them and `_` within them."""
    return frozenset(entry.replace("_", " ") for entry in text.split())


def _entries(table: str, key: str) -> list[str]:
    return [entry for one in languages().values() if (entry := one.get(table, {}).get(key))]


def cue_words(key: str) -> frozenset[str]:
    return listed(" ".join(_entries("words", key)))


def cue_pattern(key: str, table: str = "patterns") -> str:
    """A regular expression that matches what any language's does. Line ends only wrap it."""
    return "(?:" + "|".join(_entries(table, key)).replace("\n", "") + ")"


def cue_groups(table: str) -> dict[str, str]:
    """The `cue_pattern` for every key of a table, in the order that English gives them."""
    return {key: cue_pattern(key, table) for key in languages()["en"][table]}


def named_groups(table: str) -> str:
    """One expression for a table, in which a match's `lastgroup` is its key."""
    return "|".join(f"(?P<{key}>{pattern})" for key, pattern in cue_groups(table).items())
