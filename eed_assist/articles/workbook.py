"""The rows of a workbook that a person sees on opening it."""

import re
import zipfile
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from eed_assist.articles.blocks import Findings
from eed_assist.articles.number_formats import BUILT_IN, formatted
from eed_assist.importers.files.documents import Document
from eed_assist.importers.files.sheets import Rows, cell_text


class _Display(NamedTuple):
    """How a sheet of an .xlsx file is shown, which calamine does not give. Both count from 1."""

    hidden_rows: set[int]
    formats: dict[tuple[int, int], str]  # of numbers, by row and column


def visible_sheets(document: Document, findings: Findings) -> dict[str, Rows]:
    """The rows of each sheet by its name. A merged cell's text is in every row that it covers."""
    displays, sheets = _displays(document), dict[str, Rows]()
    try:
        book = CalamineWorkbook.from_filelike(document.binary())
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                findings.left_out["hidden sheets"] += 1
                continue
            merged = document.path.suffix.lower() != ".ods"  # calamine cannot tell them there
            hidden, formats = displays.get(sheet.name, _Display(set(), {}))
            cells = _cells(book.get_sheet_by_name(sheet.name, load_merged_cells=merged), formats)
            rows = enumerate(cells, 1)
            findings.left_out.update("hidden rows" for _ in hidden)
            sheets[sheet.name] = iter([row for row in rows if row[0] not in hidden])
    except CalamineError as error:
        raise ValueError(f"it is no workbook that can be opened ({error})") from error
    return sheets


def _cells(sheet: CalamineSheet, formats: Mapping[tuple[int, int], str]) -> list[list[str]]:
    def shown(value: object, place: tuple[int, int]) -> str:
        styled = formatted(value, formats.get(place, "")) if isinstance(value, float) else ""
        return cell_text(styled or value)

    rows = [
        [shown(value, (row, column)) for column, value in enumerate(values, 1)]
        for row, values in enumerate(sheet.to_python(skip_empty_area=False), 1)
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _displays(document: Document) -> dict[str, _Display]:
    if document.path.suffix.lower() != ".xlsx" or not zipfile.is_zipfile(document.binary()):
        return {}
    with zipfile.ZipFile(document.binary()) as archive:

        def elements(part: str, path: str) -> list[Element]:
            name = part[1:] if part.startswith("/") else f"xl/{part}"
            exists = name in archive.namelist()  # a workbook need not have styles
            return ElementTree.fromstring(archive.read(name)).findall(path) if exists else []

        own = elements("styles.xml", "{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {one.attrib["numFmtId"]: one.attrib["formatCode"] for one in own}
        styles = {
            str(number): codes.get(style.get("numFmtId", ""), "")
            for number, style in enumerate(elements("styles.xml", "{*}cellXfs/{*}xf"))
        }
        parts = elements("_rels/workbook.xml.rels", "{*}Relationship")
        return {
            sheet.attrib["name"]: _display(elements(part.attrib["Target"], ".//{*}row"), styles)
            for sheet, part in product(elements("workbook.xml", ".//{*}sheet"), parts)
            if any(k.endswith("}id") and v == part.get("Id") for k, v in sheet.attrib.items())
        }


def _display(rows: list[Element], styles: Mapping[str, str]) -> _Display:
    display = _Display(set(), {})
    for count, row in enumerate(rows, 1):
        number = int(row.get("r", count))
        if row.get("hidden") in ("1", "true"):
            display.hidden_rows.add(number)
        for place, cell in enumerate(row, 1):
            if code := styles.get(cell.get("s", "")):
                display.formats[number, _column(cell.get("r", "")) or place] = code
    return display


def _column(reference: str) -> int:
    """28 for the cell "AB7"."""
    letters = reversed(re.sub("[^A-Z]", "", reference))
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters))
