"""HTML as headings and paragraphs. Markdown and Word files are read by way of it."""

import re
from collections.abc import Iterator
from itertools import accumulate, dropwhile, groupby
from urllib.parse import unquote, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from eed_assist.article import Article
from eed_assist.articles.outline import IMPLIED, Block, assembled, one_line, web_address

MAX_TAGS, MAX_DEPTH = 200_000, 1000

_NOT_TEXT = (
    "script,style,template,noscript,svg,iframe,object,video,audio,select,textarea,dialog,del,s,nav,"
    "[role=navigation],[role=search],[role=dialog],.headerlink,.sr-only,.visually-hidden,"
    "p:has(>a[rel=next]),p:has(>a[rel=prev]),a[rel=next],a[rel=prev]"
)
_HIDDEN = "[hidden],[style*='display:none'],[style*='display: none']"
_FOLDED = re.compile("accordion|collaps|panel|answer|faq|region|toggle", re.IGNORECASE)
# Where help centres put an article's text, most exact first.
_BODIES = (
    "[itemprop=articleBody],.article-body,#article-body,.article__body,#fullArticle",
    "main article,[role=main] article",
    "main,[role=main]",
    "article",
    "#content,#main-content",
)
_SURROUNDINGS = "header,footer,aside,form,[role=banner],[role=contentinfo],[role=complementary]"
_CHROME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|footer|toc|skip|pagination"
    r"|cookies?|consent|related|relatives|votes|feedback|share|comments|subscribe)(?:$|[\s_-])",
    re.IGNORECASE,
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"summary": IMPLIED, "dt": IMPLIED}
_BLOCK_TAGS = {
    *_HEADINGS,
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "form", "center"),
    *("ul", "ol", "li", "dl", "dd", "table", "pre", "blockquote", "details", "figure", "hr"),
}
_NESTING = re.compile(r"<(/?)(?:div|section|article|blockquote|[uod]l|table)\b", re.IGNORECASE)
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")
_LETTER_CODE = re.compile("[A-Z]{1,2}")
POLL_CHARS, VOTE_CHARS = 150, 20
_BREAK = "\ufdd0"  # a noncharacter, which stands for <br> while white space is collapsed


def page_article(article_id: str, markup: str, url: str = "", untitled: str = "") -> Article:
    """The article on a whole web page, without what surrounds it."""
    page = _parsed(markup)
    url = _own_address(page, markup) or url
    name = page.css_first("title")
    body = next((found[0] for one in _BODIES if len(found := page.css(one)) == 1), page.body)
    if body is None:
        return Article(article_id, "", ())
    _drop_surroundings(body)
    # The site's name is often a first h1, and the article's stands above its body.
    headlines = [] if body.css_first("h1") else page.css("h1")
    title = headlines[-1].text() if headlines else ""
    blocks = list(_blocks(body, url))
    if body.tag == "body":
        blocks = _between_menus(blocks, {one_line(_inline(a, url)) for a in body.css("a")})
    return assembled(article_id, blocks, title, url, (name and name.text()) or untitled)


def html_blocks(markup: str, url: str = "") -> list[Block]:
    """All of an article's own HTML, as a helpdesk or a converter gives it."""
    body = _parsed(markup).body
    return list(_blocks(body, url)) if body else []


def _parsed(markup: str) -> LexborHTMLParser:
    if markup.count("<") > MAX_TAGS:
        raise ValueError(f"it has more than {MAX_TAGS:,} HTML tags")
    # The parser's time grows with the square of the depth.
    depths = accumulate(-1 if closes else 1 for closes in _NESTING.findall(markup))
    if max(depths, default=0) > MAX_DEPTH:
        raise ValueError("its parts are nested too deeply")
    page = LexborHTMLParser(markup.encode("utf-8", "ignore"))
    # An answer that a click unfolds is hidden too.
    hidden = [node for node in page.css(_HIDDEN) if not _FOLDED.search(_names(node))]
    contents = [node for node in page.css("ul,ol") if _is_contents(node)]
    for node in (*page.css(_NOT_TEXT), *hidden, *contents):
        node.decompose(recursive=False)
    return page


def _names(node: LexborNode) -> str:
    return " ".join(node.attributes.get(name) or "" for name in ("class", "id", "role"))


def _is_contents(listing: LexborNode) -> bool:
    linked = "".join(link.text() for link in listing.css("a[href^='#']"))
    return bool(linked) and "".join(linked.split()) == "".join(listing.text().split())


def _own_address(page: LexborHTMLParser, markup: str) -> str:
    nodes = page.css("link[rel=canonical],meta[property='og:url']")
    named = [node.attributes.get("href") or node.attributes.get("content") for node in nodes]
    return next(filter(None, map(web_address, named + _SAVED_FROM.findall(markup[:1000]))), "")


def _drop_surroundings(body: LexborNode) -> None:
    size, whole_page = len(body.text(strip=True)), body.tag == "body"
    one_headline = len(body.css("h1")) == 1
    named = [n for n in body.css("div,section,ul,ol,p,a,aside") if _CHROME.search(_names(n))]
    for node in named + body.css(_SURROUNDINGS if whole_page else "footer,form"):
        # A wrapper may be called "has-sidebar", and a header may hold the article's title.
        holds_title = one_headline and node.css_first("h1")
        holds_text = (
            node.tag != "footer" and node.css_first("p") and len(node.text(strip=True)) > size / 2
        )
        if not holds_title and not holds_text:
            node.decompose(recursive=False)
    for node in filter(_is_poll, reversed(body.css("div,p,section,aside,fieldset"))):
        node.decompose(recursive=False)
    for node in body.css("button"):
        if node.attributes.get("aria-expanded") is None and not _in_heading(node):
            node.decompose(recursive=False)


def _is_poll(node: LexborNode) -> bool:
    """A short question with buttons to answer it, such as "Was this helpful?"."""
    text = node.text(strip=True)
    if len(text) > POLL_CHARS or node.css_first("h1,[aria-expanded]"):
        return False
    controls = node.css("button,[role=button],input[type=radio],input[type=button],a[href='#']")
    labels = [control.text(strip=True) for control in controls]
    for label in labels:
        text = text.replace(label, "", 1)
    votes = len(labels) > 1 and all(len(label) <= VOTE_CHARS for label in labels)
    return votes and text.endswith(("?", "？")) and not re.search(r"[.!。]", text)


def _in_heading(node: LexborNode) -> bool:
    return bool(node.parent and node.parent.tag in _HEADINGS)


def _between_menus(blocks: list[Block], links: set[str]) -> list[Block]:
    """On a page that marks no part as the main one, rows of links at either end are menus."""
    longest_first = sorted(filter(None, links), key=len, reverse=True)[:500]

    def is_menu(block: Block) -> bool:
        rest = block.text
        for link in longest_first:
            rest = rest.replace(link, "\0")
        return not block.level and rest.count("\0") > 1 and not re.search(r"[^\W\d]", rest)

    return list(dropwhile(is_menu, list(dropwhile(is_menu, blocks))[::-1]))[::-1]


def _blocks(parent: LexborNode, url: str) -> Iterator[Block]:
    for is_block, group in groupby(parent.iter(include_text=True), _is_block):
        nodes = list(group)
        if is_block:
            for node in nodes:
                yield from _block(node, url)
        elif text := _spaced("".join(_inline(node, url) for node in nodes)):
            yield from _paragraph(text, nodes)


def _is_block(node: LexborNode) -> bool:
    if node.tag in _BLOCK_TAGS:
        return True
    return node.is_element_node and bool(node.css_first("p,div,ul,ol,table,h1,h2,h3"))


def _paragraph(text: str, nodes: list[LexborNode]) -> Iterator[Block]:
    """A first line that is all bold serves as a heading, unless it reads as a sentence."""
    first, _, rest = text.partition("\n")
    lead = next(node for node in nodes if node.text().strip())
    emphasised = lead.tag in ("b", "strong", "button") and _spaced(lead.text()) == first
    if emphasised and not first.endswith((".", "!", ":", "。")):
        yield from (Block(first, IMPLIED), Block(rest))
    else:
        yield Block(text)


def _block(node: LexborNode, url: str) -> Iterator[Block]:
    if node.tag in _HEADINGS:
        yield Block(node.text().replace("¶", ""), _HEADINGS[node.tag])
    elif node.tag == "pre":
        yield Block(node.text())
    elif node.tag in ("ul", "ol") and not node.css_first("h2,h3,h4,summary"):
        yield Block("\n".join(_items(node, url)))
    elif node.tag == "table" and not node.css_first("td table,td h1,td h2,td h3"):
        yield Block("\n".join(_rows(node, url)))
    else:
        yield from _blocks(node, url)


def _text(node: LexborNode, url: str) -> str:
    return "\n".join(block.text for block in _blocks(node, url) if block.text)


def _items(listing: LexborNode, url: str) -> Iterator[str]:
    start = listing.attributes.get("start") or ""
    number = int(start) if start.isdecimal() and len(start) < 6 else 1
    for node in listing.iter():
        if node.tag in ("ul", "ol"):
            yield from (f"  {item}" for item in _items(node, url))
        elif text := _text(node, url):
            yield (f"{number}. " if listing.tag == "ol" else "- ") + text.replace("\n", "\n  ")
            number += 1


def _rows(table: LexborNode, url: str) -> Iterator[str]:
    """A line for each row. Each cell names its column, so that the row can be read alone."""
    rows = [[one_line(_text(cell, url)) for cell in row.css("td,th")] for row in table.css("tr")]
    headed = len(rows) > 1 and not table.css("tr")[0].css_first("td")
    header = rows.pop(0) if headed else []
    yield from (_spaced(caption.text()) for caption in table.css("caption"))
    for cells in rows:
        if len(cells) == len(header):
            pairs = zip(header, cells, strict=True)
            named = [f"{name}: {cell}".removeprefix(": ") for name, cell in pairs if cell]
            # A first cell in words says what the row is about, but "10" needs its column.
            if len(named) > 1 and cells[0][:1].isalpha() and not _LETTER_CODE.fullmatch(cells[0]):
                yield f"- {cells[0]} – {', '.join(named[1:])}"
            elif named:
                yield f"- {', '.join(named)}"
        elif any(cells):
            yield " | ".join(cells)


def _inline(node: LexborNode, url: str) -> str:
    if node.is_text_node:
        return node.text_content or ""
    if node.tag == "br":
        return _BREAK
    text = "".join(_inline(child, url) for child in node.iter(include_text=True))
    target = _target(node.attributes.get("href") or "", url) if node.tag == "a" else ""
    if not target or not text.strip() or target in text:
        return text
    if text.strip().rstrip("/") == target.partition("//")[2].rstrip("/"):
        return target
    return f"{text.rstrip()} ({target}){' ' * text[-1].isspace()}"


def _target(href: str, url: str) -> str:
    if href.startswith(("mailto:", "tel:")):
        return unquote(href.partition(":")[2].partition("?")[0])
    try:
        return "" if href.startswith("#") or not href else web_address(urljoin(url, href))
    except ValueError:
        return ""


def _spaced(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.split(_BREAK)).strip()
