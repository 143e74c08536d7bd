"""What keeps a reply off the screen, and what earns it a "check first"."""

import re
from collections.abc import Iterable, Set
from functools import cache, lru_cache

from eed_assist.privacy.detectors.claims import claim_of
from eed_assist.privacy.detectors.labels import kinds_named
from eed_assist.privacy.fields.in_view import NO_RECORD, RecordInView
from eed_assist.privacy.languages import cue_pattern
from eed_assist.privacy.slots import IDS, SLOT
from eed_assist.sentences import sentences

_REASONS = {
    "action": "says that something was done",
    "finding": "says what was found",
    "concession": "makes an exception",
    "promise": "makes a promise",
    "remark": "speaks of one customer's story",
}
_OF_ONE_CASE = IDS | {"quoted_amount", "date", "time", "email", "phone", "address"}
# Anything with a digit, a link, a path, an option or a quoted command.
_EXACT = re.compile(
    r"`[^`]+`|(?<![\w-])--?[a-z][\w-]*|(?:https?://|www\.|(?<!\w)~?/)[!-~]+"
    r"|\b[a-z][\w-]*(?:\.[a-z]{2,}[!-~]*)|[$€£¥]?[A-Za-z]*\d(?:[.,:/-]?[0-9A-Za-z])*%?",
    re.ASCII,
)


@cache
def _cue(key: str) -> re.Pattern[str]:
    return re.compile(cue_pattern(key), re.I | re.M)


def asks_again(template: str, given: Set[str]) -> bool:
    """Whether a reply asks for a detail that the customer has already given."""
    if not given or _cue("again").search(template):
        return False
    given = {"name" if kind == "full_name" else kind for kind in given}
    return any(kind in given and f"{{{kind}}}" not in template for kind in _requested(template))


@lru_cache(maxsize=1024)
def _requested(template: str) -> set[str]:
    """The details that a reply asks for outright, or in a question as brief as "Your e-mail?"."""
    kinds: set[str] = set()
    for sentence in (match[0] for match in sentences(template)):
        if request := _cue("request").search(sentence):
            kinds.update(
                kinds_named(sentence if not sentence.isascii() else sentence[request.end() :])
            )
        elif sentence.endswith("?") and len(sentence.split()) <= 5:
            kinds.update(kinds_named(sentence))
    return kinds


def commitment(template: str, record: RecordInView = NO_RECORD) -> str | None:
    """Why sending a reply would commit the team to something that the record does not show."""
    every = (match[0] for match in sentences(template))
    found = [text for text in every if not record.supports(text) or claim_of(text) == "action"]
    claims = set(map(claim_of, found))
    if reason := next((reason for claim, reason in _REASONS.items() if claim in claims), None):
        return reason
    # This needs no language: a statement about one customer's order, date or sum.
    slots = (name for text in found if text[-1] not in "?？" for name in SLOT.findall(text))
    of_case = any(name in _OF_ONE_CASE or name.startswith("record.") for name in slots)
    return "states a detail of this case" if of_case else None


def grounded(text: str, sources: Iterable[str]) -> bool:
    """Whether each number, price, link and command in a text stands in one of the sources."""
    claims = _exact(text)
    return not claims or claims <= {claim for source in sources for claim in _exact(source)}


def _exact(text: str) -> set[str]:
    return {claim.rstrip(".,!?)").casefold() for claim in _EXACT.findall(text)}
