"""What the reader of each format produces: headings and paragraphs, and findings to report."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from eed_assist.text import printable

IMPLIED = 7  # A heading that is known only by its look gets this level, below HTML's six.
# Unicode noncharacters, which never reach a stored article. Two enclose text that the document
# marks as code. The others stand where a picture, or anything else, was left out.
CODE_START, CODE_END, PICTURE, OMITTED = "\ufdd2", "\ufdd3", "\ufdd7", "\ufdd4"
UNKNOWN = "{{\ufdd6}}"  # stands for a template's tag that only the site's generator can fill
SUPERSCRIPT = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")
_MARKS = str.maketrans("", "", CODE_START + CODE_END + PICTURE + OMITTED)
_INVISIBLE = str.maketrans(dict.fromkeys("\u00ad\u200b\ufeff\ufffe") | {"\xa0": " "})


class Block(NamedTuple):
    """A heading or a paragraph. A heading without text ends the open section of its level."""

    text: str
    level: int = 0  # 1 for the highest heading; 0 for a paragraph, a list or a table


@dataclass
class Findings:
    """What the lead should be told about one file or site, beside its articles."""

    markup: int = 0  # sentences that were left out because they hold a template or code
    internal: Counter[str] = field(default_factory=Counter)  # articles, by the field that says so
    labelled: Counter[str] = field(default_factory=Counter)  # the same, by title and staff label
    left_out: Counter[str] = field(default_factory=Counter)  # by what they are, in the plural
    warnings: list[str] = field(default_factory=list)


def cleaned(text: str) -> str:
    return printable(text).translate(_INVISIBLE).strip()


def one_line(text: str) -> str:
    return " ".join(cleaned(text).split())


def as_code(text: str) -> str:
    """Mark each line as code, so that it is not taken for a leftover of a template."""
    return "\n".join(f"{CODE_START}{line}{CODE_END}" for line in text.split("\n"))


def code_block(text: str) -> Block:
    """A block of code.

    Its lines are indented, which keeps them together in passages and excerpts.
    """
    lines = [f"  {line.rstrip()}" for line in text.split("\n") if line.strip()]
    return Block(UNKNOWN if UNKNOWN in text else as_code("\n".join(lines)) if lines else "")


def labelled(label: str, block: Block) -> list[Block]:
    """A block after the title of its callout or tab, as in "Note: It is free."."""
    if label.endswith(("?", "？")):
        return [Block(label, IMPLIED), block]
    label = label.capitalize() if label.islower() else label
    label += ":" * (not label.endswith((":", ".", "!")))
    is_sentence = unmarked(block.text) and not unmarked(block.text).startswith(("- ", "1. ", " "))
    if block.level or "\n" in block.text or not is_sentence:
        return [Block(label), block]
    return [Block(f"{label} {block.text}")]


def unmarked(text: str) -> str:
    return text.translate(_MARKS)


def web_address(url: str | None) -> str:
    """The address if a customer could open it, else ""."""
    url = cleaned(url or "").replace(" ", "%20")
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    templated = "{" in url or "%7B%" in url.upper()
    return url if parts.scheme in ("http", "https") and parts.netloc and not templated else ""
