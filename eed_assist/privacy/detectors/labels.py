"""The words that say what kind of value comes next, or which one an agent asks for."""

import re

from eed_assist.privacy.languages import cue_groups, cue_pattern, cue_words, named_groups
from eed_assist.privacy.words import BLANK

_NUMBER = r"(?: ?(?:id|number|num|no|nr|code|ref|reference|#)\b\.?| ?#)"
_KINDS = tuple(cue_groups("labels"))
_LABEL = named_groups("labels")
_FILLER = (
    rf"(?:[\s:#=,.'\"‘“*(：-]|{cue_pattern('linking')}"
    rf"|\b(?:{'|'.join(sorted(cue_words('linking')))})\b)"
)
_BEFORE = re.compile(rf"(?<![a-z])(?:{_LABEL})(?P<numbered>{_NUMBER})?(?P<gap>{_FILLER}{{0,9}})$")
_AFTER = re.compile(rf" is (?:your|my|the) (?:new )?(?:{_LABEL})\b")
_NAMED = re.compile(rf"(?<![a-z])(?:{_LABEL})(?P<numbered>{_NUMBER})?(?![a-z])")
_QUESTION = re.compile(named_groups("questions"))
_PLAIN, _PLAIN_KINDS = cue_words("plain_labels"), ("username", "postcode", "phone", "code")
_ASKING = cue_words("asking")


def _kind(match: re.Match[str]) -> tuple[str, bool]:
    """A label's kind, and whether it can only be the name of a value."""
    kind = next(kind for kind in _KINDS if match[kind])
    plain = kind in _PLAIN_KINDS or match[kind] in _PLAIN or not match[kind].isascii()
    return kind, plain


def label_of(text: str, start: int, end: int) -> tuple[str, bool]:
    """The kind that the words around a value give it, if any, and whether they leave no doubt."""
    before = text[max(0, start - 36) : start].lower().rpartition(BLANK)[2]
    if match := _BEFORE.search(before):
        kind, plain = _kind(match)
        clear = plain or bool(match["numbered"]) or ":" in match["gap"]
        if not re.search(r"[.,] +$", match["gap"]) or "is" in match["gap"] or "no." in match[0]:
            return kind, clear
    if match := _AFTER.match(text[end : end + 36].lower()):
        return _kind(match)[0], True
    return "", False


def kinds_named(text: str, *, loosely: bool = False) -> tuple[str, ...]:
    """The kinds of detail that a text speaks of. `loosely`, "order" stands for its id as well."""
    lower = text.lower()
    kinds = [match.lastgroup or "" for match in _QUESTION.finditer(lower)]
    for match in _NAMED.finditer(lower):
        kind, plain = _kind(match)
        if plain or loosely or match["numbered"]:
            kinds.append(kind)
    return tuple(dict.fromkeys(kinds))


def asked_for(text: str, words: set[str]) -> tuple[str, ...]:
    """The kinds of detail that an agent's message may be asking for."""
    asks = "?" in text or not text.isascii() or len(words) <= 6 or not _ASKING.isdisjoint(words)
    return kinds_named(text[:1000]) if asks else ()
