"""Showing and changing a home's settings."""

from pathlib import Path
from typing import get_args, get_type_hints

import msgspec

from eed_assist.errors import UserError
from eed_assist.settings import Home, Settings, shared_encoders
from eed_assist.text import printable

_INTERNAL = ("welcomed", "keys")
NAMES = tuple(name for name in Settings.__struct_fields__ if name not in _INTERNAL)


def locations(home: Home) -> dict[str, Path]:
    return {
        "home": home.path,
        "settings": home.settings_file,
        "database": home.database,
        "index": home.indexes,
        "models": home.models,
        "encoders": shared_encoders(),
        "checkpoints": home.checkpoints,
    }


def values(home: Home) -> dict[str, object]:
    settings = home.load_settings()
    keys = {f"keys.{action}": keys for action, keys in settings.keys.items()}
    return {name: getattr(settings, name) for name in NAMES} | keys


def change(home: Home, name: str, typed: str | None) -> object:
    """Set a value, or with None put back its default, and return it."""
    if name not in NAMES:
        raise UserError(
            f"There is no setting {name!r}: choose from {', '.join(NAMES)}. "
            f"Keys are changed in {home.settings_file}."
        )
    value = getattr(Settings(), name)
    if typed is not None:
        kind = get_type_hints(Settings)[name]
        try:
            value = msgspec.convert(printable(typed).strip(), kind, strict=False)
        except msgspec.ValidationError:
            value = -1
        if isinstance(value, int) and not 0 <= value < 2**31:
            listed = ("true", "false") if kind is bool else get_args(kind)
            choices = " or ".join(listed) or "a whole number, 0 or more"
            raise UserError(f"{name} cannot be {typed!r}: give {choices}.")
    home.save_settings(msgspec.structs.replace(home.load_settings(), **{name: value}))
    return value
