"""Yes-or-no columns with an unknown heading, which may be what marks a table's internal notes."""

import re
from collections.abc import Sequence
from contextlib import suppress

from eed_assist.importers.files.columns import SourceTable
from eed_assist.importers.formats.table import flag, role
from eed_assist.importers.reading import ImportOptions
from eed_assist.importers.vocabulary import any_of, bare, word_lists

SAMPLE_ROWS = 2000  # The columns are judged by this many rows at the top of the table.
_UNRELATED = re.compile(any_of(word_lists("headings")["unrelated_words"]))


def possible_note_columns(
    table: SourceTable, sample: Sequence[list[str]], options: ImportOptions
) -> dict[int, bool]:
    """The index of each such column, with its value on messages that the customer saw.

    Customers write no notes, so such a column has one answer for all of their messages.
    """
    if table.columns.keys() & {"private", "public", "visibility"}:
        return {}
    rows = [cells for cells in sample if len(cells) == len(table.header) and cells != table.header]
    roles = [_role(cells, table) for cells in rows]
    # Where no row states its role, a chat's first message stands for the customer's.
    customers = [n for n, stated in enumerate(roles) if stated == "customer"] or [0][: len(rows)]
    others = [n for n, stated in enumerate(roles) if stated in ("agent", "speaker")]
    ignored, found = set(map(bare, options.ignored_columns)), {}
    for at, heading in enumerate(map(bare, table.header)):
        if at in table.columns.values() or heading in ignored or _UNRELATED.search(heading):
            continue
        with suppress(ValueError):
            answers = [bool(flag(cells[at][:20])) for cells in rows]
            seen = {answers[n] for n in customers}
            # A column that no reply shares with the customers only tells the two sides apart.
            if len(seen) == 1 and any(answers[n] in seen for n in others):
                found[at] = seen.pop()
    return found


def differs(cell: str, usual: bool) -> bool:
    with suppress(ValueError):
        return bool(flag(cell[:20])) != usual
    return False


def _role(cells: list[str], table: SourceTable) -> str | None:
    with suppress(ValueError):
        return role({meaning: cells[at].strip() for meaning, at in table.columns.items()})
    return None
