"""Choosing among a home's trained models."""

import secrets
import shutil
from contextlib import suppress

import msgspec

from eed_assist.errors import UserError
from eed_assist.files import current_folder, make_current, write_atomically
from eed_assist.generation.bundle import Bundle, bundles
from eed_assist.settings import Home

_REPLACED = "REPLACED"  # JSON: each model's name, with the one that it took over from; "" is none


def current_name(home: Home) -> str:
    folder = current_folder(home.models)
    return folder.name if folder else ""


def names(home: Home) -> list[str]:
    """Those of damaged models too."""
    return sorted(path.name for path in home.models.glob("[!.]*") if path.is_dir())


def resolve(home: Home, typed: str) -> str:
    """The one model's name that is, or else holds, what was typed."""
    known = names(home)
    found = [typed] if typed in known else [name for name in known if typed and typed in name]
    if len(found) != 1:
        cause = "Several models match" if found else "There is no model"
        raise UserError(f"{cause} {typed!r}: give a name that `eed-assist models` lists.")
    return found[0]


def use(home: Home, typed: str) -> Bundle:
    bundle = Bundle.open(home.models / resolve(home, typed))
    switch(home, bundle)
    return bundle


def switch(home: Home, bundle: Bundle | None) -> None:
    """Make a model current, or none, and remember which it took over from."""
    if bundle:
        bundle.verify()
    old, new = current_name(home), bundle.name if bundle else ""
    if old != new:
        replaced = msgspec.json.encode(_replaced(home) | {new: old})
        write_atomically(home.folder(home.models) / _REPLACED, replaced)
        _point_at(home, bundle)


def roll_back(home: Home) -> Bundle | None:
    """Go back to what was in use before. Where that is not known, to the next older model."""
    current, readable = current_name(home), {bundle.name: bundle for bundle in bundles(home)}
    before = _replaced(home).get(current)
    if before is None or (before and before not in readable):
        order = [*readable, current]
        before = ["", *order][order.index(current)] if current else ""
    if before == current:
        raise UserError("There is no model to go back to: `eed-assist train` makes one.")
    if bundle := readable.get(before):
        bundle.verify()
    _point_at(home, bundle)
    return bundle


def remove(home: Home, typed: str) -> str:
    name = resolve(home, typed)
    if name == current_name(home):
        raise UserError(
            f"Model {name} is in use: first run `eed-assist models rollback` or `models off`."
        )
    discard(home, name)
    return name


def discard(home: Home, name: str) -> None:
    """Delete a model. It is renamed first, so that no half of one is ever listed."""
    if name == current_name(home):
        _point_at(home, None)
    with suppress(FileNotFoundError):
        (home.models / name).rename(home.models / f".removed-{secrets.token_hex(6)}")
    for folder in home.models.glob(".removed-*"):
        shutil.rmtree(folder, ignore_errors=True)


def _point_at(home: Home, bundle: Bundle | None) -> None:
    if bundle:
        make_current(bundle.folder)
    else:
        (home.models / "CURRENT").unlink(missing_ok=True)


def _replaced(home: Home) -> dict[str, str]:
    try:
        return msgspec.json.decode((home.models / _REPLACED).read_bytes(), type=dict[str, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
