"""Keeping the app's memory level through a shift. docs/performance.md gives the gain."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Make glibc use one heap for all threads.

    Each closed chat is indexed on new threads, and glibc would otherwise keep a heap for each of
    them.
    """
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
