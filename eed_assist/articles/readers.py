"""Choosing how to read a file of articles."""

import re
from collections.abc import Callable, Iterable

from eed_assist.article import Article
from eed_assist.articles import records
from eed_assist.articles.blocks import Block, Findings, cleaned, web_address
from eed_assist.articles.html import html_blocks
from eed_assist.articles.html_cleaning import parsed
from eed_assist.articles.markdown import front_matter, markdown_blocks
from eed_assist.articles.outline import NO_ANSWER, assembled
from eed_assist.articles.pdf import pdf_blocks
from eed_assist.articles.plain import text_blocks
from eed_assist.articles.visibility import margin_stamp
from eed_assist.articles.web_page import own_address, page_article
from eed_assist.articles.word import header_lines, word_html
from eed_assist.errors import UserError
from eed_assist.importers.files.documents import Document
from eed_assist.text import printable

MAX_PAGE_CHARS = 10_000_000


def _text(document: Document) -> str:
    if not document.encoding or "\0" in document.head:
        raise ValueError("it is not text")
    with document.text() as stream:
        text = stream.read(MAX_PAGE_CHARS + 1)
    if len(text) > MAX_PAGE_CHARS:
        raise ValueError(f"it has more than {MAX_PAGE_CHARS:,} characters")
    return cleaned(text)


def _name(document: Document) -> str:
    """A title for a page that has none. Notion ends a file's name with the page's id."""
    name = re.sub(" [0-9a-f]{32}$", "", document.path.stem).replace("_", " ").replace("-", " ")
    return name[:1].upper() + name[1:]


def _markdown(document: Document, url: str, findings: Findings) -> Article:
    top, text = front_matter(_text(document))
    fields = records.fields_of({k: v for k, v in top.items() if not isinstance(v, list | dict)})
    if records.is_draft(fields):
        findings.left_out["drafts"] += 1
        text = ""
    elif top and not text.strip():  # the generator fills such a page with a list of contents
        findings.left_out[NO_ANSWER] += 1
    own = web_address(fields.get("url"))
    blocks = markdown_blocks(text, url or own, mdx=file_type(document) == ".mdx")
    title, untitled = fields.get("title", ""), _name(document)
    return assembled(blocks, findings, title=title, untitled=untitled, url=own or url, fields=top)


def _html(document: Document, url: str, findings: Findings) -> Article:
    markup = _text(document)
    page = parsed(markup)
    return page_article(page, own_address(page, markup) or url, findings, _name(document))


def _plain(document: Document, url: str, findings: Findings) -> Article:
    blocks = list(text_blocks(_text(document)))
    return assembled(blocks, findings, untitled=_name(document), url=url)


def _pdf(document: Document, url: str, findings: Findings) -> Article:
    blocks = pdf_blocks(document.binary(), findings)
    return assembled(blocks, findings, untitled=_name(document), url=url)


def _word(document: Document, url: str, findings: Findings) -> Article:
    blocks = html_blocks(word_html(document.binary()), url)
    blocks = [*blocks, Block(margin_stamp(header_lines(document.binary())))]
    return assembled(blocks, findings, untitled=_name(document), url=url)


# Formats with one article a file, and those with many.
PAGES: dict[str, Callable[[Document, str, Findings], Article]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **{".txt": _plain, ".pdf": _pdf, ".docx": _word},
}
COLLECTIONS: dict[str, Callable[[Document, Findings], Iterable[Article]]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), records.json_articles),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xls", ".ods"), records.table_articles),
}


def file_type(document: Document) -> str:
    """A file's suffix. What comes through a pipe has none, and is taken for JSON lines."""
    suffix = document.path.suffix.lower()
    return ".jsonl" if not suffix and document.head.lstrip().startswith("{") else suffix


def read_articles(document: Document, findings: Findings, url: str = "") -> list[Article]:
    """All of a file's articles, or a UserError. `url` is for a page that names no address.

    A draft, or a page with no answer on it, gives an article without sections.
    """
    kind = file_type(document)
    try:
        if kind in PAGES:
            articles = [PAGES[kind](document, url, findings)]
        elif kind not in COLLECTIONS:
            raise ValueError("it is not Markdown, HTML, text, DOCX, PDF, a table or JSON lines")
        elif not document.workbook and not document.encoding:
            raise ValueError("it is not text")
        else:
            articles = list(COLLECTIONS[kind](document, findings))
        if not any(article.sections or findings.left_out for article in articles):
            raise ValueError("it holds no text")
    except UserError:
        raise
    except Exception as error:  # whatever a parser raises, the other files must still be added
        raise UserError(f"{document.name} was not read: {failure_cause(error)}.") from error
    return articles


def failure_cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "its parts are nested too deeply"
    cause = printable(str(error))
    return (
        cause
        if isinstance(error, ValueError)
        else f"it is damaged, or of a form unknown here ({cause})"
    )
