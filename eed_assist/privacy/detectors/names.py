"""The cues, within one message, that some words are a person's name."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, cast

import msgspec

from eed_assist.privacy.languages import cue_groups, cue_pattern, cue_words
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.words import AMBIGUOUS_NAMES, BLANK, COMMON, pieces

MentionPattern = Literal[
    "introduced",  # my name is X
    "presented",  # I'm X; X here
    "greeted",  # thanks, X
    "addressed",  # okay, X.  X, one moment
    "titled",  # Mr X
    "signed",  # regards, X
    "related",  # my wife X
    "filed",  # under X
    "told",  # your name is X
    "username",
    "answer",  # to a security question
    "alone",  # the whole message
    "set_off",  # between punctuation, or after "it's"
    "none",
]


class NameMention(msgspec.Struct, gc=False):
    """Up to four words in a row that could be a name."""

    text: str
    words: tuple[str, ...]  # in lower case
    pattern: MentionPattern
    out_of_vocabulary: bool  # no word of it is known as anything but a name
    capital: bool
    closed: bool  # punctuation or the message's end follows
    last: bool = False  # nothing at all follows, so it may be half typed
    cue: str = ""  # the word or phrase before it


TITLES, GREETINGS = cue_words("titles"), cue_words("greetings")
BEFORE_NAME = {phrase.split()[-1] for phrase in GREETINGS} | TITLES
HONORIFIC = cue_pattern("honorific")
_SHORT_TITLES, _INTERJECTIONS = cue_words("short_titles"), cue_words("interjections")
_INTRODUCTIONS, _PRESENTATIONS = cue_words("introductions"), cue_words("presentations")
_SIGN_OFFS, _RELATIONS = cue_words("sign_offs"), cue_words("relations")
_NAME_OWNERS, _PARTICLES = cue_words("name_owners"), cue_words("particles")
_LINKING, _NEEDING = cue_words("linking"), cue_words("needing_name") - {"this", "am", "m"}
_LEADING = BEFORE_NAME | _INTERJECTIONS | {"", "and"}
_CUES = {phrase.split()[-1] for phrase in _INTRODUCTIONS} | BEFORE_NAME
# Words that are reason enough to look closely at a message with no unknown word in it.
TRIGGERS = (BEFORE_NAME | _SIGN_OFFS | _RELATIONS | {"thank", "answer"}) - {"you"}

_DASHED = re.compile(r"(?:[.!?] *|\n ?)[-–—~]{1,2} ?$")
_JOINS = frozenset({" ", "  ", "-", "'", "’"})
_STOPS = re.compile(rf"\s*(?:[,!?;:)(\n。，！？،{BLANK}]|\.(?![^\s.])|\s[-–—]|[^\w\s]*$)")


def _pattern(parts: list[str], lower: list[str], start: int, end: int) -> MentionPattern:
    """The cue that the three words before a possible name, and those after it, give."""
    (third, second, first), following = lower[start : start + 3], lower[end + 3 : end + 6]
    gap, after, capital = parts[2 * start], parts[2 * end], parts[2 * start + 1].istitle()
    ends_name = start > 0 and parts[2 * start - 1].istitle()  # as in "Leeds, Yorkshire"
    two, mark = f"{second} {first}", gap.strip()
    if mark in ("", ":", "-", "="):
        if two in _INTRODUCTIONS or first in _INTRODUCTIONS or (first == "name" and mark):
            owner = third if second == "name" else second
            if first != "name" and second != "name":
                return "introduced"
            if owner in ("your", "user", "maiden", "her", "his"):
                patterns: dict[str, MentionPattern] = {
                    "your": "told",
                    "user": "username",
                    "maiden": "answer",
                }
                return patterns.get(owner, "related")
            if owner == "s":
                return "related"
            return "introduced" if not owner or owner in _NAME_OWNERS else "set_off"
        subject = first if mark else second if first in _LINKING else ""
        if subject in ("username", "answer"):
            return "username" if subject == "username" else "answer"
    if capital and two in ("first name", "last name", "call me"):
        return "introduced"
    if following in (["is", "my", "name"], ["is", "the", "name"]) and (not first or mark):
        return "introduced"
    if first == "dr" and (second in GREETINGS or f"{third} {second}" in GREETINGS):
        return "titled"
    if first in TITLES and (not mark or (mark == "." and first in _SHORT_TITLES)):
        acronym = parts[2 * start - 1].isupper() and capital  # as in "MS Word"
        if acronym or not (first != "ms" or mark or capital):
            return "none"
        spoken_of = second in _NEEDING and not parts[2 * start - 2].strip()  # "it is Mr X"
        return "related" if spoken_of else "titled"
    signs = first in _SIGN_OFFS and BLANK not in gap
    if (not following[0] or (after.lstrip(" ").startswith("\n") and "\n" in gap)) and (
        (signs and ("\n" in gap or first not in ("you", "thanks", "cheers", "best")))
        or (first and _DASHED.search(gap[-8:]))
    ):
        return "signed"
    if mark in ("", ",", "،") and "\n" not in gap:
        if first in GREETINGS or two in GREETINGS:
            return "greeted"
        if (first in _RELATIONS and second in ("my", "your", "our", "good")) or two in _RELATIONS:
            return "related"
        if two in ("is this", "are you") and capital and "?" in after:
            return "told"
        # Within a clause, "im" is German and no "I'm".
        leads = second in _LEADING or bool(parts[2 * start - 2].strip())
        if not mark and (two in _PRESENTATIONS or (first in _PRESENTATIONS and leads)):
            return "related" if after in ("'", "’") and following[0] == "s" else "presented"
    if not first and not following[0] and not any(map(str.isalpha, gap + after)):
        return "alone"
    opens = not first or (mark[-1:] in (".", "!", "?") and len(first) > 1)
    if following[0] in ("here", "speaking") and (opens or mark):
        return "presented"
    if ends_name and second and gap == " " == parts[2 * start - 2]:  # within a title
        return "none"
    if (
        (first in _INTERJECTIONS and mark in ("", ","))
        or (opens and after.startswith(",") and not _opens_list(parts, end))
        or (mark == "," and (first in COMMON or not ends_name) and after[:1] in ("?", "!", "."))
        or (first and not second and first not in COMMON and after[:1] in ("!", ","))
    ):
        return "addressed"
    if first == "under" and not mark:
        return "filed"
    return "set_off" if opens or mark or first in _LINKING or first == "its" else "none"


def _opens_list(parts: list[str], end: int) -> bool:
    """Whether single words follow a run between commas, as in "Gold, red, blue"."""
    gaps, words = parts[2 * end + 2 : 2 * end + 5 : 2], parts[2 * end + 1 : 2 * end + 4 : 2]
    return gaps == [", ", ", "] and _INTERJECTIONS.isdisjoint(map(str.lower, words))


def _run_end(parts: list[str], lower: list[str], start: int, named: bool, lexicon: Lexicon) -> int:
    """The index after the last word that could belong to the name that begins at `start`."""
    capital, end = parts[2 * start + 1][0].isupper(), start + 1
    while (low := lower[end + 3]) and parts[2 * end] in _JOINS:
        word, following = parts[2 * end + 1], lower[end + 4]
        particle = low in _PARTICLES and following and parts[2 * end + 2] == " "
        if not (particle and (following not in lexicon.known or word.istitle())):
            if low in _CUES or (len(low) == 1 and word.islower() and low != "o"):
                break
            if low in COMMON:  # An, Do and Ma are surnames too
                return end + (capital and len(low) == 2 and word.istitle() and not following)
            if word[0].isupper():
                fits = capital or named or lexicon.known.isdisjoint((low, lower[start + 3]))
            elif low in lexicon.ordinary:
                fits = named and not capital and low in AMBIGUOUS_NAMES
            else:
                fits = named or not capital or not following
            if not fits:
                break
        end += 1
    return end


def find_mentions(text: str, lexicon: Lexicon) -> Iterator[NameMention]:
    """The runs of words in a message that could be a name, each with what speaks for it."""
    parts = pieces(text)
    lower = ["", "", ""] + [word.lower() for word in parts[1::2]] + ["", "", ""]
    count, known, ordinary = len(lower) - 6, lexicon.known, lexicon.ordinary
    end = 0
    for start in [index for index in range(count) if lower[index + 3] not in COMMON]:
        low, word, gap = lower[start + 3], parts[2 * start + 1], parts[2 * start]
        if start < end or (len(low) == 1 and parts[2 * start + 2] not in ("'", "’")):
            continue
        capital = word[0].isupper() or (not word[0].islower() and low not in known)
        before = lower[start : start + 3]
        named = before[1] == "name" or before[2] in _INTRODUCTIONS or count <= 3
        if not (capital or named or low not in ordinary or low in AMBIGUOUS_NAMES):
            continue
        if low in _CUES or gap.endswith(("/", "_")):
            continue
        end = _run_end(parts, lower, start, named, lexicon)
        words = tuple(lower[start + 3 : end + 3])
        if len(words) > 4:
            continue
        after, following = parts[2 * end], lower[end + 3]
        pattern = _pattern(parts, lower, start, end)
        unknown = all(
            w not in known or w in AMBIGUOUS_NAMES or (len(w) < 4 and w != low) for w in words
        )
        closed = not following or bool(after.strip(" ") and _STOPS.match(after + "x"))
        last = not following and not after
        text, cue = "".join(parts[2 * start + 1 : 2 * end]), " ".join(before[1:]).strip()
        cue = cue if cue in _PRESENTATIONS else before[2]
        yield NameMention(text, words, pattern, unknown, capital, closed, last, cue)
        if not capital and len(words) > 2 and (tail := text.partition(" ")[2]).istitle():
            # The first word may be only a slip of the keys.
            yield NameMention(tail, words[1:], "none", unknown, True, closed, last)


def find_unspaced_mentions(text: str) -> Iterator[NameMention]:
    """Possible names in Chinese, Japanese and Korean, where no spaces set a name apart."""
    for pattern, expression in _unspaced_patterns().items():
        for match in expression.finditer(text):
            name = match[match.lastindex or 0]
            yield NameMention(name, (name,), cast(MentionPattern, pattern), True, True, True)


@cache  # compiled on first use, since wide character classes would slow every launch
def _unspaced_patterns() -> dict[str, re.Pattern[str]]:
    surname, han = cue_pattern("surname"), "[\u4e00-\u9fff]"
    return {
        key: re.compile(pattern.replace("SURNAME", surname).replace("HAN", han))
        for key, pattern in cue_groups("unspaced_names").items()
    }
