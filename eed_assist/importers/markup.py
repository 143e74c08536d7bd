"""HTML and Markdown as the text that the customer saw."""

import html
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser

from eed_assist.importers.limits import MAX_TAGS

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_TAG = re.compile(
    r"<(?:/?(?:p|div|br|span|a|b|i|u|em|strong|font|ul|ol|li|h[1-6]|table|tr|td|img|hr|pre|code"
    r"|blockquote|html|body|script|style|o:p)(?:\s[^<>]*)?/?>|!--|!doctype)",
    re.IGNORECASE,
)
_UNSEEN = "script,style,head,template,[hidden],[style*='display:none'],[style*='display: none']"
_BLOCK_TAG = re.compile(
    r"<(?=/?(?:p|div|li|ul|ol|h[1-6]|blockquote|pre|hr|section|dd|dt)[\s/>])", re.IGNORECASE
)
_BREAK_TAG = re.compile(r"<br(?=[\s/>])", re.IGNORECASE)
_OTHER_TAG = re.compile("<(?!/?(?:p|div)>|br>)")
_BARE_BLOCK = re.compile("</?(?:p|div)>")
# These two Unicode noncharacters stand for <br> and for a block's edge while white space is
# collapsed.
_LINE, BLOCK_BREAK = "\ufdd0", "\ufdd1"
# A <br> that follows another break, with no text between them, gives a blank line.
_BLANK_LINE = re.compile(
    f"[{_LINE}{BLOCK_BREAK}][{BLOCK_BREAK} ]{{0,200}}{_LINE}[{_LINE}{BLOCK_BREAK} ]*"
)
_BREAKS = re.compile(f"[{_LINE}{BLOCK_BREAK}][{_LINE}{BLOCK_BREAK} ]*")
_EMPTY_BLOCK = re.compile(rf"{BLOCK_BREAK}[ \t\r\n]*\xa0\s*(?={BLOCK_BREAK})")
_PREFORMATTED = re.compile(r"<pre\b.*?(?:</pre>|$)", re.IGNORECASE | re.DOTALL)
# This matches a line break in text, but not one between a tag's attributes.
_TEXT_NEWLINE = re.compile(r"(?<!<pre>)\n(?![ \t]*[\w-]+=[\"'])")
_MARKDOWN_SIGN = re.compile(r"[*_~\[\\]|&#32;")
# CommonMark would read "10*20*30 cm" as emphasis, and so join the three numbers into one.
_STARS_IN_WORD = re.compile(r"(?<=[^\W_])\*+(?=[^\W_])")
# Only these rules apply. Lists, headings and backticks read well enough as they were typed.
_INLINE_RULES = "emphasis", "strikethrough", "link", "image", "escape"


def looks_like_html(text: str) -> bool:
    return "<" in text and bool(_TAG.search(text))


def from_html(markup: str | None, prepare: Callable[[LexborHTMLParser], None] | None = None) -> str:
    """The visible text of an HTML message, with its links' addresses.

    `prepare` may change the page once its breaks are in place.
    """
    if not markup or not looks_like_html(markup):
        return html.unescape(markup or "").replace("\xa0", " ")
    if markup.count("<") > MAX_TAGS:
        raise ValueError(f"a message has more than {MAX_TAGS:,} HTML tags")
    # Most chat messages are bare paragraphs, which need no parser.
    if not _OTHER_TAG.search(markup):
        text = _BARE_BLOCK.sub(BLOCK_BREAK, markup).replace("<br>", _LINE)
        return with_newlines(html.unescape(text))
    page = _with_breaks(markup)
    if prepare:
        prepare(page)
    return with_newlines(page.body.text() if page.body else "")


def with_newlines(text: str) -> str:
    """A page's text with its white space collapsed, and its breaks as newlines."""
    text = _EMPTY_BLOCK.sub(BLOCK_BREAK + _LINE, text) if "\xa0" in text else text
    text = _BREAKS.sub("\n", _BLANK_LINE.sub("\n\n", " ".join(text.split())))
    return text.replace(" \n", "\n").replace("\n\n\n", "\n\n").strip()


def _with_breaks(markup: str) -> LexborHTMLParser:
    markup = _PREFORMATTED.sub(lambda found: _TEXT_NEWLINE.sub(_LINE, found[0]), markup)
    markup = _BREAK_TAG.sub(f"{_LINE}<br", _BLOCK_TAG.sub(f"{BLOCK_BREAK}<", markup))
    page = LexborHTMLParser(markup.encode("utf-8", "ignore"))
    for node in reversed(page.css(_UNSEEN)):
        node.decompose(recursive=False)
    for node in page.css("a[href^=http],a[href^='mailto:']"):
        label, address = (
            node.text().strip(f" \t\r\n\xa0{_LINE}{BLOCK_BREAK}"),
            node.attributes["href"] or "",
        )
        if label and (linked := _linked(label, address)) != label:
            node.insert_after(linked.removeprefix(label))
    # A table moves any text that stands between its cells, so its breaks go in once it is parsed.
    for node in page.css("tr,td,th"):
        node.insert_after(BLOCK_BREAK if node.tag == "tr" else " ")
        node.insert_before(BLOCK_BREAK if node.tag == "tr" else " ")
    return page


def _linked(label: str, address: str) -> str:
    """A link as text: its label, and its address unless the label is one."""
    address = (
        address.removeprefix("mailto:").partition("?")[0]
        if address.startswith("mailto:")
        else address.strip()
    )
    shown = (
        "://" in label
        or "@" in label
        or (label in address and "." in label and len(address) - len(label) <= len("https://www./"))
    )
    return label if shown else f"{label} ({address})"


def from_markdown(text: str | None) -> str:
    """The text without its marks for emphasis and without pictures. A link keeps its address."""
    if not text or not _MARKDOWN_SIGN.search(text):
        return text or ""
    text = _STARS_IN_WORD.sub(lambda stars: "\\*" * len(stars[0]), text)
    return "\n\n".join(map(_markdown_paragraph, text.split("\n\n"))).replace("&#32;", " ")


def _markdown_paragraph(text: str) -> str:
    parts, start, address = list[str](), 0, ""
    for token in _markdown_parser().parseInline(text)[0].children or ():
        if token.type == "link_open":
            start, address = len(parts), str(token.attrs["href"])
        elif token.type == "link_close":
            label = "".join(parts[start:])
            parts[start:] = [_linked(label, address) if label else address]
        elif token.type != "image":
            parts.append("\n" if token.type == "hardbreak" else token.content)
    return "".join(parts)


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # It takes a while to load, and few formats need it.

    parser = MarkdownIt("zero").enable(_INLINE_RULES)
    parser.normalizeLink = str  # type: ignore[assignment]  # An address stays as it was written.
    return parser
