"""HTML and Markdown as the text that the customer saw."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

from eed_assist.importers.limits import MAX_TAGS

_TAG = re.compile(
    r"<(?:/?(?:p|div|br|span|a|b|i|u|em|strong|font|ul|ol|li|h[1-6]|table|tr|td|img|hr|pre|code"
    r"|blockquote|html|body|script|style|o:p)(?:\s[^<>]*)?/?>|!--|!doctype)",
    re.IGNORECASE,
)
_UNSEEN = (
    "script,style,head,template,[hidden],[style*='display:none'],[style*='display: none'],"
    "blockquote[type=cite],.gmail_quote,.gmail_signature,.yahoo_quoted,.moz-cite-prefix,"
    ".moz-signature,.freshdesk_quote,.signature,#Signature,#divRplyFwdMsg,#divRplyFwdMsg ~ *"
)
_BLOCKS = "p,div,li,ul,ol,tr,table,h1,h2,h3,h4,h5,h6,blockquote,pre,hr,section,dd,dt"
_BARE_BLOCK = re.compile("</?(?:p|div)>")
# Two noncharacters stand for breaks while white space is collapsed.
_LINE, _BLOCK = "\ufdd0", "\ufdd1"
_BREAKS = re.compile(f"[{_LINE}{_BLOCK}][{_LINE}{_BLOCK} ]*")
_EMPHASIS = re.compile(
    r"(?<![\w*\\])(\*{1,3}|_{1,3}|~~)([^\s*_~][^*~\n]{0,500}?)(?<!\s)\1(?![\w*])"
)
_LINK = re.compile(r"(!?)\[([^\[\]\n]{0,200})\]\(([^()\s]{1,2000})\)")


def looks_like_html(text: str) -> bool:
    return "<" in text and bool(_TAG.search(text))


def from_html(markup: str | None, *, mail: bool = False) -> str:
    """The text of an HTML message. In `mail`, a block quote is an earlier message."""
    if not markup or not looks_like_html(markup):
        return html.unescape(markup or "").replace("\xa0", " ")
    if markup.count("<") > MAX_TAGS:
        raise ValueError(f"a message has more than {MAX_TAGS:,} HTML tags")
    # Most chat messages are bare paragraphs, which need no parser.
    text = _BARE_BLOCK.sub(_BLOCK, markup).replace("<br>", _LINE)
    text = _rendered(markup, mail) if "<" in text else html.unescape(text)
    text = _BREAKS.sub(_newlines, " ".join(text.split()))
    return text.replace(" \n", "\n").strip()


def _newlines(breaks: re.Match[str]) -> str:
    return "\n\n" if breaks[0].count(_LINE) > 1 else "\n"


def _rendered(markup: str, mail: bool) -> str:
    page = LexborHTMLParser(markup.encode("utf-8", "ignore"))
    for node in reversed(page.css(_UNSEEN + ",blockquote" * mail)):
        node.decompose(recursive=False)
    for node in page.css(_BLOCKS + ",br,td,th"):
        if node.tag == "br":
            node.insert_after(_LINE)
        elif node.tag in ("td", "th"):
            node.insert_after(" ")
        elif node.tag == "pre":
            node.insert_before(_BLOCK + node.text().replace("\n", _LINE) + _BLOCK)
            node.decompose(recursive=False)
        else:
            node.insert_before(_BLOCK)
            node.insert_after(_BLOCK)
    return page.body.text() if page.body else ""


def from_markdown(text: str | None) -> str:
    """The text without emphasis marks. A link keeps its address."""
    text = _LINK.sub(_link, text or "")
    return _EMPHASIS.sub(r"\2", text).replace("\\\n", "\n")


def _link(match: re.Match[str]) -> str:
    image, label, address = match.groups()
    if image:
        return ""
    return f"{label} ({address})" if label and label not in address else label or address
