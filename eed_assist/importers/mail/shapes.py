"""What a line of a mail looks like, in any language."""

import re

# This starts a line that stood in an HTML block quote. Unlike ">", it is removed if the line is
# kept.
QUOTE_MARK = "\ufdd2"

ADDRESS = re.compile(r"[\w.+-]@[\w-]{1,63}\.\w")
BRACKETED = re.compile(r"[<(\[] ?[^\s<>@(\[]{1,80}@[^\s<>@]{1,100} ?[<>)\]]")
CLOCK = re.compile(r"(?<![\d.:/])\d\d?(?:[:.h時]| h |시 )\d\d(?![\d/]|\.\d{3})")
DATE = re.compile(
    r"(?<!\d)(?:(?:19|20|25|٢٠|۲۰|۱۴)\d\d(?!\d)|\d\d?[./-] ?\d\d?[./-] ?\d\d"
    r"|\d\d?[ -][A-Za-z]{3}[ -]\d\d(?![\d:.]))"
)
FRAMED = re.compile(r"[-_=*#—]{2,80}[^-_=*#—].{0,300}[-_=*#—]{2}|>>> .{0,300} >>>")
DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))
LIST_ITEM = re.compile(r"\s*(?:[-*•–·]|\d\d?[.)]|[a-z]\))\s")
# This matches a quoted line, but not the attribution ">>> Ann >>>" that GroupWise writes.
is_marked = re.compile(rf"\s*(?:>(?!>> .* >>>\s*$)|{QUOTE_MARK})").match
_RULE = re.compile(r"\s*[-_=*~—–+#.][-_=*~—–+#. ]+")
_LINKS = re.compile(r"(?:https?://|www\.)\S+|(?<!\S)[^\s@]+@\S+")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
SENTENCE_ENDS = (".", "!", "?", "。", "！", "？", "؟", "।", "…")


def is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line)) and bool(line.strip(". "))


def introduces(line: str) -> bool:
    return line.rstrip().endswith((":", "："))


def is_greeting(lines: list[str]) -> bool:
    """Whether the lines hold no more than a "Hello Ann,"."""
    said = [line.strip() for line in lines if line.strip()]
    return not said or (len(said) == 1 and len(said[0].split()) <= 4 and said[0][-1] in ",，、")


def is_prose(line: str) -> bool:
    """Tells a sentence from a name, a job title or an address."""
    text = _LINKS.sub("", line).strip().rstrip(')"”*')
    words = _WORD.findall(text)
    lower = sum(word[0].islower() for word in words)
    caseless = sum(len(word) for word in words if word.lower() == word.upper())
    if text.endswith((*SENTENCE_ENDS, ":", "：")):
        return caseless > 4 or (lower > 0 and len(words) > 1)
    return (lower >= 4 and lower * 2 > len(words) and "|" not in text) or caseless > 30
