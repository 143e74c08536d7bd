"""All that one message shows by itself. It is worked out once, however often the chat is read."""

import re
from collections.abc import Sequence

import msgspec

from eed_assist.privacy.detectors import sums_and_dates
from eed_assist.privacy.detectors.labels import asked_for
from eed_assist.privacy.detectors.names import (
    TRIGGERS,
    NameMention,
    find_mentions,
    find_unspaced_mentions,
)
from eed_assist.privacy.detectors.values import KnownNumbers, Span, find_values
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.variation import TITLE
from eed_assist.privacy.words import AMBIGUOUS_NAMES, BLANK, COMMON, words_of

WEEKDAYS = frozenset(map(str.lower, sums_and_dates.WEEKDAYS))
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(sorted(WEEKDAYS))})\b", re.I | re.A)
_EAST_ASIAN = re.compile("[\u3040-\u9fff가-힣]")
_CAPITAL_WITHIN = re.compile(r"[A-Z](?<=[^.!?] [A-Z])[a-z']")
_OPENING_VERBS = cue_words("opening_verbs") - {"hope"}
# An agent's mark at a message's end, perhaps before a link or a "1/2": "^JK", "*HRS", "Bye. Sam".
_SIGNATURE = re.compile(
    r"(?:(?:^|(?<=[\s.!?]))(?P<mark>[*^~/]|[-–—] ?(?=[A-Z]{2}))"
    r"|(?<=[.!?)\U0001f300-\U0001faff])\s+)"
    r"(?P<name>[^\W\d_]{2,20}(?: [A-Z]\.?)?)[\s\0/()]{0,80}$"
)


class MessageAnalysis(msgspec.Struct, gc=False):
    text: str
    agent: bool
    rest: str  # the text with its spans and slots blanked out
    spans: list[Span]
    words: set[str]  # of `rest`
    unknown: set[str]  # those that the lexicon does not know
    mentions: list[NameMention]
    asks: tuple[str, ...]  # kinds of detail that an agent asks for
    slots: Sequence[str]  # already in the text


def _may_name(text: str, words: set[str]) -> bool:
    """Whether a message of known words could still hold a name. Most need no closer look."""
    if len(words) <= 3 or "name" in words:
        return True
    ambiguous, led = AMBIGUOUS_NAMES & words, not TRIGGERS.isdisjoint(words)
    if led and (_CAPITAL_WITHIN.search(text) or "\n" in text or ambiguous - _OPENING_VERBS):
        return True
    return any(
        word.title() in text and (word not in _OPENING_VERBS or f"{word.title()} I" not in text)
        for word in ambiguous
    )


def _signature(rest: str, lexicon: Lexicon) -> Span | None:
    match = _SIGNATURE.search(rest, max(0, len(rest) - 120))
    if not match or not match.start() or TITLE.search(rest[: match.start()][-12:]):
        return None
    name = match["name"]
    word = name.split()[0].lower()
    initials = name.isupper() and len(name) <= (4 if match["mark"] else 3) and word != "ok"
    named = name.istitle() and (word not in lexicon.known or word in AMBIGUOUS_NAMES)
    if initials or named or (match["mark"] and name[0].isupper() and word not in COMMON):
        return Span(*match.span("name"), "agent_name", word)
    return None


def analyse_message(
    text: str,
    agent: bool,
    lexicon: Lexicon,
    hide: Sequence[re.Pattern[str]] = (),
    known: KnownNumbers | None = None,
) -> MessageAnalysis:
    spans, rest = find_values(text.replace(BLANK, " "), hide, known)
    words = set(words_of(rest))
    unknown = words - lexicon.known
    if not WEEKDAYS.isdisjoint(words):
        spans += (Span(*day.span(), "day", day[0].lower()) for day in _WEEKDAY.finditer(rest))
        spans.sort(key=lambda span: span.start)
    if agent and (signature := _signature(rest, lexicon)):
        spans.append(signature)
        # Otherwise an agent's name would be learned as one of the team's ordinary words, since it
        # is so frequent.
        words.discard(signature.key)
    mentions: list[NameMention] = []
    if not words <= COMMON and (unknown or _may_name(rest, words)):
        mentions += find_mentions(rest, lexicon)
    if not rest.isascii() and _EAST_ASIAN.search(rest):
        mentions += find_unspaced_mentions(rest)
    asks = asked_for(rest, words) if agent else ()
    slots = SLOT.findall(text) if "{" in text else ()
    return MessageAnalysis(text, agent, rest, spans, words, unknown, mentions, asks, slots)
