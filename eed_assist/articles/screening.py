"""Leaving out what is no answer: leftover markup, bylines, properties and lists of contents."""

import re
from collections.abc import Iterable, Iterator, Sequence

from eed_assist.articles.blocks import (
    CODE_END,
    CODE_START,
    OMITTED,
    PICTURE,
    UNKNOWN,
    Block,
    Findings,
    unmarked,
)
from eed_assist.importers.vocabulary import any_of, bare, word_lists
from eed_assist.language.references import announces, is_signpost, without_self_description
from eed_assist.sentences import sentence_pieces

_WORDS = word_lists("articles")
_PROPERTY_NAMES = set(map(bare, _WORDS["properties"]))
_CODE = re.compile(f"{CODE_START}[^{CODE_END}\n]*{CODE_END}?")
_MARKUP = re.compile(
    r"""
      (?:\{\{|\{%|\{\#|<%|<\?\w|\$\{) (?:[^\n]{0,300}?(?:\}\}|%\}|\#\}|%>|\?>|\}))?
    | \}\} | %\} | \{[:.@$/] | \{\w+[.(][\w.()]+\} | \{[\w-]+\}(?=\0) | \[%.{1,80}?%\]  # templates
    | </[a-zA-Z][\w:.-]*> | <[a-zA-Z][\w:.-]*(?:\s+[\w:-]+=["'{]|\s*/>) | <!--  # tags
    | \[/[a-z_]+\] | \[[a-z_]+\s+[a-z_]+=["']  # shortcodes in square brackets
    | \]\([^\s)]*[/.\#][^\s)]*\) | \w\]\[[\w\ .-]*\] | \[\^\w+\] | ^\ *\[[^\]\n]+\]:\ \S+$
    | ^\ *(?::::|!!!\ |\?\?\?\+?\ \w|```|\+\+\+$|-+8<-+|///\ |@@?\w+[({]) | \|\ ?:?-{3,}  # Markdown
    | ^\ *\.\.\ [\w:-]+:: | :[a-z]+:[`\0] | ^\ *\w+::\S*\[  # reStructuredText and AsciiDoc
    | \[\[[^\]\n]+\]\] | (?<![\w*])(\*\*|''|(?<!:)//)\w[^\n]{0,80}?(?<=\S)\1(?![\w/])  # wikis
    | ^(?:import\ .*\ from\ ["']|import\ ["']|export\ (?:const|default|function)\b)  # JavaScript
    """,
    re.VERBOSE | re.MULTILINE,
)
_ITEM_MARK = re.compile(r"^ *(?:(?:[-•]|\d+\.) )?")
_PROPERTY = re.compile(r"(?:- )?([^\W\d][^:\n]{0,29}): +(\S.{0,199})")
_NAME = r"[A-ZÀ-Þ][\w'’.-]+"
_BYLINE = re.compile(
    rf"(?i:{any_of(_WORDS['bylines'])})\b:?(?: {_NAME}| on\b|.*\d|.* ago|.*day$|.* week$|$)"
    rf"|By {_NAME} {_NAME}(?:$| ?[,|·•]| on )|.*\b\d+ min(?:ute)?s? read\b"
    rf"|(?:©|Copyright ©?) ?\d{{4}}"
)
_BYLINE_WORDS = 14  # a longer line is a sentence that only starts like a byline
_EDGE_BLOCKS = 4  # bylines and properties are looked for in so many blocks at either end
_POINTING = re.compile(rf"\b{any_of(_WORDS['pointing'])}\b", re.IGNORECASE)
_CAPTION = re.compile(
    rf"{any_of(_WORDS['figures'])} \d[\d.-]*(?:[.:]| [–—-]) .{{1,150}}", re.IGNORECASE
)
_CAPTION_IN_LIST = re.compile(rf"(:?)\n +{_CAPTION.pattern}$", re.IGNORECASE | re.MULTILINE)
_PAGE_NUMBER = re.compile(r"[\s.·…]\d+$")


def without_markup(text: str, findings: Findings) -> str:
    """The text without the sentences that hold a template or code outside a code block.

    Removing only the mark would leave a sentence with a hole, such as "It costs a month."
    """
    if not _MARKUP.search(_prose(text)):
        return text
    lines = []
    for line in text.split("\n"):
        body = _ITEM_MARK.sub("", line)
        if kept := "".join(_clean_sentences(body, findings)).rstrip():
            lines.append(line.removesuffix(body) + kept)
    return "\n".join(lines) or OMITTED


def _clean_sentences(line: str, findings: Findings) -> Iterator[str]:
    spans = [found.span() for found in _MARKUP.finditer(_prose(line))]
    start = 0
    for sentence in sentence_pieces(line):
        end = start + len(sentence)
        if any(first < end and start < last for first, last in spans):
            findings.markup += 1
        else:
            yield sentence
        start = end


def _prose(text: str) -> str:
    """The text with its code blanked out, at the same length."""
    return _CODE.sub(lambda code: code[0] if UNKNOWN in code[0] else "\0" * len(code[0]), text)


def without_bylines(blocks: Sequence[Block]) -> tuple[list[Block], dict[str, str]]:
    """The blocks without lines on the page's author and age, and the page's properties."""
    kept, properties = list(blocks), dict[str, str]()
    for place, (text, level) in enumerate(blocks):
        if _EDGE_BLOCKS <= place < len(blocks) - _EDGE_BLOCKS or 0 < level < 3 or not text:
            continue
        lines = unmarked(text).split("\n")
        named = {found[1]: found[2] for line in lines if (found := _PROPERTY.fullmatch(line))}
        opens = not any(b.text.endswith((".", ":")) for b in kept[:place])
        if opens and len(named) == len(lines) and _are_properties(named):
            properties |= named
            kept[place] = Block(OMITTED)
        elif any(map(_is_byline, lines)):
            rest = (line for line in text.split("\n") if not _is_byline(unmarked(line)))
            kept[place] = Block("\n".join(rest) or OMITTED)
    return kept, properties


def _are_properties(named: dict[str, str]) -> bool:
    is_prose = any(value.endswith(".") and value.count(" ") > 2 for value in named.values())
    return not is_prose and bool(_PROPERTY_NAMES & set(map(bare, named)))


def _is_byline(line: str) -> bool:
    words = line.split()
    is_sentence = line.endswith((".", ":", "?")) and not line.startswith(("Last ", "©", "Copy"))
    return len(words) <= _BYLINE_WORDS and not is_sentence and bool(_BYLINE.match(line))


def without_contents(blocks: Sequence[Block]) -> list[Block]:
    """Leave out a list whose lines are the document's own headings, unless it is announced."""
    headings = {_entry(text) for text, level in blocks if level} - {""}
    kept = list(blocks)
    for place, (text, level) in enumerate(blocks):
        lines = text.split("\n")
        announced = place and blocks[place - 1].text.endswith(":")
        if not level and not announced and len(lines) > 1 and set(map(_entry, lines)) <= headings:
            kept[place] = Block(OMITTED)
    return kept


def _entry(line: str) -> str:
    return bare(_PAGE_NUMBER.sub("", line)).lstrip("0123456789")


def without_prefaces(blocks: Iterable[Block]) -> Iterator[Block]:
    """Leave out sentences that say what the document is about, and paragraphs that only point."""
    for text, level in blocks:
        if level or not text:
            yield Block(text, level)
        else:
            points = is_signpost(text) and not announces(text)
            yield Block(OMITTED if points else without_self_description(text) or OMITTED)


def without_announcements(blocks: Sequence[Block]) -> list[Block]:
    """Leave out pictures' captions, and mend sentences that announce what was left out."""
    kept = [_without_captions(block) for block in blocks]
    following = ""
    for place, (text, level) in reversed(list(enumerate(kept))):
        if following in (OMITTED, PICTURE) and text.endswith(":") and not level:
            *before, last = sentence_pieces(text)
            # "Press Save:" above a screenshot is still a step, but "It looks like this:" is not.
            stands_alone = following == PICTURE and " " in last and not _POINTING.search(last)
            text = text[:-1].rstrip() + "." if stands_alone else "".join(before).rstrip() or OMITTED
            kept[place] = Block(text)
        following = text or following
    return kept


def _without_captions(block: Block) -> Block:
    if _CAPTION.fullmatch(block.text):
        return Block(PICTURE)
    # A step that announced its picture now ends with a full stop.
    return block._replace(text=_CAPTION_IN_LIST.sub(lambda one: "." * len(one[1]), block.text))
