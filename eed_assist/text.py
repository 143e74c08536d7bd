"""Plain-text helpers shared by every layer. Commands import them, so NumPy is not loaded here."""

import re
import unicodedata

# A reply is usable when at most 30% of its characters need an edit.
USABLE = 0.7
# Scripts written without spaces: kana, Han, Thai, Lao, Myanmar and Khmer.
UNSPACED = (
    "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
)
# One character of a word in any other script. Python's \w alone would split words at vowel signs.
LETTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff])"

_UNPRINTABLE = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # whole escape sequences
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_EMAIL_ADDRESS = re.compile(r"(?<![^\s<,;:\"(])[^\s<>,;:\"()@]+@[^\s<>,;:\"()]+")


def printable(text: str) -> str:
    """The text without escape sequences, control characters and direction overrides."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def plural(count: int, one: str, many: str = "") -> str:
    """Such as "1 reply" or "1,200 replies"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def folded(text: str) -> str:
    """The text with letter case and spacing evened out."""
    return " ".join(text.casefold().split())


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def email_addresses(text: str) -> tuple[str, ...]:
    """The e-mail addresses in a text such as "Ann Lee <ann@example.org>", in lower case."""
    return tuple(_EMAIL_ADDRESS.findall(printable(text).lower())) if "@" in text else ()
