"""Finding the article on a whole web page, among menus, banners and polls."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from eed_assist.article import Article
from eed_assist.articles.blocks import OMITTED, Findings, one_line, unmarked, web_address
from eed_assist.articles.html import HEADINGS, blocks_in, is_page_link
from eed_assist.articles.html_cleaning import clean, names
from eed_assist.articles.outline import assembled
from eed_assist.articles.visibility import staff_label

POLL_CHARS = 150  # A poll such as "Was this helpful?" has at most this many characters.
VOTE_CHARS = 20  # Each of its buttons has at most this many.
MENU_LINKS = 2  # so many links to other pages, with no words between them, are a menu

# Where help centres put an article's text, most exact first.
_BODIES = (
    "[itemprop=articleBody],.article-body,#article-body,.article__body,#fullArticle",
    "main article,[role=main] article",
    "[role=main]",
    "main",
    "article",
    "#content,#main-content",
)
_SURROUNDINGS = "header,footer,aside,form,[role=banner],[role=contentinfo],[role=complementary]"
_CHROME = re.compile(
    r"(?:^|[\s_-])(?:nav(?:bar|igation|header|footer)?|menu|breadcrumbs?|sidebar|footer|toc|skip"
    r"|toctree|pagination|cookies?|consent|related|relatives|votes|feedback|share|comments?"
    r"|subscribe|byline|author|meta|properties)(?:$|[\s_-])",
    re.IGNORECASE,
)
_CARD_PARTS = "a:not([href^='#'])>:is(span,div,p)"  # the title and summary in a link to a page
_SAVED_FROM = re.compile(r"saved from url=\(\d+\)(\S+) -->")


def page_article(
    page: LexborHTMLParser, url: str, findings: Findings, untitled: str = ""
) -> Article:
    """The page's article. What surrounds it is removed from `page`."""
    named = page.css_first("title")
    clean(page)
    body = next((found[0] for one in _BODIES if len(found := page.css(one)) == 1), page.body)
    if body is None:
        return Article("", "", ())
    _drop_surroundings(body, url)
    blocks, name = list(blocks_in(body, url)), one_line(named.text() if named else "")
    # The site's name is often a first h1, and the article's may stand above its body.
    headlines = [] if body.css_first("h1") else page.css("h1")
    title = headlines[-1].text() if headlines else ""
    tops = {at: one_line(unmarked(text)) for at, (text, level) in enumerate(blocks) if level == 1}
    start = next((at for at, text in tops.items() if name.startswith(text)), None)
    if start is not None:
        title = tops[start]
    else:
        start = min(tops) if len(tops) == 1 else 0
    above = blocks[:start]
    # What stands above the headline is the site's banner, unless it is prose or warns staff.
    if not any(block.text.endswith(".") for block in above) and not staff_label(above):
        blocks = blocks[len(above) :]
    untitled = name or untitled
    return assembled(blocks, findings, title=title, untitled=untitled, url=url)


def own_address(page: LexborHTMLParser, markup: str) -> str:
    """The address that a saved page gives for itself, or ""."""
    nodes = page.css("link[rel=canonical],meta[property='og:url']")
    named = [node.attributes.get("href") or node.attributes.get("content") for node in nodes]
    return next(filter(None, map(web_address, named + _SAVED_FROM.findall(markup[:1000]))), "")


def _drop_surroundings(body: LexborNode, url: str) -> None:
    size, whole_page = len(body.text(strip=True)), body.tag == "body"
    one_headline = len(body.css("h1")) == 1
    named = filter(_is_chrome, body.css("div,section,ul,ol,p,a,aside,table"))
    for node in [*named, *body.css(_SURROUNDINGS if whole_page else "footer,form")]:
        # A wrapper may be called "has-sidebar", and a header may hold the article's title.
        holds_title = one_headline and node.css_first("h1")
        holds_text = (
            node.tag != "footer" and node.css_first("p") and len(node.text(strip=True)) > size / 2
        )
        if not holds_title and not holds_text:
            _leave_out(node, body)
    for node in reversed(body.css("div,p,section,aside,fieldset,table")):
        if _is_poll(node) or _is_menu(node, url):
            _leave_out(node, body)
    for node in body.css("button"):
        in_heading = node.parent and node.parent.tag in HEADINGS
        if node.attributes.get("aria-expanded") is None and not in_heading:
            node.decompose(recursive=False)


def _leave_out(node: LexborNode, body: LexborNode) -> None:
    """Remove a part, and mark its place so that its heading and its announcement go too."""
    if node.mem_id == body.mem_id:
        return
    if node.tag != "a":
        node.insert_before(OMITTED)
    node.decompose(recursive=False)


def _is_chrome(node: LexborNode) -> bool:
    """Whether a node's names mark it as a part of the site, such as a menu.

    A section's id is ignored, since it comes from its heading: "share-a-file" is no sharing bar.
    """
    classes = node.attributes.get("class") or ""
    if node.tag == "section" or "section" in classes.split() or node.tag == "a":
        return bool(_CHROME.search(classes)) and "backref" not in classes
    return bool(_CHROME.search(names(node)))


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


def _is_menu(node: LexborNode, url: str) -> bool:
    """A row of links, or a grid of cards that are links. Lists are judged as they are read."""
    links = node.css("a[href]")
    is_card = len(links) == 1 and len(links[0].css(_CARD_PARTS)) > 1
    if (len(links) < MENU_LINKS and not is_card) or node.css_first("h1,li"):
        return False
    letters = sum(map(str.isalpha, node.text()))
    if letters != sum(sum(map(str.isalpha, link.text())) for link in links):
        return False
    hrefs = [link.attributes["href"] or "" for link in links]
    return all(is_page_link(href, url) for href in hrefs)
