"""The features of an English sentence by which `claims.py` classifies it."""

import re
from collections.abc import Mapping
from functools import lru_cache

from eed_assist.privacy.detectors.sums_and_dates import MONTHS
from eed_assist.privacy.languages import languages
from eed_assist.privacy.slots import FIELD_SLOT, IDS

_MONTH = "(?:" + "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)]).lower() + r")\b"
_NUMBER, _ORDINAL = r"\d+(?:[.,]\d+)*", "(?:st|nd|rd|th)"
# Each kind of value is one token. Here are its patterns, and the slots that stand for it.
_VALUES = {
    "DATE": (
        rf"(?:{_MONTH} \d\d?{_ORDINAL}?\b|\d\d?{_ORDINAL}? (?:of )?{_MONTH})(?:,? 20\d\d)?"
        rf"|\d\d?{_ORDINAL}\b|\d\d?/\d\d?/\d+|\d{{4}}-\d\d-\d\d",
        {"date", "start_date", "new_date"},
    ),
    "SUM": (
        rf"[$£€] ?{_NUMBER}|{_NUMBER} ?(?:dollars|pounds|euros?|usd|gbp|eur)\b",
        {"amount", "quoted_amount"},
    ),
    "TIME": (r"\d\d?(?:[:.]\d\d)? ?[ap]m\b|\d\d?:\d\d", {"time", "start_time", "new_time"}),
    "EMAIL": (r"[\w.+-]{1,64}@[\w.-]*\w", {"email", "other_email"}),
    "LINK": (r"(?:https?://|[a-z]+\.[a-z]{2})\S*\w", {"link"}),
    "ID": (
        r"[a-z]{0,6}-?\d{4}[a-z\d-]*",
        IDS | {"new_id", "card", "iban", "code", "password", "phone", "other_phone"},
    ),
    "NUMBER": (_NUMBER, set()),
}
_KIND = re.compile("|".join(f"(?P<{kind}>{one[0]})" for kind, one in _VALUES.items()))
_SLOT_KINDS = {f"{{{name}}}": kind for kind, one in _VALUES.items() for name in one[1]}
# Plain words come first, for speed. A letter of another script is a token by itself.
_TOKEN = re.compile(
    r"[a-zß-ž]++(?:'[a-z]+|(?![\d@]|[- ]\d|\S[\w/]))"
    r"|[,;:!?%>]|(?<= )[-–—](?= )|\{\w+\}|(?=[\w$£€])(?:"
    + "|".join(pattern for pattern, _ in _VALUES.values())
    + r"|[a-zß-ž]+|\w)"
)
_CLAUSE_ENDS = frozenset(",;:-–—!")
_BEFORE_COMMAND = _CLAUSE_ENDS | {"^", "please", "just", "and", "so", "then"}
# What these mean depends on the rest: "we close on DATE" is general, and "it went on DATE" is not.
_PAIRED_WITH_ALL = frozenset({"DATE", "SUM", "ID", "PAST", "will", "your"})


def tokens(sentence: str) -> list[str]:
    """The words in lower case and the marks, with SUM, DATE, ID and the like for values."""
    plain = FIELD_SLOT.sub(_like_field, sentence) if "{record." in sentence else sentence
    found = _TOKEN.findall(plain.lower().replace("’", "'"))
    return [token for text in found for token in _normalised(text)]


def _like_field(slot: re.Match[str]) -> str:
    """A value such as the classifier was fitted to, in place of a record's field."""
    style = slot["style"] or ""
    if "day" in style or "nth" in style:
        return "{date}"
    return "{amount}" if style else "order" if slot["key"] == "item" else "{reference}"


@lru_cache(maxsize=16_384)
def _normalised(text: str) -> list[str]:
    if value := _KIND.fullmatch(text):
        return [str(value.lastgroup)]
    contractions = languages()["en"]["contractions"]
    word, apostrophe, ending = text.partition("'")
    spelt_out = contractions.get(text) or f"{word} {contractions.get(apostrophe + ending, '')}"
    return _SLOT_KINDS.get(text, spelt_out).split()


def shape_by_ending(word: str) -> str:
    if word.endswith("ed") and not word.endswith("eed"):
        return "PAST"
    return "Xing" if word.endswith("ing") else "Xs" if word.endswith("s") else "X"


def features(words: list[str], shapes: Mapping[str, str]) -> set[str]:
    """The words, their pairs, and runs of up to three of their shapes.

    The shape of a rare word comes from its ending, so "your sofa arrived" and "your visa
    expired" are both "your X PAST". What only asks or supposes is marked with "~", so that "if
    it was lost" shares no feature with "it was lost". Every sentence has the feature "".
    """
    asks_from = _last_clause(words) if words[-1] == "?" else len(words)
    found, mark, last_word, last, last_pair = [""], "", "^", "^", "^"
    seen = set()
    for place, word in enumerate(words):
        shape = shapes.get(word) or shape_by_ending(word)
        # A word has its class only in the right place: "once" supposes nothing in "this once".
        if (shape == "COMMAND" and last_word not in _BEFORE_COMMAND) or (
            shape == "IF" and last_word == "this"
        ):
            shape = word
        if place >= asks_from or shape == "IF":
            mark = "~"
        elif word in _CLAUSE_ENDS:
            mark = ""
        if mark:
            word, shape = mark + word, mark + shape
        seen.add(shape)
        pair = f"{last} {shape}"
        found += word, shape, f"{last_word} {word}", pair, f"{last_pair} {shape}"
        last_word, last, last_pair = word, shape, pair
    found += [f"{key}&{shape}" for key in seen & _PAIRED_WITH_ALL for shape in seen]
    return {*found, f"{last} $", f"{last_pair} $"}


def _last_clause(words: list[str]) -> int:
    return max((place + 1 for place, word in enumerate(words) if word in _CLAUSE_ENDS), default=0)
