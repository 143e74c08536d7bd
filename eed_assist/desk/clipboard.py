"""The system clipboard where there is one, and the terminal's otherwise.

These calls may start a helper program, so they belong on a background thread.
"""

import os
import subprocess
import sys
from collections import deque
from contextlib import suppress

import pyperclip

from eed_assist.text import folded


def _is_local() -> bool:
    return not (os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY"))


def has_desktop() -> bool:
    """Without one, opening a page would start a text browser in the app's own terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return _is_local() and (sys.platform != "linux" or bool(display))


class Clipboard:
    def __init__(self) -> None:
        # Over SSH the system clipboard is the server's, which the agent cannot paste from.
        self._local = _is_local()
        self._own: deque[str] = deque(maxlen=20)
        self._seen: str | None = None

    def read(self) -> str | None:
        """The clipboard's text, or None where it cannot be read."""
        if self._local:
            with suppress(Exception):  # under WSL, pyperclip raises the bare class
                return pyperclip.paste()
        return None

    def copy(self, text: str) -> bool:
        """Copy a text, and say whether it could be read back.

        If it could not, the caller should ask the terminal to copy it, by the escape sequence OSC
        52.
        """
        self._own.append(folded(text))
        if self._local:
            with suppress(Exception):
                pyperclip.copy(text)
                if folded(self.read() or "") == folded(text):
                    return True
        if os.environ.get("TMUX"):
            # By default tmux drops a program's OSC 52, but it sends its own for a buffer.
            with suppress(OSError, subprocess.SubprocessError):
                command = ["tmux", "load-buffer", "-w", "-"]
                subprocess.run(command, input=text.encode(), capture_output=True, timeout=2)
        return False

    def start_watching(self) -> bool:
        """What is on the clipboard now is not news. False where it cannot be read."""
        self._seen = self.read()
        return self._seen is not None

    def news(self) -> str | None:
        """Text that something else has copied since the last look."""
        text = self.read()
        if text is None or text == self._seen:
            return None
        self._seen = text
        return text if text.strip() and folded(text) not in self._own else None
