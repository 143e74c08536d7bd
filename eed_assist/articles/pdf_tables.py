"""Finding a table in a PDF's lines, by cells that stand under one another. Rules are not needed."""

from collections.abc import Sequence

from eed_assist.articles.pdf_lines import PdfCell, PdfLine
from eed_assist.articles.table_text import table_text

ROW_GAP = 0.06  # Two lines of a table are at most this share of the page's height apart.
# Two lines of one cell are at most this share of it apart, for each point of font size.
LINE_GAP = 0.002
# Two positions count as the same if they differ by less than this share of the page.
ALIGNED = 0.004
HEADER_CHARS = 40  # Cells with more characters than this are two columns of prose, and no header.


def table_at(lines: Sequence[PdfLine], start: int) -> tuple[str, int]:
    """The text of the table that starts at a line, or "" if none does, and where it ends."""
    first = lines[start]
    if len(first.cells) < 2 or first.code or any(len(c.text) > HEADER_CHARS for c in first.cells):
        return "", start
    header, under = first.cells, [line.cells[0] for line in lines[start + 1 : start + 2]]
    if under and under[0].right < first.left:  # the column of the rows' names has no heading
        header = [under[0]._replace(text=""), *header]
    rows, column, bottom = [[cell.text for cell in header]], len(header) - 1, first.y
    whole_rows, end = 1, start
    for at in range(start + 1, len(lines)):
        line, before = lines[at], lines[at - 1]
        places = [_column(cell, header) for cell in line.cells]
        turned = line.page != before.page
        is_caption = places == [column] and abs(line.left - before.cells[-1].left) > ALIGNED
        reach = LINE_GAP * line.size if is_caption else ROW_GAP
        too_far = len(places) < 2 if turned else bottom - line.y > reach
        if -1 in places or places != sorted(set(places)) or too_far or line.size > first.size + 1:
            break
        # A cell's wrapped lines come one after another, so a step to the left starts a row.
        if places[0] < column and (places[0] == 0 or line.y < bottom - ALIGNED):
            # A first cell that is missing is merged with the one above it.
            rows.append([rows[-1][0] * (places[0] > 0)] + [""] * (len(header) - 1))
        for place, cell in zip(places, line.cells, strict=True):
            rows[-1][place] = f"{rows[-1][place]} {cell.text}".strip()
        column, bottom = places[-1], line.y if turned else min(bottom, line.y)
        if column:  # a line with only a first cell may be the text after the table
            whole_rows, end = len(rows), at + 1
    if whole_rows < 2:
        return "", start
    has_header = not header[0].text or (first.bold and not lines[end - 1].bold)
    return table_text(rows[:whole_rows], 1 if has_header else None), end


def _column(cell: PdfCell, header: Sequence[PdfCell]) -> int:
    """The place of the header's cell that it stands under, or -1 if it runs under several."""
    overlaps = [min(cell.right, top.right) - max(cell.left, top.left) for top in header]
    return -1 if sum(overlap > 0 for overlap in overlaps) > 1 else overlaps.index(max(overlaps))
