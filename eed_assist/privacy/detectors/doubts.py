"""Noticing that a customer denies, disowns or takes back a value that they wrote."""

import re

from eed_assist.privacy.detectors.labels import kinds_named
from eed_assist.privacy.detectors.message import MessageAnalysis
from eed_assist.privacy.detectors.values import Span
from eed_assist.privacy.languages import cue_pattern, cue_words
from eed_assist.privacy.words import words_of

# A customer names these as often to rule them out: "I am away on Friday".
EASILY_MISREAD = frozenset({"day", "date", "time", "email", "phone", "address"})
_NEGATIONS, _DISOWNING = cue_words("negations"), cue_words("disowning")
_UNSPACED_DISOWNING = re.compile(cue_pattern("disowning"))
_REPLACING = re.compile(rf"\b(?:{'|'.join(sorted(cue_words('replacing')))})\b(?=(.{{0,24}}))", re.I)
_CORRECTION = re.compile(rf"\b(?:{'|'.join(sorted(cue_words('corrections')))})\b", re.I)
_SENTENCE_END, _CLAUSE_END = re.compile(r"[.!?](?!\S)|[\n。！？]"), re.compile("[,;，]")
_REACH = 160  # characters of a sentence that are read on each side of a value
_DENIED_AFTER = re.compile(rf"\W*{cue_pattern('denial')}", re.I)


def is_doubted(message: MessageAnalysis, span: Span) -> bool:
    """Whether its own message denies or disowns a value."""
    before = _SENTENCE_END.split(message.rest[max(0, span.start - _REACH) : span.start])[-1]
    rest = message.rest[span.end : span.end + _REACH]
    sentence = f"{before} {_SENTENCE_END.split(rest, 1)[0]}"
    return bool(
        not _NEGATIONS.isdisjoint(words_of(_CLAUSE_END.split(before)[-1])[-5:])
        or not _DISOWNING.isdisjoint(words_of(sentence))
        or _UNSPACED_DISOWNING.search(sentence)
        or _DENIED_AFTER.match(rest)
    )


def neighbours(message: MessageAnalysis, span: Span) -> list[str]:
    """The words next to a value within its clause."""
    before, after = (
        message.rest[max(0, span.start - 60) : span.start],
        message.rest[span.end : span.end + 60],
    )
    before = _CLAUSE_END.split(_SENTENCE_END.split(before)[-1])[-1]
    after = _CLAUSE_END.split(_SENTENCE_END.split(after, 1)[0], 1)[0]
    return words_of(before)[-2:] + words_of(after)[:2]


def replaced_kinds(message: MessageAnalysis) -> set[str]:
    """The kinds of which the customer means another: "my other order"."""
    after = (match[1] for match in _REPLACING.finditer(message.rest[:2000]))
    return {kind for text in after for kind in kinds_named(f"the{text}", loosely=True)}


def takes_back(message: MessageAnalysis) -> bool:
    """Whether a message corrects the one before it: "sorry, wrong number"."""
    return bool(_CORRECTION.search(message.rest[:2000]))
