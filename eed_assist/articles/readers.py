"""Choosing how to read a file of articles."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterable
from xml.parsers.expat import ExpatError

import mammoth
import msgspec

from eed_assist.article import Article
from eed_assist.articles import records
from eed_assist.articles.html import html_blocks, page_article
from eed_assist.articles.outline import assembled, cleaned, web_address
from eed_assist.articles.pdf import pdf_blocks
from eed_assist.articles.plain import front_matter, markdown_blocks, text_blocks
from eed_assist.errors import UserError
from eed_assist.importers.documents import Document

MAX_PAGE_CHARS = 10_000_000
_WORD_STYLES = "p[style-name='Title'] => h1:fresh\n" + "\n".join(
    f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6)
)


def _text(document: Document) -> str:
    if not document.encoding or "\0" in document.head:
        raise ValueError("it is not text")
    with document.text() as stream:
        text = stream.read(MAX_PAGE_CHARS + 1)
    if len(text) > MAX_PAGE_CHARS:
        raise ValueError(f"it has more than {MAX_PAGE_CHARS:,} characters")
    return cleaned(text)


def _name(document: Document) -> str:
    """A title for a page that has none."""
    name = document.path.stem.replace("_", " ").replace("-", " ")
    return name[:1].upper() + name[1:]


def _fields(text: str) -> dict[str, str]:
    top = front_matter(text)[0]
    return records.fields_of({name: v for name, v in top.items() if isinstance(v, str)})


def _markdown(document: Document, url: str) -> Article:
    fields, text = _fields(cleaned(document.head)), front_matter(_text(document))[1]
    url = web_address(fields.get("url")) or url
    blocks = [] if records.is_draft(fields) else markdown_blocks(text, url)
    article = assembled("", blocks, fields.get("title", ""), url, _name(document))
    return msgspec.structs.replace(article, internal=records.is_internal(fields))


def _html(document: Document, url: str) -> Article:
    return page_article("", _text(document), url, _name(document))


def _plain(document: Document, url: str) -> Article:
    return assembled("", list(text_blocks(_text(document))), "", url, _name(document))


def _pdf(document: Document, url: str) -> Article:
    return assembled("", pdf_blocks(document.binary()), "", url, _name(document))


def _word(document: Document, url: str) -> Article:
    try:
        converted = mammoth.convert_to_html(
            io.BytesIO(document.binary().read()),
            style_map=_WORD_STYLES,
            convert_image=lambda image: [],
        )
    except (zipfile.BadZipFile, zlib.error, ExpatError, OSError, LookupError) as error:
        raise ValueError("the Word file is damaged, or has a password") from error
    return assembled("", html_blocks(converted.value, url), "", url, _name(document))


# Formats with one article a file, and those with many.
PAGES: dict[str, Callable[[Document, str], Article]] = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), _markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), _html),
    **{".txt": _plain, ".pdf": _pdf, ".docx": _word},
}
COLLECTIONS: dict[str, Callable[[Document], Iterable[Article]]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), records.json_articles),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xls", ".ods"), records.table_articles),
}


def file_type(document: Document) -> str:
    """Its name's ending. What comes through a pipe has none, and is taken for JSON lines."""
    suffix = document.path.suffix.lower()
    return ".jsonl" if not suffix and document.head.lstrip().startswith("{") else suffix


def read_articles(document: Document, url: str = "") -> list[Article]:
    """All of a file's articles, or a UserError. `url` is for a page that names no address."""
    kind = file_type(document)
    try:
        if kind in PAGES:
            article = PAGES[kind](document, url)
            # A draft withdraws the stored article, where an empty file changes nothing.
            return (
                [article]
                if article.sections or records.is_draft(_fields(cleaned(document.head)))
                else []
            )
        if kind not in COLLECTIONS:
            raise ValueError("it is not Markdown, HTML, text, DOCX, PDF, a table or JSON lines")
        if not document.workbook and not document.encoding:
            raise ValueError("it is not text")
        return list(COLLECTIONS[kind](document))
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "its parts are nested too deeply"
        raise UserError(f"{document.name} was not read: {cause}.") from error
