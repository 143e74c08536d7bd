"""The rows of a workbook that a person sees on opening it."""

import zipfile
from itertools import product
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from eed_assist.articles.blocks import Findings
from eed_assist.importers.documents import Document
from eed_assist.importers.tables import Rows, cell_text


def visible_sheets(document: Document, findings: Findings) -> dict[str, Rows]:
    """The rows of each sheet by its name. A merged cell's text is in every row that it covers."""
    hidden_rows, sheets = _hidden_rows(document), dict[str, Rows]()
    try:
        book = CalamineWorkbook.from_filelike(document.binary())
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                findings.left_out["hidden sheets"] += 1
                continue
            merged = document.path.suffix.lower() != ".ods"  # calamine cannot tell them there
            rows = enumerate(
                _cells(book.get_sheet_by_name(sheet.name, load_merged_cells=merged)), 1
            )
            hidden = hidden_rows.get(sheet.name, set())
            findings.left_out.update("hidden rows" for _ in hidden)
            sheets[sheet.name] = iter([row for row in rows if row[0] not in hidden])
    except CalamineError as error:
        raise ValueError(f"it is no workbook that can be opened ({error})") from error
    return sheets


def _cells(sheet: CalamineSheet) -> list[list[str]]:
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _hidden_rows(document: Document) -> dict[str, set[int]]:
    """The numbers of each sheet's hidden rows in an .xlsx file, which calamine does not give."""
    if document.path.suffix.lower() != ".xlsx" or not zipfile.is_zipfile(document.binary()):
        return {}
    with zipfile.ZipFile(document.binary()) as archive:

        def elements(part: str, path: str) -> list[ElementTree.Element]:
            name = part[1:] if part.startswith("/") else f"xl/{part}"
            return ElementTree.fromstring(archive.read(name)).findall(path)

        parts = elements("_rels/workbook.xml.rels", "{*}Relationship")
        return {
            sheet.attrib["name"]: {
                int(row.get("r", number))
                for number, row in enumerate(elements(part.attrib["Target"], ".//{*}row"), 1)
                if row.get("hidden") in ("1", "true")
            }
            for sheet, part in product(elements("workbook.xml", ".//{*}sheet"), parts)
            if any(k.endswith("}id") and v == part.get("Id") for k, v in sheet.attrib.items())
        }
