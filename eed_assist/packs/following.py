"""Keeping a home on the newest pack at a shared path, and the lead told of what is new."""

import sqlite3
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

import msgspec

from eed_assist.desk.subcommands import Subcommand
from eed_assist.errors import UserError
from eed_assist.files import write_atomically
from eed_assist.settings import Home
from eed_assist.store.database import connect, get_meta

CHECK_SECONDS = 30.0
CLOSING_SECONDS = 3.0  # the longest that leaving the app waits for the shared drive


class Following(msgspec.Struct):
    path: str  # of a pack, or of a folder of them
    done: datetime | None = None  # when the last pack was made whose install ran to its end


class _Made(msgspec.Struct):
    made: datetime


def _file(home: Home) -> Path:
    return home.path / "following.json"


def following(home: Home) -> Following | None:
    try:
        return msgspec.json.decode(_file(home).read_bytes(), type=Following)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def follow(home: Home, path: Path, done: datetime) -> None:
    home.folder(home.path)
    write_atomically(_file(home), msgspec.json.encode(Following(str(path.absolute()), done)))


def stop_following(home: Home) -> None:
    _file(home).unlink(missing_ok=True)


def newest_pack(path: Path) -> tuple[datetime, Path]:
    """By when it was made, not copied. One that is still being copied cannot be read yet."""
    from eed_assist.packs.packfile import CONTENTS, DAMAGE, MIB  # slow, and the app starts here

    found = []
    for file in path.glob("*.eedpack") if path.is_dir() else [path]:
        with suppress(OSError, *DAMAGE), zipfile.ZipFile(file) as pack, pack.open(CONTENTS) as part:
            found.append((msgspec.json.decode(part.read(MIB), type=_Made).made.astimezone(), file))
    if not found:
        raise UserError(
            f"There is no complete pack at {path}: check the path and the shared drive."
        )
    return max(found)


def installed_time(home: Home) -> datetime | None:
    with closing(connect(home)) as db:
        made = get_meta(db, "pack_made")
    return datetime.fromisoformat(made) if made else None


def due_pack(home: Home) -> Path | None:
    """A pack that is newer than the last one followed, and not older than the one installed."""
    if not (state := following(home)):
        return None
    made, file = newest_pack(Path(state.path))
    is_new = state.done is None or made > state.done
    return file if is_new and made >= (installed_time(home) or made) else None


def catch_up(home: Home, tried: set[object]) -> bool | None:
    """Whether a new pack was installed; None if there was none that has not been `tried`.

    It installs in a process of its own, which holds up no typing and outlives the app.
    """
    try:
        if not ((state := following(home)) and (file := due_pack(home))):
            return None
        version = file, file.stat().st_mtime_ns, file.stat().st_size
    except (UserError, OSError):  # away from the office; `doctor` says so
        return None
    if version in tried:
        return None
    tried.add(version)
    return not Subcommand(("install", "--follow", state.path)).run_unattended(home).returncode


@contextmanager
def kept_current(home: Home, tell: Callable[[bool], object]) -> Iterator[None]:
    """Look for new packs while the block runs, and `tell` whether each could be installed."""
    over, tried = threading.Event(), set[object]()

    def watch() -> None:
        while not over.is_set():
            if (installed := catch_up(home, tried)) is not None and not over.is_set():
                tell(installed)
            over.wait(CHECK_SECONDS)

    threading.Thread(target=watch, name="packs", daemon=True).start()
    try:
        yield
    finally:
        over.set()


@contextmanager
def kept_shared(home: Home) -> Iterator[None]:
    """Add to the team's shared folder while the block runs, and once more at its end."""
    over = threading.Event()

    def work() -> None:
        last = False
        while not last:
            last = over.wait(CHECK_SECONDS)
            with suppress(UserError, OSError, sqlite3.Error):  # the next round tries again
                if shares(home):
                    from eed_assist.packs.sending import share  # slow, and the app starts here

                    share(home)

    (thread := threading.Thread(target=work, name="sharing", daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        thread.join(CLOSING_SECONDS)


def shares(home: Home) -> bool:
    """Whether the installed pack names a shared folder."""
    with closing(connect(home)) as db:
        return bool(get_meta(db, "pack_folder"))
