"""Erasing chats and records once they are older than the `retention_days` setting."""

from contextlib import closing

from eed_assist.erasure.erase import erase, sweep
from eed_assist.erasure.selection import select
from eed_assist.progress import Report, silent
from eed_assist.settings import Home
from eed_assist.store.database import connect


def apply_retention(home: Home, report: Report = silent) -> int:
    """Erase the chats that are past their time, and return how many.

    With retention off it erases nothing, but still finishes an erasure that was cut short.
    """
    if cutoff := home.load_settings().retention_cutoff():
        with closing(connect(home)) as db:
            selection = select(home, db, before=cutoff)
        if selection:
            selection.request = None  # the setting itself sees to later imports
            erase(home, selection, report)
            return len(selection.chats)
    sweep(home, report)
    return 0
