"""Patterns made from the words in secret_words.toml."""

import re
import tomllib
from importlib.resources import files

_LANGUAGES = tomllib.loads(files(__package__).joinpath("secret_words.toml").read_text("utf-8"))


def listed_words(*kinds: str) -> list[str]:
    return [word for each in _LANGUAGES.values() for kind in kinds for word in each.get(kind, ())]


def any_of(*kinds: str) -> str:
    """A pattern for any of some kinds' words, standing whole."""
    edge = r"(?:(?<![a-zà-я])|(?![a-zà-я]))"
    return f"{edge}(?:{'|'.join(sorted(listed_words(*kinds), key=len, reverse=True))}){edge}"


def caseless(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


OTHER = caseless(any_of("other"))
OTHER_BEFORE = caseless(
    rf"{any_of('other')}(?: number| no\.?| id)?\s?(?:{any_of('link')})?[\s:#]*$"
)
CARD_TALK = caseless(any_of("card"))
