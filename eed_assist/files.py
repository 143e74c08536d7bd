"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` once the block has ended well."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def sqlite_uri(path: PurePath) -> str:
    """An absolute path as SQLite wants it: a network share's server in the path, not as a host."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def current_folder(parent: Path) -> Path | None:
    """The version that `parent`'s pointer names. Indexes and models are both kept this way."""
    try:
        name = (parent / "CURRENT").read_text(encoding="ascii", errors="replace").strip()
    except FileNotFoundError:
        return None
    return parent / Path(name).name if name else None


@contextmanager
def new_version(parent: Path) -> Iterator[Path]:
    """An empty folder that becomes the current version once the block has ended well."""
    folder = parent / f"v-{secrets.token_hex(6)}"
    try:
        folder.mkdir(mode=0o700)
        yield folder
        make_current(folder)
    finally:
        remove_old_versions(parent)


def remove_old_versions(parent: Path) -> None:
    for folder in set(parent.glob("v-*")) - {current_folder(parent)}:
        # Windows keeps a folder that an open app still maps, and the next call removes it.
        shutil.rmtree(folder, ignore_errors=True)


def make_current(folder: Path) -> None:
    write_atomically(folder.parent / "CURRENT", folder.name.encode("ascii"))
