"""The tags of site generators in a Markdown source: Liquid, Jinja, Markdoc, Hugo and MDX.

A pair of tags, such as a hint or a tab, gives way to its text. What only the generator could work
out, such as a variable, an include or a condition, becomes `UNKNOWN`, for `screening` to leave out.
"""

import html
import re
import textwrap
from typing import NamedTuple

from eed_assist.articles.blocks import UNKNOWN
from eed_assist.articles.visibility import means_staff_only

# A fenced block or a span of code. A pattern that starts with this leaves code alone.
CODE = (
    r"(?P<code>^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?<!`)(?P<ticks>`{1,3})(?!`)(?:[^\n]|\n(?!\n)){1,500}?(?<!`)(?P=ticks)(?!`))"
)
_TAG_CHARS = "{0,2000}?"  # the most between a tag's name and its end
_COMMENT = re.compile(
    CODE + r"|<!--(?s:.*?)(?:-->|\Z)|\{\{?-? ?/\*(?s:.*?)(?:\*/ ?-?\}\}?|\Z)"
    r"|\{#(?![\w-]+ ?\})\s(?s:.*?)(?:#\}|\Z)|\{#[^{}\n]*#\}|\{::comment\}(?s:.*?)(?:\{:/\w*\}|\Z)"
    r"|(?<!\S)%%(?s:.*?)%%(?!\S)"
    r"|^(?:import [^\n]*(?:from ['\"]|\{$)|import ['\"]|export (?:const|default|function)\b)"
    r"(?:[^\n]|\n(?!\n))*",
    re.MULTILINE,
)
_LINK_TARGET = re.compile(
    CODE + r"|(?:(?<=\]\()|(?<=\]: ))(?:[^\s(){]*(?:\{\{.{0,300}?\}\}|\{%.{0,300}?%\}))+[^\s()]*",
    re.MULTILINE,
)
_TAG = re.compile(
    rf"{CODE}|\{{%-?\s*(?P<liquid>/?[\w-]+)(?s:.{_TAG_CHARS})%\}}"
    rf"|\{{\{{[<%]\s*(?P<hugo>/? ?[\w-][\w./-]*)(?s:.{_TAG_CHARS})[>%]\}}\}}"
    rf"|<(?P<jsx>/?[A-Z][a-z][\w.]*)(?:\s(?:=>|[^<>]){_TAG_CHARS})?/?>",
    re.MULTILINE,
)
_TITLE = re.compile(r"""\b(?:title|label|name|summary|header)=["']([^"'\n]+)|tab "([^"\n]+)""")
_CONDITIONS = {"if", "ifversion", "unless", "case", "for", "capture", "macro", "set", "with"}
_PICTURE_TAGS = {"figure", "img", "image", "screenshot", "video", "youtube", "embed"}
_UNREAD_TAGS = {"comment", "hidden", "content-ref"}  # the last is GitBook's card for another page
_CODE_TAGS = {"highlight", "code", "codeblock", "code-toggle"}


class _Opened(NamedTuple):
    name: str
    place: int  # among the pieces of the output
    tag: str
    indent: str | None  # None if the tag does not start its line


def without_templates(text: str) -> str:
    text = _COMMENT.sub(lambda found: found["code"] or "", text)
    text = _LINK_TARGET.sub(lambda found: found["code"] or "#", text)  # the link's words stay
    pieces: list[str] = []
    opened: list[_Opened] = []
    end = 0
    for found in _TAG.finditer(text):
        if found["code"]:
            continue
        pieces.append(text[end : found.start()])
        end = found.end()
        name = (found["liquid"] or found["hugo"] or found["jsx"]).lower()
        closed = re.sub("^(?:/ ?|end_?)", "", name)
        if closed == name:
            before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
            tag = _Opened(name, len(pieces), found[0], None if before.strip() else before)
            opened.append(tag)
            pieces.append(_unpaired(tag, ends_line=not text[end : end + 80].split("\n")[0].strip()))
        elif any(tag.name == closed for tag in opened):
            while (tag := opened.pop()).name != closed:
                pass
            pieces[tag.place :] = [_unwrapped(tag, "".join(pieces[tag.place + 1 :]))]
    return "".join(pieces) + text[end:]


def _unpaired(opened: _Opened, ends_line: bool) -> str:
    if re.fullmatch(r"<[\w .]+>", opened.tag):  # a placeholder, as in "Sign as <Your name>"
        return html.escape(opened.tag)
    if opened.indent is None or not ends_line:
        return UNKNOWN
    # In a paragraph of its own, it takes no sentence with it.
    return f"\n{opened.indent}{'![]()' if opened.name in _PICTURE_TAGS else UNKNOWN}\n"


def _unwrapped(opened: _Opened, body: str) -> str:
    if opened.name in _UNREAD_TAGS or means_staff_only(opened.name):
        return ""
    if opened.name in _CONDITIONS:
        return _unpaired(opened, ends_line=body.startswith("\n"))
    if opened.indent is None or ("\n" not in body and not _TITLE.search(opened.tag)):
        return f"`{body}`" if opened.name in _CODE_TAGS else body
    body = textwrap.dedent(body).strip("\n")
    if opened.name in _CODE_TAGS and not body.startswith("```"):
        body = f"```\n{body}\n```"
    elif title := _TITLE.search(opened.tag):
        body = f"{label(title[1] or title[2])}\n\n{body}"
    return textwrap.indent(f"\n{body}\n", opened.indent)


def label(title: str) -> str:
    """The HTML for the title of a callout or a tab, which is read as the start of its text."""
    return f'<p class="admonition-title">{html.escape(title)}</p>'
