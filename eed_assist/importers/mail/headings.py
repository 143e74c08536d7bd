"""What stands above a quote: an attribution ("On Monday, Ann wrote:") or a header block."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from eed_assist.importers.mail.shapes import ADDRESS, is_marked, is_rule
from eed_assist.importers.vocabulary import any_of, bare, word_lists
from eed_assist.text import UNSPACED

_WORDS = word_lists("quotes")
_LABELS = {
    bare(word): kind for kind in ("from", "date", "to", "subject", "other") for word in _WORDS[kind]
}
_ORIGINAL, _FORWARDED = (set(map(bare, _WORDS[key])) for key in ("original", "forwarded"))
_LETTER = rf"[^\W\d{UNSPACED}]"
_WROTE = re.compile(
    rf"(?<!{_LETTER}){any_of(_WORDS['wrote'])}(?!{_LETTER})|^{any_of(_WORDS['quoting'])} "
    f"|{any_of(word for word in _WORDS['wrote'] if re.match(f'[{UNSPACED}]', word))}",
    re.IGNORECASE,
)
_REPLY_ABOVE = re.compile(any_of(_WORDS["reply_above"]))
_OPENING = re.compile(rf"{any_of(_WORDS['on'])} (?=\D{{0,25}}\d)")
_BRACKETED = re.compile(r"[<(\[] ?[^\s<>@(\[]{1,80}@[^\s<>@]{1,100} ?[<>)\]]")
_CLOCK = re.compile(r"(?<![\d.:/])\d\d?(?:[:.h時]| h |시 )\d\d(?![\d/]|\.\d{3})")
_DATE = re.compile(r"(?<!\d)(?:(?:19|20|25|٢٠|۲۰|۱۴)\d\d(?!\d)|\d\d?[./-] ?\d\d?[./-] ?\d\d)")
_FRAMED = re.compile(r"[-_=*#—]{2,80}[^-_=*#—].{0,300}[-_=*#—]{2}|>>> .{0,300} >>>")
_LABEL = re.compile(r"[\s*]{0,12}([^\W\d][^:：*<>@\d]{0,24}?)[\s*]{0,4}[:：](?!//)\*{0,2}\s*(.*)")
_SENTENCE_END = re.compile(r"(?:[!?。]|[^\W\d]{4}\.)$")
_COLONS = (":", "：")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))
_MOST_LINES = 4  # of a wrapped attribution
_LONGEST = 400
_HEADER_LINES = 40


class Heading(NamedTuple):
    start: int
    end: int
    # A "doubtful" one could be the author's own sentence, so only marked lines count as its quote.
    kind: Literal["doubtful", "attribution", "header", "forward", "marker"]


def find_headings(lines: Sequence[str]) -> dict[int, Heading]:
    """The headings that their shape gives away, by their first lines."""
    found: dict[int, Heading] = {}
    at = floor = 0
    while at < len(lines):
        line = lines[at].strip()
        if 0 < len(line) <= _LONGEST and (
            heading := _header_block(lines, at, floor)
            or _separator(line, at)
            or _attribution(lines, at, floor)
        ):
            found[heading.start] = heading
            at = floor = heading.end
        else:
            at += 1
    return found


def heading_above(lines: Sequence[str], at: int, floor: int, authors: Sequence[str]) -> int | None:
    """Where the heading of a known quote starts. It needs no known word, so any language does."""
    end = at
    while end > floor and not lines[end - 1].strip():
        end -= 1
    start = end
    while start > max(floor, end - _HEADER_LINES) and _LABEL.match(lines[start - 1]):
        start -= 1
    if end - start < 2:
        start = end - 1
        if start < floor or len(lines[start]) > _LONGEST:
            return None
        start = _wrapped_from(lines, start, floor)
    text = " ".join(lines[start:end]).strip()
    closed = text.endswith(_COLONS) or _FRAMED.fullmatch(text) or _LABEL.match(lines[end - 1])
    signs = [ADDRESS, _CLOCK, _DATE, _WROTE]
    count = sum(bool(sign.search(text)) for sign in signs) + any(name in text for name in authors)
    # "We will send it to Ann Reed:" has one sign, and introduces an address that Ann gave.
    if count >= (2 if closed else 3) or (count and closed and is_marked(lines[at])):
        return start - (start > floor and is_rule(lines[start - 1]))
    return start if closed and _FRAMED.fullmatch(text) else None


def header_field(line: str) -> tuple[str, str]:
    """The kind of header that the line is, or "", and its value."""
    label = _LABEL.match(line.translate(_DIRECTION_MARKS) if not line.isascii() else line)
    return (_LABELS.get(bare(label[1]), ""), label[2]) if label else ("", "")


def split_run_in(line: str) -> list[str]:
    """Phones and helpdesks may put an attribution on one line with the reply or the quote."""
    if not _CLOCK.search(line) or is_marked(line):
        return [line]
    for opening in _OPENING.finditer(line):
        start = opening.start()
        verb = _WROTE.search(line, start, start + _LONGEST)
        end = verb and line.find(":", verb.end(), verb.end() + 100) + 1
        if not end or _OPENING.search(line, opening.end(), end):
            continue
        attribution = line[start:end]
        # After other words, it takes an address to tell it from the author's own sentence.
        if _kind(attribution) == "attribution" and (
            ADDRESS.search(attribution) or not line[end:].strip()
        ):
            before = line[:start] if line[:start].strip(" -_") else ""
            return list(filter(str.strip, (before, attribution, line[end:].strip())))
    return [line]


def _separator(line: str, at: int) -> Heading | None:
    if _REPLY_ABOVE.search(low := line.lower()) and any(word in low for word in _WORDS["reply"]):
        if not line[0].isalpha() or line.isupper() or len(line.split()) <= 7:
            return Heading(at, at + 1, "marker")
    elif line.startswith("##-") and line.endswith("-##"):
        return Heading(at, at + 1, "marker")
    if is_marked(line) or not (line[0] in "-_=*<[—" or line.endswith(_COLONS)):
        return None
    # Phones run the header block on from the closing dashes.
    words = bare(framed[0] if (framed := re.match(r"-{2,80}[^-].{0,40}?--", line)) else line)
    if words in _FORWARDED or words.startswith(("forwardedby", "forwardedmessagefrom")):
        return Heading(at, at + 1, "forward")
    return Heading(at, at + 1, "header") if words in _ORIGINAL else None


def _header_block(lines: Sequence[str], at: int, floor: int) -> Heading | None:
    if not _LABEL.match(lines[at].lstrip("\u200e\u200f")):
        return None
    above = next((n for n in range(at - 1, max(floor, at - 3) - 1, -1) if lines[n].strip()), None)
    ruled = above is not None and (is_rule(lines[above]) or _FRAMED.fullmatch(lines[above].strip()))
    start = above if above is not None and ruled else at
    if not (ruled or header_field(lines[at])[0] or _BRACKETED.search(lines[at])):
        return None
    kinds, end = _fields(lines, at)
    text = " ".join(lines[at:end])
    address, dated = bool(ADDRESS.search(text)), "date" in kinds
    if "from" in kinds and header_field(lines[at])[0]:
        # A journey has From, To and Date too, and an agent may describe a mail to look for.
        introduced = above is not None and lines[above].rstrip().endswith(_COLONS)
        sure = (
            (dated and (address or ruled or "subject" in kinds))
            or (ruled and (address or "subject" in kinds) and len(kinds) > 1)
            or (not introduced and {"to", "subject"} <= set(kinds))
        )
    else:  # in a language that is not listed
        sender = ruled or _BRACKETED.search(lines[at])
        moment = _CLOCK.search(text) and _DATE.search(text)
        sure = len(kinds) >= 4 and address and bool(sender and moment)
    return Heading(start, end, "header") if sure else None


def _fields(lines: Sequence[str], at: int) -> tuple[list[str], int]:
    """The kinds of the header lines that start here, and where they end."""
    kinds: list[str] = []
    end = at
    for number in range(at, min(at + _HEADER_LINES, len(lines))):
        line = lines[number]
        kind = header_field(line)[0]
        unknown = number == end and "subject" not in kinds and _LABEL.match(line)
        if (kind and (kind not in kinds or kind == "other")) or (not kind and unknown):
            kinds.append(kind)
            end = number + 1
        elif (
            number == end
            and kinds[-1:] != ["subject"]
            and ADDRESS.search(line)
            and line.rstrip()[-1] in ">];,"
        ):
            end += 1  # a wrapped list of recipients
        elif kind or number - end >= 2:
            break
    return kinds, end


def _attribution(lines: Sequence[str], at: int, floor: int) -> Heading | None:
    """The attribution that ends on this line."""
    line = lines[at].strip().rstrip("\u200e\u200f")
    if not (
        line.endswith((*_COLONS, "-", ">", "—")) or (line[-1].isalpha() and _ends_with_verb(line))
    ):
        return None
    if is_marked(line) and not (at and "@" in lines[at - 1] and not is_marked(lines[at - 1])):
        return None
    if line.endswith(">") and any(map(_starts_with_verb, lines[at + 1 : at + 2])):
        return None
    start = _wrapped_from(lines, at, floor)
    text = " ".join(" ".join(lines[start : at + 1]).translate(_DIRECTION_MARKS).split())
    kind = None if is_marked(text) else _kind(text)
    return Heading(start, at + 1, kind) if kind else None


def _wrapped_from(lines: Sequence[str], at: int, floor: int) -> int:
    """The first line of an attribution that a mail program may have wrapped."""
    start = at
    for above in range(at - 1, max(floor, at - _MOST_LINES + 1) - 1, -1):
        line, below = lines[above].strip(), " ".join(lines[above + 1 : at + 1]).strip()
        if not line or is_marked(line) or _SENTENCE_END.search(line):
            break
        broken = line.endswith("<") or below[:1] in "<>" or _starts_with_verb(below)
        dated = _DATE.search(below)
        if dated and not broken and (_WROTE.search(below) or ADDRESS.search(below)):
            break
        if (dated or _DATE.search(line)) and _BRACKETED.search(line):
            start = above
        elif _DATE.search(line) and (_CLOCK.search(line) or _OPENING.match(line) or broken):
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


def _kind(text: str) -> Literal["doubtful", "attribution"] | None:
    framed, verb = _FRAMED.fullmatch(text), _WROTE.search(text)
    bracketed, address, date = _BRACKETED.search(text), ADDRESS.search(text), _DATE.search(text)
    moment = date and _CLOCK.search(text)
    if len(text) > _LONGEST or re.search(r"[^\W\d]{5}[.!?] [^\W\d]+ [^\W\d]+ [^\W\d]+ ", text):
        return None  # more than one sentence
    if not (framed or text.endswith(_COLONS)):
        dated_name = date and date.start() == 0 and bracketed and text.endswith(">")
        return (
            "attribution" if dated_name or (moment and address and _ends_with_verb(text)) else None
        )
    if (moment and (verb or bracketed)) or (verb and (framed or bracketed)):
        return "attribution"
    if address and _ends_with_verb(text) and (date or len(text.split()) <= 4):
        return "attribution"
    if verb:
        others = _WROTE.sub(" ", text).strip(" :：").split()
        named = all(not word[0].islower() or word in _WORDS["you"] for word in others)
        if named or len(others) == 1 or date or _OPENING.match(text):
            return "doubtful"
    return "doubtful" if bracketed or (moment and address) else None
