"""Patterns made from the words in secret_words.toml."""

import re

from eed_assist.word_lists import read_word_lists

_LANGUAGES = read_word_lists(__package__, "secret_words")


def listed_words(*kinds: str) -> list[str]:
    return [word for each in _LANGUAGES.values() for kind in kinds for word in each.get(kind, ())]


def words_pattern(*kinds: str) -> str:
    """A pattern for any of some kinds' words, standing whole."""
    edge = r"(?:(?<![a-zà-я])|(?![a-zà-я]))"
    return f"{edge}(?:{'|'.join(sorted(listed_words(*kinds), key=len, reverse=True))}){edge}"


def caseless(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


OTHER = caseless(words_pattern("other"))
OTHER_BEFORE = caseless(
    rf"{words_pattern('other')}(?: number| no\.?| id)?\s?(?:{words_pattern('link')})?[\s:#]*$"
)
CARD_TALK = caseless(words_pattern("card"))
