"""Checks of an install, each with its remedy. They repair nothing."""

import codecs
import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Literal, NamedTuple

from eed_assist import runtime
from eed_assist.chat import Turn
from eed_assist.connectors import linking
from eed_assist.desk.clipboard import Clipboard
from eed_assist.errors import UserError
from eed_assist.files import current_folder
from eed_assist.generation.bundle import current_bundle
from eed_assist.packs.following import due_pack, following
from eed_assist.packs.model_validation import try_out
from eed_assist.packs.publishing import publication
from eed_assist.packs.sending import team_folder
from eed_assist.packs.shared_folder import as_named
from eed_assist.retrieval.index import DAMAGE, Index
from eed_assist.retrieval.vectors.encoder import home_encoder, suited_name
from eed_assist.settings import Home
from eed_assist.store import deleting, history, index_queue, sharing
from eed_assist.store.connections import connections
from eed_assist.store.database import connect, get_meta, quick_check
from eed_assist.store.outbox import recorded
from eed_assist.text import plural

LOW_SPACE = 500_000_000
STALE_DAYS = 30
SMALLEST_WINDOW = 60, 20


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "note", "fault"]
    fact: str
    remedy: str = ""


def examine(home: Home) -> Iterator[Finding]:
    for subject, check in {
        "home": _home,
        "settings": _settings,
        "database": _database,
        "index": _index,
        "runtime": _runtime,
        "encoder": _encoder,
        "model": _model,
        "training": _training,
        "following": _following,
        "sharing": _sharing,
        "helpdesk": _helpdesks,
        "clipboard": _clipboard,
        "terminal": _terminal,
    }.items():
        try:
            yield from check(home)
        except UserError as error:  # its message holds the remedy
            yield Finding(subject, "fault", str(error))
        except (OSError, sqlite3.OperationalError) as error:
            yield Finding(subject, "fault", str(error), "Check the path, permissions and space.")
        except sqlite3.DatabaseError as error:
            yield _damaged_database(home, str(error))


def _home(home: Home) -> Iterator[Finding]:
    folder = next(folder for folder in (home.path, *home.path.parents) if folder.exists())
    free = shutil.disk_usage(folder).free
    fact = f"{home.path}, {free / 1e9:,.1f} GB free"
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        remedy = "Set EED_ASSIST_HOME to a folder that you may write to."
        yield Finding("home", "fault", f"{home.path} cannot be written", remedy)
    elif free < LOW_SPACE:
        yield Finding("home", "note", fact, "Free some space: a reindex needs room for a copy.")
    elif os.name == "posix" and folder == home.path and folder.stat().st_mode & 0o077:
        remedy = f"Other users may look into it: run `chmod 700 {home.path}`."
        yield Finding("home", "note", fact, remedy)
    else:
        yield Finding("home", "ok", fact)


def _settings(home: Home) -> Iterator[Finding]:
    days = home.load_settings().retention_days
    yield Finding("settings", "ok", f"chats are kept for {f'{days:,} days' if days else 'ever'}")


def _damaged_database(home: Home, cause: str) -> Finding:
    remedy = f"Restore {home.database} from a backup, or move it away and import again."
    return Finding("database", "fault", f"damaged ({' '.join(cause.split())[:100]})", remedy)


def _database(home: Home) -> Iterator[Finding]:
    begin = "Run `eed-assist import FILE`, or `eed-assist install FILE` with your lead's pack."
    if not home.database.exists():
        yield Finding("database", "note", "no chats yet", begin)
        return
    with closing(connect(home)) as db:
        verdict = quick_check(db)
        if verdict != "ok":
            yield _damaged_database(home, verdict)
            return
        chats, made = history.count(db), get_meta(db, "pack_made")
        unswept = deleting.unswept(db)
    if unswept:
        remedy = "Run the same `forget` or `install` command again."
        yield Finding("database", "fault", "an erasure was cut short", remedy)
    elif chats:
        yield Finding("database", "ok", plural(chats, "chat"))
    else:
        yield Finding("database", "note", "no chats yet", begin)
    if made:
        fact = f"made on {made[:10]}"
        if (datetime.now(UTC) - datetime.fromisoformat(made)).days > STALE_DAYS:
            yield Finding("pack", "note", fact, "Ask your team lead for a newer one.")
        else:
            yield Finding("pack", "ok", fact)


def _index(home: Home) -> Iterator[Finding]:
    if not home.database.exists():
        return
    with closing(connect(home)) as db:
        waiting = index_queue.has_changes(db) or index_queue.rebuilds_asked(db)
        chats = history.count(db)
    if not (folder := current_folder(home.indexes)):
        if chats:
            yield Finding("index", "note", "not built yet", "Run `eed-assist reindex`.")
        return
    rebuild = "Run `eed-assist reindex --full`."
    try:
        with closing(Index(folder)) as index:
            index.similar([Turn("customer", "hello")], 1)
            indexed, pairs = sum(1 for _ in index.chats()), index.pairs
    except DAMAGE:
        yield Finding("index", "fault", "damaged, or made by another version", rebuild)
        return
    if waiting:
        yield Finding("index", "note", "behind the database", "Run `eed-assist reindex`.")
    elif indexed != chats:
        yield Finding("index", "fault", f"holds {indexed:,} of {plural(chats, 'chat')}", rebuild)
    else:
        yield Finding("index", "ok", f"{plural(pairs, 'reply', 'replies')}, up to date")


def _installed(*names: str) -> dict[str, str]:
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in names}
    return {name: package.version for name, package in found.items() if package}


def _runtime(home: Home) -> Iterator[Finding]:
    kinds = "", "-directml", "-openvino", "-gpu"  # each installs the same module; the last is best
    packages = _installed(*(f"onnxruntime{kind}" for kind in kinds))
    best = next(reversed(packages), "onnxruntime")
    reinstall = f"pip install --force-reinstall --no-deps {best}"
    fact = " and ".join(f"{name} {version}" for name, version in packages.items())
    if len(packages) > 1:
        others = " ".join(name for name in packages if name != best)
        remedy = f"Run `pip uninstall {others}`, then `{reinstall}`."
        yield Finding("runtime", "fault", f"{fact} overwrite each other", remedy)
        return
    try:
        runtime.onnxruntime().get_available_providers()
    except (ImportError, AttributeError):  # uninstalling one of two leaves an empty package
        yield Finding("runtime", "fault", "ONNX Runtime does not load", f"Run `{reinstall}`.")
    else:
        yield Finding("runtime", "ok", fact)


def _encoder(home: Home) -> Iterator[Finding]:
    download = "`eed-assist models download`"
    if not (encoder := home_encoder(home)):
        remedy = f"Replies are found by shared words, not by meaning: run {download}."
        yield Finding("encoder", "note", "none", remedy)
        return
    try:
        encoder.try_out()
    except ValueError as error:
        yield Finding("encoder", "fault", f"{encoder.name}: {error}", f"Run {download}.")
        return
    if (encoder.name, suited_name(home)) == ("english", "multilingual"):
        remedy = f"Many chats are in other languages: run {download} for the multilingual one."
        yield Finding("encoder", "note", encoder.name, remedy)
    else:
        yield Finding("encoder", "ok", f"{encoder.name}, checksums match, and it runs")


def _model(home: Home) -> Iterator[Finding]:
    if not (bundle := current_bundle(home)):
        remedy = "Suggestions come from the history alone. `eed-assist train` makes a model."
        yield Finding("model", "note", "none in use", remedy)
        return
    bundle.verify()
    try:
        provider = try_out(bundle).provider
    except ValueError as error:
        remedy = "Mend the runtime if it is at fault; else run `eed-assist models rollback`."
        yield Finding("model", "fault", f"{bundle.name}: {error}", remedy)
        return
    yield Finding("model", "ok", f"{bundle.name}, checksums match, and it writes")
    if home.load_settings().device == "cpu":
        yield Finding("provider", "ok", f"{runtime.CPU}, by the setting `device`")
    elif provider == runtime.CPU and runtime.cuda_driver():
        remedy = 'The CPU is enough. To use the GPU, run `pip install ".[cuda]"` in the clone.'
        yield Finding("provider", "note", f"{provider}, as CUDA's libraries did not load", remedy)
    else:
        yield Finding("provider", "ok", provider)


def _training(home: Home) -> Iterator[Finding]:
    packages = _installed("torch", "onnx", "safetensors")
    if len(packages) == 3:
        yield Finding("training", "ok", f"torch {packages['torch']}, onnx {packages['onnx']}")
    else:
        remedy = 'Only a lead needs it: run `pip install ".[train]"` in the clone.'
        yield Finding("training", "ok", "not installed", remedy)


def _following(home: Home) -> Iterator[Finding]:
    if not (state := following(home)):
        return
    if file := due_pack(home):
        remedy = f"Run `eed-assist install --follow {state.path}`, which says why if it fails."
        yield Finding("following", "note", f"{file} is not installed yet", remedy)
    else:
        yield Finding("following", "ok", f"{state.path}, up to date")


def _sharing(home: Home) -> Iterator[Finding]:
    if not home.database.exists():
        return
    with closing(connect(home)) as db:
        folder, waiting = team_folder(db), len(list(sharing.entries(db, "waiting")))
    if folder:
        place = folder.find()
        fact = f"masked chats, saved replies and blocks go to {place or folder.places[0]}"
        if place and os.access(place, os.W_OK):
            yield Finding("sharing", "ok", fact)
        else:
            cause = "Ask for the right to write there." if place else "Connect the shared drive."
            yield Finding("sharing", "note", fact, f"{cause} Entries that wait here: {waiting:,}")
    if (where := publication(home)) and where.folder:
        with closing(connect(home)) as db:
            place = as_named(db, Path(where.folder)).find()
        if not place:
            fact = f"{where.folder} is out of reach"
            yield Finding("sharing", "note", fact, "Connect the shared drive.")
        elif closed := [p for p in (place, Path(where.pack).parent) if not os.access(p, os.W_OK)]:
            fact = f"{closed[0]} cannot be written"
            yield Finding("sharing", "note", fact, "Ask for the right to write there.")
        else:
            yield Finding("sharing", "ok", f"agents add to {where.folder}, and follow {where.pack}")


def _helpdesks(home: Home) -> Iterator[Finding]:
    for connection in connections(home):
        try:
            who = linking.identity(linking.check(home, connection))
        except UserError as error:
            yield Finding("helpdesk", "fault", f"{connection.name}: {error}")
        else:
            yield Finding("helpdesk", "ok", f"{connection.name}, as {who}")
    if unsure := [r for r in recorded(home) if r.state in ("failed", "stopped", "unknown")]:
        fact = f"replies that are not known to be sent: {len(unsure):,}"
        yield Finding("outbox", "note", fact, "Open the app, which shows each in its chat.")


def _clipboard(home: Home) -> Iterator[Finding]:
    if Clipboard().read() is not None:  # reading leaves what the user copied as it is
        yield Finding("clipboard", "ok", "the system clipboard answers")
    else:
        remedy = (
            "Replies are copied through the terminal, which must allow OSC 52. "
            "On a Linux desktop, install xclip or wl-clipboard."
        )
        yield Finding("clipboard", "note", "no system clipboard here", remedy)


def _terminal(home: Home) -> Iterator[Finding]:
    size, encoding = shutil.get_terminal_size(), codecs.lookup(sys.stdout.encoding).name
    fact = f"{size.columns} by {size.lines}, {encoding}"
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        yield Finding("terminal", "note", "none", "The app needs one; the other commands do not.")
    elif os.environ.get("TERM") == "dumb":
        yield Finding("terminal", "note", "TERM is dumb", "Open the app in a full terminal.")
    elif encoding != "utf-8":
        yield Finding("terminal", "note", fact, "Use a UTF-8 locale, such as LANG=C.UTF-8.")
    elif size.columns < SMALLEST_WINDOW[0] or size.lines < SMALLEST_WINDOW[1]:
        remedy = "Enlarge the window to at least {} by {}.".format(*SMALLEST_WINDOW)
        yield Finding("terminal", "note", fact, remedy)
    else:
        yield Finding("terminal", "ok", fact)
