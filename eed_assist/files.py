"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import IO
from urllib.parse import quote

_ACCESS_LIST = "system.posix_acl_access"


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[IO[bytes]]:
    """A file, private by default, that takes the place of `path` once the block has ended well."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            with suppress(OSError):  # some network drives have no modes
                Path(name).chmod(mode)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def copy_permissions(path: Path, file: IO[bytes]) -> bool:
    """Give an open file the group, mode and access list of `path`. False if any was refused."""
    if os.name != "posix" or not path.exists():  # on Windows, a new file has its folder's
        return True
    handle, wanted = file.fileno(), _permissions(path)
    group, mode, access_list = wanted
    with suppress(OSError):
        if sys.platform == "linux" and _access_list(handle):  # it came from the folder
            os.removexattr(handle, _ACCESS_LIST)
    with suppress(OSError):
        # If the group cannot be kept, its rights must not pass to another one.
        os.fchmod(handle, mode & 0o707)
        os.fchown(handle, -1, group)
        os.fchmod(handle, mode)
        if sys.platform == "linux" and access_list:
            os.setxattr(handle, _ACCESS_LIST, access_list)
    return _permissions(handle) == wanted


def _permissions(file: Path | int) -> tuple[int, int, bytes]:
    status = os.fstat(file) if isinstance(file, int) else file.stat()
    return status.st_gid, status.st_mode & 0o777, _access_list(file)


def _access_list(file: Path | int) -> bytes:
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(file, _ACCESS_LIST)
    return b""


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def sqlite_uri(path: PurePath) -> str:
    """An absolute path as SQLite wants it: a network share's server in the path, not as a host."""
    rooted = "/" + path.as_posix().removeprefix("/")  # "C:/team" needs a slash before it
    return f"file://{quote(os.fsencode(rooted), safe='/:')}"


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
