"""Commands that the app hands the terminal to, since they ask questions and show progress."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from eed_assist.errors import UserError
from eed_assist.settings import Home


class Subcommand(NamedTuple):
    arguments: tuple[str, ...]

    @property
    def command_line(self) -> list[str]:
        program = "from eed_assist.cli.main import run; run()"
        return [sys.executable, "-P", "-c", program, *self.arguments]

    def run(self) -> None:
        """Run it in a process of its own, so that the memory of PyTorch is freed afterwards."""
        with subprocess.Popen(self.command_line) as child:
            while child.returncode is None:
                with suppress(KeyboardInterrupt):  # Ctrl+C is for the child, which may tidy up
                    child.wait()

    def run_unattended(self, home: Home) -> "subprocess.CompletedProcess[str]":
        """With no terminal, so that it asks nothing. What it prints is returned."""
        # A file, unlike a pipe, lets the command go on after this process has ended.
        with TemporaryFile() as out, TemporaryFile() as errors:
            settings = os.environ | {"EED_ASSIST_HOME": str(home.path)}
            code = subprocess.call(
                self.command_line, stdin=subprocess.DEVNULL, stdout=out, stderr=errors, env=settings
            )
            out.seek(0)
            errors.seek(0)
            printed = (file.read().decode(errors="replace") for file in (out, errors))
            return subprocess.CompletedProcess(self.command_line, code, *printed)


def subcommand_for_path(typed: str) -> Subcommand:
    """Import an export, or install a pack. Terminals quote a file that is dropped on them."""
    bare = typed.strip().strip("'\"")
    for text in filter(None, (bare, bare.replace("\\ ", " "))):
        with suppress(OSError, RuntimeError, ValueError):
            path = Path(text).expanduser().absolute()
            if path.exists():
                return Subcommand(("install" if path.suffix == ".eedpack" else "import", str(path)))
    raise UserError("There is no such file or folder: check the path.")
