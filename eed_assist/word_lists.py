"""Reading the word lists that ship inside the package as TOML files."""

import tomllib
from importlib.resources import files
from typing import Any


def read_word_lists(package: str | None, name: str) -> dict[str, Any]:
    """The content of the file `name`.toml in a package, which is usually `__package__`."""
    return tomllib.loads(files(package or "").joinpath(f"{name}.toml").read_text("utf-8"))
