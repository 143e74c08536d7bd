"""A number as its cell in a workbook shows it: 0.15 may be "15%", and 45 may be "£45.00"."""

import re
from decimal import ROUND_HALF_UP, Decimal

# The formats that an .xlsx file names by number alone (ECMA-376, part 1, 18.8.30).
BUILT_IN = {"1": "0", "2": "0.00", "3": "#,##0", "4": "#,##0.00", "9": "0%", "10": "0.00%"}

_WORDING = r'(?:"[^"]*"|\[[^\]]*\]|[\\_*].|[ %$£€¥()+-]|kr|zł)*'
_DIGITS = r"General|(?P<whole>[#,]*[#0]0*)(?:\.(?P<fixed>0*)(?P<optional>#*))?"
_FORMAT = re.compile(rf"(?P<before>{_WORDING})(?:{_DIGITS})(?P<after>{_WORDING})")
# Quoted text, currencies as in "[$€-407]" and escaped letters are shown. Colours and gaps are not.
_PIECE = re.compile(r'"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\\(.)|\[[^\]]*\]|[_*].')


def formatted(number: float, code: str) -> str:
    """The number in a format such as "0.0%", or "" if the format is unknown."""
    codes = code.split(";")  # a second one is for negative numbers, and shows its own sign
    has_own = number < 0 and len(codes) > 1
    if not (found := _FORMAT.fullmatch(codes[has_own])):
        return ""
    before, whole, fixed, optional, after = found.groups("")
    value = abs(Decimal(str(number))) * (100 if "%" in _PIECE.sub("", before + after) else 1)
    digits = _digits(value, whole, len(fixed), len(optional)) if whole else f"{value.normalize():f}"
    before, after = (_PIECE.sub(r"\1\2\3", side) for side in (before, after))
    # A format may show a negative number only by its colour, which a text cannot.
    sign = "-" * (number < 0 and not {"-", "("} & set(before + after))
    return sign + (before + digits + after).strip()


def _digits(value: Decimal, whole: str, fixed: int, optional: int) -> str:
    """A number with `fixed` decimals, and up to `optional` more that are not trailing zeros."""
    most = fixed + optional
    value = value.scaleb(most).to_integral_value(ROUND_HALF_UP).scaleb(-most)
    decimals = max(fixed, len(f"{value.normalize():f}".partition(".")[2]))
    width = whole.count("0") + bool(decimals) + decimals
    return f"{value:0{width or 1}{',' * (',' in whole)}.{decimals}f}"
