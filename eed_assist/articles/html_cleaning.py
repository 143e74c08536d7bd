"""Parsing HTML into the text that its reader sees: nothing hidden, and footnotes in place."""

import re
from collections.abc import Iterator
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from eed_assist.articles.visibility import means_staff_only

MAX_TAGS = 200_000  # A page with more HTML tags is refused.
MAX_DEPTH = 1000  # So is a page whose elements are nested more deeply.
# A footnote with more characters is dropped, as it would bury the sentence that it is put into.
NOTE_CHARS = 300

_NOT_TEXT = (
    "script,style,template,noscript,svg,object,audio,select,textarea,dialog,del,s,strike,nav,"
    "[role=navigation],[role=search],[role=dialog],[role=tooltip],.headerlink,.hash-link,"
    ".sr-only,.visually-hidden,.screen-reader-text,.linenos,.lineno,.viewcode-link,"
    ".material-icons,figcaption,.longdesc-link,"
    "p:has(>a[rel=next]),p:has(>a[rel=prev]),a[rel=next],a[rel=prev]"
)
_HIDDEN = "[hidden],[aria-hidden=true],.hidden,.hide,.is-hidden,.d-none,.invisible"
_HIDING_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|font-size\s*:\s*0(?![.\d])",
    re.IGNORECASE,
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_CSS_PART = re.compile(r"([^{}]*)([{}]|\Z)")
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z]+)?[.#][a-zA-Z_][\w-]*", re.ASCII)
_CONTROL = "button,summary,[aria-expanded],[role=button],[onclick]"
_CONTROL_ATTRIBUTES = "aria-controls", "data-target", "data-bs-target"
_FOLDED = re.compile("accordion|collaps|answer|faq|toggle", re.IGNORECASE)
_NOTE_MARKS = "sup>a[href*='#'],a[href*='#']:has(>sup),a.footnote-reference,a[role=doc-noteref]"
_PICTURE_KEY = re.compile(r"\([A-Z\d]\)")
_NESTING = re.compile(r"<(/?)(?:div|section|article|blockquote|[uod]l|table)\b", re.IGNORECASE)


def parsed(markup: str) -> LexborHTMLParser:
    if markup.count("<") > MAX_TAGS:
        raise ValueError(f"it has more than {MAX_TAGS:,} HTML tags")
    # The parser's time grows with the square of the depth.
    depths = accumulate(-1 if closes else 1 for closes in _NESTING.findall(markup))
    if max(depths, default=0) > MAX_DEPTH:
        raise ValueError("its parts are nested too deeply")
    return LexborHTMLParser(markup.encode("utf-8", "ignore"))


def clean(page: LexborHTMLParser) -> None:
    """Remove what is hidden or is not text, and move tabs' names and footnotes to their text."""
    controlled = {
        (node.attributes[name] or "").lstrip("#")
        for name in _CONTROL_ATTRIBUTES
        for node in page.css(f"[{name}]")
    }
    hidden = [node for node in _hidden(page) if not _can_be_shown(node, controlled)]
    boxes = page.css("div[class],p[class],aside[class],section[class],details[class]")
    for_staff = [node for node in boxes if any(map(means_staff_only, names(node).split()))]
    _name_tabs(page)
    _drop_picture_keys(page)
    for node in (*page.css(_NOT_TEXT), *hidden, *for_staff):
        node.decompose(recursive=False)
    _place_footnotes(page)


def names(node: LexborNode) -> str:
    attributes = node.attributes
    return " ".join(attributes.get(name) or "" for name in ("class", "id", "role"))


def previous_element(node: LexborNode) -> LexborNode | None:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before


def _hidden(page: LexborHTMLParser) -> Iterator[LexborNode]:
    yield from page.css(",".join([_HIDDEN, *_hiding_selectors(page)]))
    yield from (n for n in page.css("[style]") if _HIDING_STYLE.search(n.attributes["style"] or ""))


def _hiding_selectors(page: LexborHTMLParser) -> Iterator[str]:
    """The classes and ids that the page's own style sheets hide, on every kind of screen."""
    for sheet in page.css("style:not([media=print])"):
        opened: list[str] = []
        for text, brace in _CSS_PART.findall(re.sub(r"/\*[^*]*\*/", "", sheet.text())):
            if brace == "{":
                opened.append(text)
            elif opened:
                selectors = map(str.strip, opened.pop().split(","))
                if not opened and _HIDING_STYLE.search(text):
                    yield from filter(_SIMPLE_SELECTOR.fullmatch, selectors)


def _can_be_shown(node: LexborNode, controlled: set[str]) -> bool:
    """Whether a reader can see it after all, as an answer that a click on its question unfolds."""
    attributes, before = node.attributes, previous_element(node)
    if node.css_first("main,[role=main]") or _SHOWN_WHEN_WIDE.search(names(node)):
        return True
    if attributes.get("role") == "tabpanel" or attributes.get("hidden") == "until-found":
        return True
    if node.id and node.id in controlled:
        return True
    return bool(
        before
        and _FOLDED.search(names(node) + names(node.parent or node))
        and (before.css_first(_CONTROL) or before.text().strip().endswith(("?", "？")))
    )


def _name_tabs(page: LexborHTMLParser) -> None:
    """A row of tabs gives all names first and all texts after them. Put each name on its text."""
    for row in page.css("[role=tablist],.tabbed-labels"):
        tabs = row.css("[role=tab],label")
        panels = (row.parent or row).css("[role=tabpanel],.tabbed-block")
        if len(tabs) == len(panels):
            for tab, panel in zip(tabs, panels, strict=True):
                panel.insert_before(f"{tab.text().strip()}:")
            row.decompose(recursive=False)


def _drop_picture_keys(page: LexborHTMLParser) -> None:
    """Remove a bold "(A)" in a sentence. It points into a picture, and replies have none."""
    for key in page.css("b,strong") if page.css_first("img") else ():
        words = key.prev.text_content or "" if key.prev and key.prev.is_text_node else ""
        if key.prev and _PICTURE_KEY.fullmatch(key.text()) and (words.strip() or words == " "):
            key.prev.replace_with(words.rstrip())
            key.decompose(recursive=False)


def _place_footnotes(page: LexborHTMLParser) -> None:
    """Put a footnote in brackets where its mark was, since it often limits what is said there."""
    marks = page.css(_NOTE_MARKS)
    targets = {node.id: node for node in page.css("[id]")} if marks else {}
    for mark in marks:
        note = targets.get((mark.attributes["href"] or "").partition("#")[2])
        if note is not None and note.tag in ("a", "dt", "span"):  # the mark beside the note's text
            note = note.parent if note.tag != "dt" else None
        text = ""
        if note is not None and note.tag in ("li", "p", "div", "aside") and not _holds(note, mark):
            for back in note.css("a[href^='#'],.label"):
                back.decompose(recursive=False)
            text = " ".join(note.text().split())
            note.decompose(recursive=False)
        place = mark.parent if mark.parent and mark.parent.tag == "sup" else mark
        place.insert_before(f" ({text})" if 0 < len(text) <= NOTE_CHARS else "")
        mark.decompose(recursive=False)


def _holds(outer: LexborNode, node: LexborNode | None) -> bool:
    while node is not None and node.mem_id != outer.mem_id:
        node = node.parent
    return node is not None
