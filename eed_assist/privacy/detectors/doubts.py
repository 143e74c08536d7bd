"""Noticing that a value in a chat may not be the one meant: denied, excepted, old or quoted."""

import re
from itertools import pairwise

from eed_assist.privacy.detectors.labels import kinds_named
from eed_assist.privacy.detectors.message import MessageAnalysis
from eed_assist.privacy.detectors.values import Span
from eed_assist.privacy.languages import cue_pattern, cue_words
from eed_assist.privacy.slots import CONTACTS
from eed_assist.privacy.words import COMMON, GIVEN_NAMES, in_dictionary, words_of
from eed_assist.sentences import sentences

# Customers often name values of these kinds only to rule them out, as in "I am away on Friday".
EASILY_MISREAD = frozenset({"day", "date", "time", "email", "phone", "address"})
_NEGATIONS, _DISOWNING = cue_words("negations"), cue_words("disowning")
_UNSPACED_DISOWNING = re.compile(cue_pattern("disowning"))
_REPLACING = re.compile(rf"\b(?:{'|'.join(sorted(cue_words('replacing')))})\b(?=(.{{0,24}}))", re.I)
_CORRECTION = re.compile(rf"\b(?:{'|'.join(sorted(cue_words('corrections')))})\b", re.I)
_CLAUSE_END = re.compile("[,;，]")
_REACH = 160  # So many characters of a sentence are read on each side of a value.
_DENIED_AFTER = re.compile(rf"\W*{cue_pattern('denial')}", re.I)
_EXCEPTING, _RELATIONS = cue_words("excepting"), cue_words("relations")
_PRONOUNS, _REPORTING = cue_words("pronouns"), cue_words("reporting")
_PARTIAL_SUMS, _FIRMS = cue_words("partial_sums"), cue_words("firms")
_ENGLISH, _PRESENTING, _POSSESSOR, _REMAINDER, _FORWARDING = (
    re.compile(cue_pattern(key), re.I)
    for key in ("english", "presenting", "possessor", "remainder", "forwarding")
)
_QUOTATION = re.compile(r'"[^"]*"|[“„«][^“”»]*[“”»]|(?<!\w)[\'‘].*?[\'’](?!\w)|^>.*', re.M)
_QUOTED_CHARS = 2000  # The start of a quotation is looked for this many characters before a value.


def _sentence_around(message: MessageAnalysis, span: Span) -> tuple[str, str]:
    """The part of a value's sentence before it, and the part after it."""
    offset = max(0, span.start - _REACH)
    near, start, end = (
        message.rest[offset : span.end + _REACH],
        span.start - offset,
        span.end - offset,
    )
    found = [one for one in sentences(near) if start < one.end() and one.start() < end]
    return near[found[0].start() : start], near[end : found[-1].end()].rstrip(".!?…。！？")


def _clause_around(message: MessageAnalysis, span: Span) -> tuple[str, str]:
    before, after = _sentence_around(message, span)
    return _CLAUSE_END.split(before)[-1], _CLAUSE_END.split(after, 1)[0]


def is_doubted(message: MessageAnalysis, span: Span) -> bool:
    """Whether a customer's message rules a value out, or gives it as old or as someone else's."""
    before, after = _sentence_around(message, span)
    clause, sentence = _CLAUSE_END.split(before)[-1], f"{before} {after}"
    words = words_of(clause)
    phrases = {*words, *map(" ".join, pairwise(words))}
    ruled_out = (
        _NEGATIONS.intersection(words[-5:])
        or _EXCEPTING & phrases
        or _DENIED_AFTER.match(message.rest[span.end : span.end + _REACH])
        or _REMAINDER.search(message.rest[:2000])
    )
    someone_elses = (
        _DISOWNING.intersection(words_of(sentence))
        or _UNSPACED_DISOWNING.search(sentence)
        or _RELATIONS & phrases
        or _POSSESSOR.search(clause)
        or (span.kind in EASILY_MISREAD and _REPORTING.intersection(words_of(before)))
        or is_quoted(message.rest, span.start)
    )
    only_mentioned = span.kind in CONTACTS and not _is_presented(*_clause_around(message, span))
    return bool(ruled_out or someone_elses or only_mentioned)


def _is_presented(before: str, after: str) -> bool:
    """Whether the customer gives a contact for the team to use, as in "write to me at".

    There are few ways to say that, and many ways to say that it is someone else's. They are listed
    only for English, so a clause in another language passes.
    """
    clause = " ".join(f"{before}VALUE{after}".split())
    return bool(_PRESENTING.search(clause) or not _ENGLISH.search(clause))


def is_quoted(text: str, place: int) -> bool:
    """Whether a place lies in a forwarded message, or in a quotation that has several words."""
    start = max(0, place - _QUOTED_CHARS)
    return bool(_FORWARDING.search(text, start, place)) or any(
        found.start() <= place < found.end() and len(words_of(found[0])) > 1
        for found in _QUOTATION.finditer(text, start, place + _REACH)
    )


def sum_qualifiers(message: MessageAnalysis, span: Span) -> frozenset[str]:
    """The words that tie a sum to one thing, as in "less $6" or "the label costs $6"."""
    words = frozenset(words_of(" ".join(_clause_around(message, span))))
    subject = words - COMMON if _PRONOUNS.isdisjoint(words) else frozenset()
    return words & _PARTIAL_SUMS or subject


def is_firm(name: str) -> bool:
    """Whether a name is a firm's: by a word such as "Ltd", or by ending in two ordinary words."""
    later = words_of(name)[1:]
    ordinary = (word not in GIVEN_NAMES and in_dictionary(word, "i am") for word in later[-2:])
    return not _FIRMS.isdisjoint(later) or (len(name.split()) > 2 and all(ordinary))


def neighbours(message: MessageAnalysis, span: Span) -> list[str]:
    """The words next to a value within its clause."""
    before, after = _clause_around(message, span)
    return words_of(before)[-2:] + words_of(after)[:2]


def replaced_kinds(message: MessageAnalysis) -> set[str]:
    """The kinds of value for which the customer means a different one, as in "my other order"."""
    after = (match[1] for match in _REPLACING.finditer(message.rest[:2000]))
    return {kind for text in after for kind in kinds_named(f"the{text}", loosely=True)}


def takes_back(message: MessageAnalysis) -> bool:
    """Whether a message corrects the one before it: "sorry, wrong number"."""
    return bool(_CORRECTION.search(message.rest[:2000]))
