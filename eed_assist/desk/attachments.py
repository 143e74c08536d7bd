"""Saving a customer's file. Its name comes from a stranger, so little of that is kept."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import platformdirs

from eed_assist.connectors.tickets import Attachment
from eed_assist.text import LETTER, UNSPACED

# Only these are opened. A viewer shows them, whereas other kinds may hold a program or a script.
VIEWABLE = {".pdf", ".txt", ".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic", ".mp4", ".mov"}
_KEPT = re.compile(rf"(?:{LETTER}|[{UNSPACED}-])+")
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d", re.IGNORECASE)  # no file's name on Windows
_STEM_CHARS, _SUFFIX_CHARS = 50, 10  # at four bytes each, they stay within a name's 255 bytes


def safe_name(given: str) -> Path:
    """A name without a folder, a leading dot or dash, or a second suffix as in "a.pdf.exe"."""
    stem, dot, suffix = re.split(r"[/\\]", given)[-1].rpartition(".")
    stem, suffix = (stem, "".join(_KEPT.findall(suffix))) if dot else (suffix, "")
    stem = "_".join(_KEPT.findall(stem)).lstrip("-")[:_STEM_CHARS] or "attachment"
    stem += "_" * bool(_DEVICE.fullmatch(stem))
    return Path(stem + (suffix and f".{suffix[:_SUFFIX_CHARS].lower()}"))


def save(attachment: Attachment) -> Path:
    """Put it among the user's downloads, under a name that no file has yet."""
    folder, name = platformdirs.user_downloads_path(), safe_name(attachment.name)
    folder.mkdir(parents=True, exist_ok=True)
    numbers = count(2)
    path = folder / name
    while True:
        with suppress(FileExistsError), open(path, "xb", opener=_privately) as file:
            file.write(attachment.data)
            return path
        path = folder / f"{name.stem}-{next(numbers)}{name.suffix}"


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
