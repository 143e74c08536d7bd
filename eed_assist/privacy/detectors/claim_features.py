"""The features of an English sentence by which `claims.py` classifies it."""

import re
from collections.abc import Container
from functools import cache

from eed_assist.privacy.languages import languages, listed
from eed_assist.privacy.slots import CONTACTS, IDS, PEOPLE

_MONTH = (
    "(?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b"
)
# A group's name stands for what it matches. A letter of another script is a token by itself.
_TOKEN = re.compile(
    rf"""(?P<DATE>(?=[jfmasond]){_MONTH}\ \d\d?(?:st|nd|rd|th)?\b
        |\d\d?(?:(?:st|nd|rd|th)?\ (?:of\ )?{_MONTH}|st\b|nd\b|rd\b|th\b|/\d\d?/\d+)|\d{{4}}-\d\d-\d\d)
    |[a-zß-ž]++(?:'[a-z]+|(?![\d@]|-\d|[.:][\w/]))
    |(?P<SUM>[$£€]\ ?\d+(?:[.,]\d+)*|\d+(?:[.,]\d+)*\ ?(?:dollars|pounds|euros?|usd|gbp|eur)\b)
    |(?P<TIME>\d\d?(?:[:.]\d\d)?\ ?[ap]m\b|\d\d?:\d\d)
    |(?P<CONTACT>[\w.+-]{{1,64}}@[\w.-]*\w)
    |(?P<LINK>https?://\S*\w|[a-z]+\.[a-z]{{2,}}(?:\S*\w)?)
    |(?P<ID>[a-z]{{0,6}}-?\d{{4}}[a-z\d-]*)
    |(?P<NUMBER>\d+(?:[.,]\d+)*)
    |\{{\w+\}}|[a-z]+|\w|[,;:!?%>]|(?<=\ )[-–—](?=\ )""",
    re.VERBOSE,
)
# A slot gives the same token as the value that it stands for.
_SLOTS = {
    "SUM": {"amount", "quoted_amount"},
    "DATE": {"date", "start_date", "new_date"},
    "TIME": {"time", "start_time", "new_time"},
    "ID": IDS | {"new_id", "card", "iban", "code", "password"},
    "CONTACT": CONTACTS | {"other_email", "other_phone", "other_address"},
    "LINK": {"link"},
    "NAME": PEOPLE | {"mention", "detail"},
    "monday": {"day"},
}
_CLAUSE_ENDS = frozenset(",;:-–—!")


@cache
def _spellings() -> dict[str, list[str]]:
    """The tokens of each slot and contraction."""
    slots = {f"{{{name}}}": [token] for token, names in _SLOTS.items() for name in names}
    return slots | {
        short: full.split() for short, full in languages()["en"]["contractions"].items()
    }


@cache
def word_classes() -> dict[str, str]:
    table = languages()["en"]["word_classes"]
    return {word: name.upper() for name, words in table.items() for word in listed(words)}


def tokens(sentence: str) -> list[str]:
    """The words in lower case and the marks, with SUM, DATE, ID and the like for values."""
    found, spellings = [], _spellings()
    for match in _TOKEN.finditer(sentence.lower().replace("’", "'")):
        token = match.lastgroup or match[0]
        if token in spellings:
            found += spellings[token]
        elif "'" in token:
            word, _, ending = token.partition("'")
            found += [word, *spellings.get(f"'{ending}", ())]
        else:
            found.append(token)
    return found


def features(words: list[str], frequent: Container[str]) -> set[str]:
    """The words, their pairs, and runs of up to three of their shapes.

    A word's shape is its class, or itself if it is `frequent`, or else its ending. So "your
    sofa left" and "your visa expired" are both "your X PAST". What only asks or supposes is
    marked with "~", so that "if it was lost" shares no feature with "it was lost".
    """
    classes, found = word_classes(), set[str]()
    asks_from = _last_clause(words) if words[-1] == "?" else len(words)
    mark, last_word, last, before_last = "", "^", "^", "^"
    for place, word in enumerate(words):
        shape = classes.get(word) or _shape(word, frequent)
        if place >= asks_from or shape == "IF":
            mark = "~"
        elif word in _CLAUSE_ENDS:
            mark = ""
        word, shape = mark + word, mark + shape
        pair = f"{last} {shape}"
        found.update((word, shape, f"{last_word} {word}", pair, f"{before_last} {pair}"))
        last_word, last, before_last = word, shape, last
    found.update((f"{last} $", f"{before_last} {last} $"))
    return found


def _last_clause(words: list[str]) -> int:
    return max((place + 1 for place, word in enumerate(words) if word in _CLAUSE_ENDS), default=0)


def _shape(word: str, frequent: Container[str]) -> str:
    if word.endswith("ed") and not word.endswith("eed"):
        return "PAST"
    if word in frequent or not word.islower():
        return word
    return "Xing" if word.endswith("ing") else "Xs" if word.endswith("s") else "X"
