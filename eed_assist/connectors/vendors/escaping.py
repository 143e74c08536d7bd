"""A reply in a helpdesk's markup, so that the customer reads what the agent typed."""

import html
import re

from markdown_it import MarkdownIt

_MARKDOWN = MarkdownIt("commonmark").enable(["strikethrough", "table"])
_MARKS = r"[\\`*_~^<>\[\]&|]|^[#+=-]|(?<=\d)[.)](?=\s|$)"
_SPARING_LINKS = re.compile(rf"(https?://[^\s<>`*\\]+)|{_MARKS}", re.MULTILINE)
_EVERYWHERE = re.compile(f"(){_MARKS}", re.MULTILINE)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)
_TEMPLATE = re.compile(r"(?<=\{)(?=[{%])")


def as_html(text: str) -> str:
    """Line breaks and runs of spaces are kept, and `{{...}}` is no template."""
    markup = re.sub(r"(?m)^ | (?= )", "&nbsp;", html.escape(text, quote=False))
    markup = _TEMPLATE.sub("<span></span>", markup).replace("{", "&#123;")
    return "<p>" + markup.replace("\n", "<br>") + "</p>"


def as_plain_text(text: str) -> str:
    """For a channel without markup. An invisible character keeps `{{...}}` from being filled."""
    return _TEMPLATE.sub("\N{WORD JOINER}", text)


def as_markdown(text: str) -> str:
    """The text escaped with as few backslashes as will do, since previews may show them."""
    for marks in (None, _SPARING_LINKS, _EVERYWHERE):
        escaped = text
        if marks:
            escaped = marks.sub(lambda found: found[1] or f"\\{found[0]}", text)
            escaped = _INDENT.sub(lambda found: "&#32;" * len(found[0]), escaped)
        escaped = _TEMPLATE.sub(r"\\", escaped)
        if _shown(escaped).split() == text.split():
            break
    return escaped


def _shown(markdown: str) -> str:
    """The characters that a reader sees, without what is drawn for them, such as bullets."""
    return " ".join(
        "".join(
            "\n" if token.type.endswith("break") else token.content * (token.type == "text")
            for token in block.children or ()
        )
        for block in _MARKDOWN.parse(markdown)
    )
