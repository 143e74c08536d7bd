"""HTML as headings and paragraphs. Markdown and Word files are read by way of it."""

import mimetypes
import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from urllib.parse import unquote, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from eed_assist.articles.blocks import (
    CODE_START,
    IMPLIED,
    OMITTED,
    PICTURE,
    SUPERSCRIPT,
    Block,
    as_code,
    code_block,
    labelled,
    one_line,
    unmarked,
    web_address,
)
from eed_assist.articles.html_cleaning import clean, names, parsed, previous_element
from eed_assist.articles.table_text import table_text

HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": IMPLIED, "dt": IMPLIED}
# A table may have this many cells, counting each place that a merged cell covers.
MAX_CELLS = 200_000
# If a list's definitions average more characters than this, each becomes a section.
DEFINITION_CHARS = 400
CHECKLIST_CHARS = 1000  # a list of questions up to this long may be one answer's checklist
_BLOCK_TAGS = {
    *HEADINGS,
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "form", "center"),
    *("ul", "ol", "li", "dl", "dd", "table", "pre", "blockquote", "details", "figure", "hr"),
    *("tr", "td", "th"),
}
_PICTURES = "img,video,iframe"
# The classes of a callout's title, such as "Note", in Sphinx, MkDocs, Docusaurus and on GitHub.
_LABEL = re.compile("admonition-?(?:title|heading)|alert-(?:title|heading)", re.IGNORECASE)
_BREAK = "\ufdd0"  # a noncharacter, which stands for <br> while white space is collapsed


def html_blocks(markup: str, url: str = "") -> list[Block]:
    """All of an article's own HTML, as a helpdesk or a converter gives it."""
    clean(page := parsed(markup))
    return list(blocks_in(page.body, url)) if page.body else []


def blocks_in(parent: LexborNode, url: str) -> Iterator[Block]:
    """The blocks inside an element. Relative links are resolved against `url`."""
    label = ""
    for is_block, group in groupby(parent.iter(include_text=True), _is_block):
        nodes = list(group)
        for node in nodes if is_block else nodes[:1]:
            if is_block and _is_label(node):
                label = one_line(node.text())
                continue
            for block in _block(node, url) if is_block else _paragraph(nodes, url):
                yield from labelled(label, block) if label else [block]
                label = ""


def is_page_link(href: str, url: str) -> bool:
    """Whether a link leads to a page of the same site, and not to a download or another site."""
    try:
        target = urlsplit(urljoin(url, href))
    except ValueError:
        return False
    kind = mimetypes.guess_type(target.path)[0] or "html"
    is_page = any(name in kind for name in ("html", "markdown", "php"))
    return is_page and target[:2] == urlsplit(url)[:2]


def _is_block(node: LexborNode) -> bool:
    if node.tag in _BLOCK_TAGS:
        return True
    return node.is_element_node and bool(node.css_first("p,div,ul,ol,table,pre,h1,h2,h3"))


def _is_label(node: LexborNode) -> bool:
    return node.tag == "th" or bool(_LABEL.search(names(node)))


def _paragraph(nodes: list[LexborNode], url: str) -> Iterator[Block]:
    """The blocks of some inline nodes. A bold first line is a heading, unless it is a sentence."""
    if not (text := _spaced("".join(_inline(node, url) for node in nodes))):
        if any(node.is_element_node and node.css_first(_PICTURES) for node in nodes):
            yield Block(PICTURE)
        return
    first, _, rest = text.partition("\n")
    lead = next((node for node in nodes if (node.text() or "").strip()), nodes[0])
    emphasised = lead.tag in ("b", "strong", "button") and _spaced(lead.text()) == first
    if emphasised and not first.endswith((".", "!", ":", "。")):
        yield from (Block(first, IMPLIED), Block(rest))
    else:
        yield Block(text)


def _block(node: LexborNode, url: str) -> Iterator[Block]:
    if node.tag in ("ul", "ol", "dl") and _is_contents(node, url):
        yield Block(OMITTED)
    elif node.tag in HEADINGS:
        if text := _spaced(_inline(node, None)).rstrip("¶# "):
            yield Block(text, HEADINGS[node.tag])
    elif node.tag == "pre":
        for line_break in node.css("br"):
            line_break.insert_before("\n")
        yield code_block(node.text())
    elif node.tag in ("ul", "ol") and _is_questions(node):
        for item in node.iter():
            for place, block in enumerate(blocks_in(item, url)):
                yield block if place else Block(_opening(item), IMPLIED)
        yield Block("", IMPLIED)
    elif node.tag in ("ul", "ol") and not node.css_first("h2,h3,h4,summary"):
        yield Block("\n".join(_items(node, url)))
    elif node.tag == "dl" and _is_glossary(node):
        yield Block("\n".join(_definitions(node, url)))
    elif node.tag == "table" and (text := _table(node, url)):
        yield Block(text)
    else:
        yield from blocks_in(node, url)
        if node.tag in ("details", "dl"):
            yield Block("", IMPLIED)


def _is_contents(listing: LexborNode, url: str) -> bool:
    """Whether a list is a table of contents.

    It then holds only links to headings, or links to other pages with no sentence that announces
    them.
    """
    hrefs = [(link, link.attributes["href"] or "") for link in listing.css("a[href]")]
    before = previous_element(listing)
    announced = before is not None and before.text().rstrip().endswith((":", "："))
    linked = "".join(
        link.text()
        for link, href in hrefs
        if href.startswith("#") or (not announced and is_page_link(href, url))
    )
    return bool(linked) and _letters(linked) == _letters(listing.text())


def _is_questions(listing: LexborNode) -> bool:
    """A long list in which most items are a question with its answer. Each is then a section."""
    openings = [_opening(item) for item in listing.iter()]
    asked = sum(text.endswith(("?", "？")) for text in openings)
    return all(openings) and asked > len(openings) / 2 and len(listing.text()) > CHECKLIST_CHARS


def _opening(item: LexborNode) -> str:
    """The first paragraph of a list's item, if others follow it."""
    parts = [part for part in item.iter(include_text=True) if (part.text() or "").strip()]
    return one_line(parts[0].text()) if len(parts) > 1 and parts[0].tag == "p" else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _text(node: LexborNode, url: str) -> str:
    texts = (block.text for block in blocks_in(node, url))
    return "\n".join(text for text in texts if unmarked(text))


def _number(node: LexborNode, attribute: str, default: int) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else default


def _items(listing: LexborNode, url: str) -> Iterator[str]:
    number = _number(listing, "start", 1)
    for node in listing.iter():
        if node.tag in ("ul", "ol"):
            yield from (f"  {item}" for item in _items(node, url))
        elif node.is_element_node:
            number = _number(node, "value", number)
            if text := _text(node, url):
                yield (f"{number}. " if listing.tag == "ol" else "- ") + text.replace("\n", "\n  ")
            number += node.tag == "li"


def _is_glossary(listing: LexborNode) -> bool:
    """Terms with short meanings are a list. Sentences, and terms with long texts, are headings."""
    terms = [term.text().strip() for term in listing.css("dt")]
    is_short = len(listing.text()) < DEFINITION_CHARS * len(terms)
    asks = any(term.endswith(("?", "？")) for term in terms)
    states = all(term.endswith(".") and " " in term for term in terms)
    return is_short and not (asks or states) and not listing.css_first("dd dl")


def _definitions(listing: LexborNode, url: str) -> Iterator[str]:
    terms: list[str] = []
    for node in listing.css("dt,dd"):
        if node.tag == "dt":
            terms.append(one_line(_text(node, url)).rstrip(":"))
        elif text := _text(node, url).replace("\n", "\n  "):
            yield f"- {', '.join(terms)}: {text}" if terms else f"  {text}"
            terms = []


def _table(table: LexborNode, url: str) -> str:
    """A table as text, or "" if the table only lays out the page."""
    if table.css_first("td table,td h1,td h2,td h3"):
        return ""
    rows = [row.css("td,th") for row in table.css("tr")]
    texts: dict[tuple[int, int], str] = {}
    for y, cells in enumerate(rows):
        x = 0
        for cell in cells:
            while (y, x) in texts:
                x += 1
            height = min(_number(cell, "rowspan", 1) or len(rows), len(rows) - y)
            width = _number(cell, "colspan", 1) or 1
            if (x + width) * len(rows) > MAX_CELLS:
                raise ValueError(f"a table in it has more than {MAX_CELLS:,} cells")
            places = ((y + down, x + right) for down in range(height) for right in range(width))
            texts |= dict.fromkeys(places, _cell_text(cell, url))
    columns = sorted({x for (_, x), text in texts.items() if text})
    if len(columns) < 2:
        return ""
    grid = [[texts.get((y, x), "") for x in columns] for y in range(len(rows))]
    header = grid[: len(list(takewhile(_is_header, rows)))]
    captions = [_spaced(caption.text()) for caption in table.css("caption")]
    return "\n".join([*captions, table_text(grid, sum(map(any, header)) if header else None)])


def _cell_text(cell: LexborNode, url: str) -> str:
    """A cell's text. If it holds only a picture, such as a tick, that is its description."""
    described = (picture.attributes["alt"] or "" for picture in cell.css("img[alt]"))
    is_data = cell.tag == "td" and "rowspan" not in cell.attributes
    return one_line(_text(cell, url) or " ".join(described) * is_data)


def _is_header(cells: list[LexborNode]) -> bool:
    def is_heading(cell: LexborNode) -> bool:
        bold = "".join(part.text() for part in cell.css("b,strong"))
        return cell.tag == "th" or bold.split() == cell.text().split()

    section = cells[0].parent.parent if cells and cells[0].parent else None
    return bool(section and section.tag == "thead") or all(map(is_heading, cells))


def _inline(node: LexborNode, url: str | None) -> str:
    """An inline element as text. Each link is followed by its address, unless `url` is None."""
    if node.is_text_node:
        return node.text_content or ""
    if node.tag == "br":
        return _BREAK
    text = "".join(_inline(child, url) for child in node.iter(include_text=True))
    if node.tag in ("code", "kbd", "samp", "tt") and text.strip():
        return _BREAK.join(map(as_code, " ".join(unmarked(text).split()).split(_BREAK)))
    if node.tag == "sup":  # as plain digits, a footnote's mark would turn $149 into $1491
        return text.translate(SUPERSCRIPT)
    label = unmarked(text).replace(_BREAK, " ").strip()
    if node.tag != "a" or url is None or not label:
        return text
    href = node.attributes.get("href") or ""
    # A manual links each name in code to its reference, at every mention.
    is_reference = text.startswith(CODE_START) and is_page_link(href, url)
    if not (target := _target(href, url)) or target in text or is_reference:
        return text
    if label.rstrip("/") == target.partition("//")[2].rstrip("/"):
        return target
    words = text.rstrip(f" \t\n{_BREAK}")
    return f"{words} ({target}){text[len(words) :]}"


def _target(href: str, url: str) -> str:
    if href.startswith(("mailto:", "tel:")):
        return unquote(href.partition(":")[2].partition("?")[0])
    try:
        return "" if href.startswith("#") or not href else web_address(urljoin(url, href))
    except ValueError:
        return ""


def _spaced(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split(_BREAK)).strip()
