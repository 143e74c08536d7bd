"""A number as its cell in a workbook shows it: 0.15 may be "15%", and 45 may be "£45.00"."""

import re
from decimal import ROUND_HALF_UP, Decimal

# The formats that an .xlsx file names by number alone (ECMA-376, part 1, 18.8.30).
BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"}

_WORDING = r'(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[ %$£€¥])*'
_FORMAT = re.compile(rf"({_WORDING})([#,]*0+)(?:\.(0+))?({_WORDING})(?:;.*)?")
# Quoted text, currencies as in "[$€-407]" and escaped letters are shown. Colours and gaps are not.
_PIECE = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].')


def formatted(number: float, code: str) -> str:
    """The number in a format such as "0.0%", or "" for a negative one or an unknown format."""
    if number < 0 or not (found := _FORMAT.fullmatch(code)):
        return ""
    before, whole, decimals, after = found.groups("")
    value = Decimal(str(number)) * (100 if "%" in _PIECE.sub("", before + after) else 1)
    value = value.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
    width = whole.count("0") + bool(decimals) + len(decimals)
    digits = f"{value:0{width}{',' * (',' in whole)}.{len(decimals)}f}"
    return (_PIECE.sub(r"\1\2\3", before) + digits + _PIECE.sub(r"\1\2\3", after)).strip()
