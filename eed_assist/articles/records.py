"""Files with an article in each record: FAQ tables and JSON lines."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NoReturn

import msgspec

from eed_assist.article import Article
from eed_assist.articles.blocks import Findings, cleaned, one_line, web_address
from eed_assist.articles.outline import assembled
from eed_assist.articles.plain import field_blocks
from eed_assist.articles.workbook import visible_sheets
from eed_assist.importers.files.documents import Document
from eed_assist.importers.files.sheets import (
    SEPARATORS,
    TITLE_ROWS,
    Rows,
    cell_text,
    fitted,
    head_rows,
    text_rows,
)
from eed_assist.importers.formats.table import cell_id, flag
from eed_assist.importers.vocabulary import bare, word_lists

# Each field's usual names, best first.
_NAMES = {
    "text": "text answer body bodyhtml articlebody content html answers faqanswer response reply "
    "solution description a antwort respuesta réponse resposta ответ 回答 答案",
    "title": "title question questions faqquestion articletitle subject heading name topic q "
    "frage titel pregunta pergunta вопрос 问题 标题",
    "id": "id articleid faqid",
    "url": "htmlurl url link articleurl sourceurl permalink canonicalurl",
    "draft": "draft isdraft",
    "published": "published ispublished",
    "state": "status state",
}
_UNPUBLISHED = set(word_lists("articles")["unpublished"])


def _known(names: Iterable[str]) -> dict[str, str]:
    """The name that a record or a header has for each field."""
    given = {bare(name): name for name in names}
    found = {
        field: next((given[name] for name in usual.split() if name in given), None)
        for field, usual in _NAMES.items()
    }
    return {field: name for field, name in found.items() if name is not None}


def fields_of(record: Mapping[str, Any]) -> dict[str, str]:
    fields = {field: record[name] for field, name in _known(record).items()}
    for field, value in fields.items():
        if isinstance(value, list | dict):
            raise ValueError(f"its {field} is a list or an object, where text belongs")
    return {field: cell_text(value).strip() for field, value in fields.items()}


def is_draft(fields: Mapping[str, str]) -> bool:
    return (
        bool(flag(fields.get("draft", "")))
        or flag(fields.get("published", "")) is False
        or bare(fields.get("state", "")) in _UNPUBLISHED
    )


def record_articles(records: Iterable[tuple[int, Any]], findings: Findings) -> Iterator[Article]:
    """A record without an id gives an article without one. A draft gives one without text."""
    for line, record in records:
        try:
            if not isinstance(record, dict) or "text" not in (fields := fields_of(record)):
                raise ValueError('it has no "text"')
            url, title = web_address(fields.get("url")), fields.get("title", "")
            if is_draft(fields):
                findings.left_out["drafts"] += 1
            elif not fields["text"]:
                continue
            blocks = [] if is_draft(fields) else field_blocks(cleaned(fields["text"]), url)
            if blocks and title:  # some exports repeat the title as the text's first line
                blocks[0] = blocks[0]._replace(text=blocks[0].text.removeprefix(title + "\n"))
            title = " ".join(block.text for block in field_blocks(title))
            article = assembled(blocks, findings, title=title, url=url, fields=record)
            yield msgspec.structs.replace(article, id=one_line(cell_id(fields.get("id", ""))))
        except ValueError as error:
            _refuse(f"line {line}", error)


def json_articles(document: Document, findings: Findings) -> Iterator[Article]:
    """One object a line, or one list of them."""
    with document.text() as stream:
        text = stream.read()
    try:
        whole = msgspec.json.decode(text)
    except msgspec.DecodeError:
        return record_articles(_json_lines(text), findings)
    if isinstance(whole, dict):
        whole = whole.get("articles", [whole])
    return record_articles(enumerate(whole if isinstance(whole, list) else [whole], 1), findings)


def _json_lines(text: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line := line.strip().lstrip("\ufeff"):
                yield number, msgspec.json.decode(line)
        except msgspec.DecodeError as error:
            raise ValueError(f"line {number} is not JSON") from error


def table_articles(document: Document, findings: Findings) -> Iterator[Article]:
    if document.workbook:
        sheets = visible_sheets(document, findings)
    else:
        separator = next((one for one in SEPARATORS if _header(head_rows(document, one))), None)
        sheets = {"": text_rows(document, separator, _refuse)} if separator else {}
    headers = {name: header for name, rows in sheets.items() if (header := _header(rows))}
    if not headers:
        raise ValueError("no row names its columns, as Question and Answer, or Title and Text")
    for name, header in headers.items():
        records = ((line, {"Sheet": name} | row) for line, row in _records(header, sheets[name]))
        yield from record_articles(records, findings)


def _header(rows: Rows) -> list[str] | None:
    top = (cells for _, cells in islice(rows, TITLE_ROWS))
    return next((cells for cells in top if {"title", "text"} <= _known(cells).keys()), None)


def _refuse(place: str, cause: object) -> NoReturn:
    raise ValueError(f"{place}: {cause}")


def _records(header: list[str], rows: Rows) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in rows:
        try:
            row = fitted(cells, len(header))
        except ValueError as error:
            _refuse(f"line {line}", error)
        if row != header and sum(bool(cell.strip()) for cell in row) > 1:
            yield line, dict(zip(header, row, strict=True))
