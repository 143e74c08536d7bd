"""Telling the company's name, under which a shared mailbox writes, from an agent's."""

import re
from collections.abc import Sequence

from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON, GIVEN_NAMES, dictionary, words_of

_FIRMS = cue_words("firms")
# These part a person from a company, as in "Priya at Acme" and "Acme (Priya)".
_BETWEEN = re.compile(r" (?:at|from|@|-) |[|(),/\u2013\u2014]")
_APOSTROPHE = re.compile("['’]")


def company_words(author: str, address: str, lexicon: Lexicon) -> set[str]:
    """The words of an agent's author field that name the company."""
    parts = (part for part in _BETWEEN.split(author) if _is_company(part, address, lexicon))
    return {word for part in parts for word in words_of(part)}


def _is_company(name: str, address: str, lexicon: Lexicon) -> bool:
    """Whether the address's domain bears a name, or it is made of words that the team uses."""
    words = words_of(_APOSTROPHE.sub("", name))
    mailbox, _, domain = address.lower().partition("@")
    first = next((word for word in words if word not in COMMON), "")
    if not first or first in GIVEN_NAMES or first in words_of(mailbox):
        return False
    starts = first, "".join(words[: words.index(first) + 1]), "the" + first
    labels = domain.replace("-", "").split(".")[:-1]
    if len(starts[1]) > 2 and any(label.startswith(starts) for label in labels):
        return True
    used = any(word in _FIRMS or word in lexicon.words for word in set(words) - AMBIGUOUS_NAMES)
    return used and first not in AMBIGUOUS_NAMES and could_be_a_company(words, lexicon)


def could_be_a_company(words: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether a name is made of several ordinary words, as "Blue Door" and "Rowan Fox" are."""
    return (
        len(words) > 1
        and words[0] not in GIVEN_NAMES
        and all(word in lexicon.known or word in dictionary("en") for word in words)
    )
