"""What stands above a quote: an attribution ("On Monday, Ann wrote:") or a header block."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal, NamedTuple

from eed_assist.importers.mail.header_blocks import (
    HEADER_LINES,
    LABEL,
    header_block,
    header_field,
    notes_block,
    split_flattened,
)
from eed_assist.importers.mail.shapes import (
    ADDRESS,
    BRACKETED,
    CLOCK,
    DATE,
    DIRECTION_MARKS,
    FRAMED,
    is_marked,
    is_prose,
    is_rule,
)
from eed_assist.importers.vocabulary import any_of, bare, word_lists
from eed_assist.text import UNSPACED

_WORDS = word_lists("quotes")
_ORIGINAL, _FORWARDED = (set(map(bare, _WORDS[key])) for key in ("original", "forwarded"))
_SPACED = [word for word in _WORDS["wrote"] if not re.match(f"[{UNSPACED}]", word)]
_WROTE = re.compile(
    rf"(?<![a-zà-ÿа-я]){any_of(_SPACED)}(?![a-zà-ÿа-я])|^{any_of(_WORDS['quoting'])} "
    f"|{any_of(set(_WORDS['wrote']) - set(_SPACED))}",
    re.IGNORECASE,
)
_FIRST_PERSON = set(_WORDS["first_person"])
_REPLY_ABOVE = re.compile(any_of(_WORDS["reply_above"]))
_OPENING = re.compile(rf"{any_of(_WORDS['on'])} (?=\D{{0,25}}\d)")
_SENTENCE_END = re.compile(r"(?:[!?。]|[^\W\d]{4}\.)$")
_COLONS = (":", "：")
_ATTRIBUTION_ENDS = (*_COLONS, "-", ">", "—")
_MOST_LINES = 5  # An attribution may be wrapped over this many lines.
_LONGEST = 400  # A heading has at most this many characters.
_MOST_OPENINGS = 20  # So many places in one line are tried as the start of an attribution.
_SHORTEST_RUN_IN = 35  # A line with fewer characters cannot hold both a heading and other text.
_RUN_IN_RULE = re.compile(r"(?<!-)-{2,40}[^-]{4,40}-{2,40}")


class Heading(NamedTuple):
    start: int
    end: int
    # A "doubtful" heading could be the author's own sentence, so only lines marked with ">" count
    # as its quote. The same holds for a "likely" one in a customer's mail, since customers report
    # what others wrote to them.
    kind: Literal["doubtful", "likely", "attribution", "header", "forward", "marker"]


def heading_on(lines: Sequence[str], at: int, floor: int) -> Heading | None:
    """The heading that ends or starts on line `at`, judged by its shape.

    It may begin further up, but not above line `floor`.
    """
    line = lines[at].strip()
    if not line or len(line) > _LONGEST:
        return None
    colon = ":" in line or "：" in line
    if not colon and line[0].isalpha() and line.endswith((".", ",", "?", "!")):
        return None  # This is a quick way out for most of the author's own lines.
    if colon and (block := header_block(lines, at, floor)):
        return Heading(*block, "header")
    if line.endswith(">") and (block := notes_block(lines, at)):
        return Heading(*block, "header")
    if (
        line.endswith((">", "]"))
        and at
        and not lines[at - 1].strip()
        and header_field(line)[0] == "from"
    ):
        return Heading(at, at + 1, "likely") if BRACKETED.search(line) else None
    return _separator(line, at) or _attribution(lines, at, floor)


def heading_from(lines: Sequence[str], start: int) -> Heading | None:
    """The heading whose first line this is."""
    for at in range(start, min(start + _MOST_LINES, len(lines))):
        if heading := heading_on(lines, at, start):
            return heading if heading.start == start else None
    return None


def heading_above(lines: Sequence[str], at: int, floor: int, authors: Sequence[str]) -> int | None:
    """Where the heading starts, above a quote that is known to begin at line `at`.

    It goes by addresses, dates and names, so it works in any language.
    """
    end = at
    while end > floor and not lines[end - 1].strip():
        end -= 1
    start = end
    while start > max(floor, end - HEADER_LINES) and LABEL.match(lines[start - 1]):
        start -= 1
    if end - start < 2:
        start = end - 1
        if start < floor or len(lines[start]) > _LONGEST:
            return None
        start = _wrapped_from(lines, start, floor)
    text = " ".join(lines[start:end]).strip()
    if not BRACKETED.search(text) and end - start == 1 and _FIRST_PERSON.intersection(text.split()):
        return None
    closed = text.endswith(_COLONS) or FRAMED.fullmatch(text) or LABEL.match(lines[end - 1])
    signs = [ADDRESS, CLOCK, DATE, _WROTE]
    count = sum(bool(sign.search(text)) for sign in signs) + any(name in text for name in authors)
    # One sign is not enough: "We will send it to Ann Reed:" names an author, but only introduces an
    # address that Ann gave.
    needed = 2 if closed else 3
    if is_marked(lines[at]) and (closed or text[0].isdigit()) and not is_prose(text.rstrip(" :：")):
        needed -= 1
    if count >= needed:
        return start - (start > floor and is_rule(lines[start - 1]))
    return start if closed and FRAMED.fullmatch(text) else None


def split_run_in(line: str) -> list[str]:
    """Split a line on which a phone or a helpdesk has joined a heading to the text around it."""
    if is_marked(line) or len(line) < _SHORTEST_RUN_IN:
        return [line]
    if (
        "--" in line
        and (rule := _RUN_IN_RULE.search(line))
        and bare(rule[0]) in _ORIGINAL | _FORWARDED
    ):
        return [
            *filter(str.strip, [line[: rule.start()]]),
            rule[0],
            *split_flattened(line[rule.end() :].strip()),
        ]
    only_attribution = line.endswith(":") and _OPENING.match(line) and not _OPENING.search(line, 3)
    if only_attribution or not CLOCK.search(line):
        return [line]
    for opening in islice(_OPENING.finditer(line), _MOST_OPENINGS):
        start = opening.start()
        verb = _WROTE.search(line, start, start + _LONGEST)
        end = verb and line.find(":", verb.end(), verb.end() + 100) + 1
        if not end or _OPENING.search(line, opening.end(), end):
            continue
        attribution = line[start:end]
        # With more text after it, only an e-mail address tells an attribution from the author's own
        # sentence.
        if _kind(attribution) == "attribution" and (
            ADDRESS.search(attribution) or not line[end:].strip()
        ):
            before = line[:start] if line[:start].strip(" -_") else ""
            return list(filter(str.strip, (before, attribution, line[end:].strip())))
    return split_flattened(line)


def _separator(line: str, at: int) -> Heading | None:
    set_off = not line[0].isalpha() or line.isupper() or line.count(" ") < 7
    if line.startswith("##-") or (
        set_off
        and _REPLY_ABOVE.search(low := line.lower())
        and any(word in low for word in _WORDS["reply"])
    ):
        return Heading(at, at + 1, "marker")
    if is_marked(line) or not (line[0] in "-_=*<[—" or line.endswith(_COLONS)):
        return None
    words = bare(line)
    if words in _FORWARDED or words.startswith(("forwardedby", "forwardedmessagefrom")):
        return Heading(at, at + 1, "forward")
    return Heading(at, at + 1, "header") if words in _ORIGINAL else None


def _attribution(lines: Sequence[str], at: int, floor: int) -> Heading | None:
    """The attribution that ends on this line."""
    line = lines[at].strip().rstrip("\u200e\u200f")
    if not line.endswith(_ATTRIBUTION_ENDS) and not (
        "@" in line + lines[at - 1] and _ends_with_verb(line)
    ):
        return None
    if is_marked(line) and not (at and "@" in lines[at - 1] and not is_marked(lines[at - 1])):
        return None
    if line.endswith(">") and any(map(_starts_with_verb, lines[at + 1 : at + 2])):
        return None
    start = _wrapped_from(lines, at, floor)
    text = " ".join(" ".join(lines[start : at + 1]).translate(DIRECTION_MARKS).split())
    kind = None if is_marked(text) else _kind(text)
    return Heading(start, at + 1, kind) if kind else None


def _wrapped_from(lines: Sequence[str], at: int, floor: int) -> int:
    """The first line of an attribution that a mail program may have wrapped."""
    start = at
    for above in range(at - 1, max(floor, at - _MOST_LINES + 1) - 1, -1):
        line, below = lines[above].strip(), " ".join(lines[above + 1 : at + 1]).strip()
        if not line and below.startswith("<"):
            continue  # a link around the address became a paragraph of its own
        if not line or is_marked(line) or _SENTENCE_END.search(line):
            break
        broken = line.endswith("<") or below[:1] in "<>" or _starts_with_verb(below)
        dated = DATE.search(below)
        if dated and not broken and (_WROTE.search(below) or ADDRESS.search(below)):
            break
        if (dated or DATE.search(line)) and BRACKETED.search(line):
            start = above
        elif DATE.search(line) and (CLOCK.search(line) or _OPENING.match(line) or broken):
            return above
        elif broken and start == above + 1:
            start = above
    return start


def _starts_with_verb(text: str) -> bool:
    verb = _WROTE.match(text.strip())
    return bool(verb) and not text.strip()[0].isupper()


def _ends_with_verb(text: str) -> bool:
    tail = text.rstrip(" :：-")[-20:]
    return any(verb.end() == len(tail) for verb in _WROTE.finditer(tail))


def _kind(text: str) -> Literal["doubtful", "likely", "attribution"] | None:
    framed, verb = FRAMED.fullmatch(text), _WROTE.search(text)
    bracketed, address, date = BRACKETED.search(text), ADDRESS.search(text), DATE.search(text)
    moment = date and CLOCK.search(text)
    if len(text) > _LONGEST or re.search(r"[^\W\d]{5}[.!?] [^\W\d]+ [^\W\d]+ [^\W\d]+ ", text):
        return None  # more than one sentence
    if not bracketed and not _FIRST_PERSON.isdisjoint(text.split()):
        return None
    if not (framed or text.endswith(_COLONS)):
        dated_name = date and date.start() == 0 and bracketed and text.endswith(">")
        return (
            "attribution" if dated_name or (moment and address and _ends_with_verb(text)) else None
        )
    if (moment and (verb or bracketed)) or (verb and (framed or bracketed)):
        return "attribution"
    if address and _ends_with_verb(text) and (date or CLOCK.search(text) or len(text.split()) <= 4):
        return "attribution"
    if verb:
        others = _WROTE.sub(" ", text).strip(" :：").split()
        named = all(not word[0].islower() or word in _WORDS["you"] for word in others)
        if (
            date
            and _OPENING.match(text)
            and not any(word[0].islower() and word[3:] for word in others)
        ):
            return "likely"
        if named or len(others) == 1 or date or _OPENING.match(text):
            return "doubtful"
    return "doubtful" if bracketed or (moment and address) else None
