"""Working out which of a table's columns hold the id, the address, the name and the item."""

import re
from collections.abc import Mapping, Sequence

from eed_assist.errors import UserError
from eed_assist.privacy.fields.values import (
    EMAIL,
    HEADINGS,
    ID,
    ITEM,
    NAME,
    date_of,
    is_secret,
    key_of,
)
from eed_assist.text import email_addresses

# Each kind of column, by the word that its option has, with the key that its field gets.
KINDS = {"id": ID, "address": EMAIL, "name": NAME, "item": ITEM}
# A column is of some kind if more than this share of its filled cells look like that kind.
MOSTLY = 0.8
_ID = re.compile(r"#?(?=\S*\d)(?!\d+[.,]\d\d?$)[\w/.-]{3,40}")
_ID_WORDS = frozenset({"id", "number", "no", "nr", "ref", "reference", "code"})


def address_in(cell: str) -> str:
    """The first e-mail address in a text, or "". In "2@4" it finds none, as a domain has a dot."""
    found = (each.strip(".!?'") for each in email_addresses(cell))
    return next((each for each in found if "." in each.rpartition("@")[2]), "")


def find_key_columns(
    header: Sequence[str], sample: Sequence[Sequence[str]], chosen: Mapping[str, str]
) -> dict[str, int]:
    """The place of each kind of column that there is. `chosen` has headings that the user gave."""
    keys = [key_of(heading) for heading in header]
    cells = [[row[at] for row in sample if row[at]] for at in range(len(header))]
    found = {kind: _named(header, chosen[kind]) for kind in KINDS if kind in chosen}

    def take(kind: str, places: Sequence[int]) -> None:
        free = (at for at in places if at not in found.values() and not is_secret(keys[at]))
        if kind not in found and (place := next(free, None)) is not None:
            found[kind] = place

    def by_heading(kind: str) -> list[int]:
        return [at for wanted in HEADINGS[kind] for at, key in enumerate(keys) if key == wanted]

    # The customer's addresses vary more than those of the staff who took the order.
    addresses = [at for at, column in enumerate(cells) if _is_address_column(column)]
    take("address", sorted(addresses, key=lambda at: -len(set(cells[at]))))
    # Shopify heads its order numbers "Name", and has a longer "Id" that no customer sees.
    ids = [at for at, column in enumerate(cells) if _is_id_column(column, len(sample))]
    take("id", [at for at in by_heading("id") if at in ids or _has_codes(cells[at])])
    # Every order has its number, while only some have a tracking code.
    coded = [at for at in ids if at == 0 or keys[at].rpartition("_")[2] in _ID_WORDS]
    take("id", sorted(coded, key=lambda at: -len(cells[at])))
    take("name", [at for at in by_heading("name") if at not in ids])
    take("item", by_heading("item"))
    return found


def field_keys(header: Sequence[str], places: Mapping[str, int]) -> list[str]:
    """A different key for each column, or "" for one that is never stored."""
    keys = [""] * len(header)
    for kind, at in places.items():
        keys[at] = KINDS[kind]
    for at, heading in enumerate(header):
        if not keys[at] and (key := key_of(heading)) and not is_secret(key):
            keys[at] = f"{key}_{at + 1}" if key in keys else key
    return keys


def _named(header: Sequence[str], wanted: str) -> int:
    for at, heading in enumerate(header):
        if key_of(heading) == key_of(wanted):
            return at
    raise UserError(f"There is no column {wanted!r}: the table has {listing(header)}.")


def listing(header: Sequence[str]) -> str:
    return ", ".join(heading[:30] for heading in header[:30] if heading)


def _is_address_column(column: Sequence[str]) -> bool:
    return sum(bool(address_in(cell)) for cell in column) > MOSTLY * len(column)


def _is_id_column(column: Sequence[str], rows: int) -> bool:
    """Whether most cells look like ids, with one id for every ten rows at least.

    The rows of one order repeat its id, but an order has few rows.
    """
    alike = sum(bool(_ID.fullmatch(cell)) and not date_of(cell) for cell in column)
    return alike > MOSTLY * len(column) and 10 * len(set(column)) >= rows


def _has_codes(column: Sequence[str]) -> bool:
    """Under a heading that says so, an id may be short, or all capitals."""
    return bool(column) and all(cell.isdecimal() or cell.isupper() for cell in column[:50])
