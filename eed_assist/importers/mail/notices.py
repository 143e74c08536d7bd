"""The lines that a mail app, a server or a legal department adds to a mail."""

import re
from functools import lru_cache
from itertools import takewhile

from eed_assist.importers.mail.shapes import is_prose
from eed_assist.importers.vocabulary import any_of, word_lists

_WORDS = word_lists("signatures")
_SENT, _SENT_LAST, _GET, _FROM_MY = (
    tuple(_WORDS[key]) for key in ("sent", "sent_last", "get", "from_my")
)
_SIGNS = re.compile(any_of([*_SENT, *_SENT_LAST, "outlook"]))
_THIS_MAIL, _NOTICE = (re.compile(any_of(_WORDS[key])) for key in ("this_mail", "notices"))
_APP = re.compile(
    rf"(?<![a-z])(?:{any_of(_WORDS['apps'])}"
    rf"|{any_of(_WORDS['my'])}(?![a-z]).{{0,25}}?{any_of(_WORDS['devices'])})"
)
_FROM_MY_THING = re.compile(
    rf"{any_of(_SENT)}\w* {any_of(set(_WORDS['my']) - {'a'})}(?: [\w-]+){{1,3}}"
)
_APOLOGY = re.compile(rf"[,.;-] ?{any_of(_WORDS['apologies'])}.*")
_LINK = re.compile(r" ?[<(] ?(?:https?://|mailto:)[^\s<>]* ?[>)]")
_OUTLOOK = re.compile("outlook.*(?:ios|android|mac)|(?:ios|android).*outlook")
_CLAUSE = re.compile(r"[?!]$|[@，]|[,.] (?:[^\W\d]+ ){3}")
_NOTICE_LINES = 25  # A legal notice is followed for at most this many lines.


def without_notices(lines: list[str], keep: int) -> list[str]:
    """The lines without app footers and notices. A notice starts below the first `keep` lines."""
    kept: list[str] = []
    at, after_notice = 0, False
    while at < len(lines):
        low = lines[at].strip().lower()
        end = at + 1
        if low and at >= keep:
            notice_end = _notice_end(lines, at, low, after_notice)
            end, after_notice = notice_end or end, bool(notice_end)
        if not (low and after_notice) and not is_app_footer(low):
            kept.append(lines[at])
        at = end
    return kept


def _notice_end(lines: list[str], at: int, low: str, after_notice: bool) -> int:
    """Where the notice that starts here ends; 0 if there is none."""
    stock = _NOTICE.search(low, 0, 150)
    if not (stock or after_notice or _THIS_MAIL.search(low, 0, 80)):
        return 0
    paragraph = list(takewhile(str.strip, lines[at : at + _NOTICE_LINES]))
    # After a line that ends a sentence, the next may be about anything.
    ends = (n for n, line in enumerate(paragraph, 1) if line.rstrip().endswith("."))
    end = next(ends, len(paragraph))
    text = " ".join(" ".join(paragraph[:end]).lower().split())
    if not stock and sum(term in text for term in _WORDS["legal"]) + after_notice < 2:
        return 0
    return at + (end if any(map(is_prose, paragraph[end:])) else len(paragraph))


@lru_cache(maxsize=1024)
def is_app_footer(low: str) -> bool:
    """Whether a line, in lower case, says which app or device the mail was sent from."""
    if len(low) > 250 or not _SIGNS.search(low):
        return False
    text = _APOLOGY.sub("", _LINK.sub("", low)).strip("-*_[]()\u200e\u200f ")
    if _OUTLOOK.search(text) and (text.startswith((*_GET, "outlook")) or text.endswith(_GET)):
        return len(text.split()) <= 5 and text[-1] not in ".!?"
    text = text.rstrip(".。")
    # In languages that put "sent" last, any sentence may end with it, so the line's start must fit
    # too.
    last = text.endswith(_SENT_LAST) and (text.startswith(_FROM_MY) or _APP.match(text))
    if not (last or text.startswith(_SENT)) or _CLAUSE.search(text) or len(text.split()) > 12:
        return False
    return bool(_APP.search(text) or _FROM_MY_THING.fullmatch(low))
