"""The one way in for conversations, from files and helpdesks alike."""

from collections.abc import Iterable, Mapping, Sequence

from eed_assist.chat import Chat
from eed_assist.erasure.retention import apply_retention
from eed_assist.importers.run import StoredCounts, import_chats
from eed_assist.progress import Report, silent
from eed_assist.records.keeping import with_current_records
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home
from eed_assist.store.merging import MessageTest
from eed_assist.store.rules import Rule
from eed_assist.suggest.ranking.adjustment import adjust_to_team


def ingest(
    home: Home,
    chats: Iterable[Chat],
    saved: Sequence[Rule] = (),
    *,
    dry_run: bool = False,
    synced: Mapping[int, int] | None = None,
    keep_missing: MessageTest | None = None,
    more_follows: bool = False,
    report: Report = silent,
) -> StoredCounts:
    """Store chats and saved replies, erase what is past its time, and update the index.

    With `more_follows` it only stores, and `finish_ingest` does the rest after the last batch.
    """
    chats = chats if dry_run else with_current_records(home, chats)
    counts = import_chats(
        home, chats, saved, dry_run=dry_run, synced=synced, keep_missing=keep_missing
    )
    if not (dry_run or more_follows):
        counts.expired = finish_ingest(home, report)
    return counts


def finish_ingest(home: Home, report: Report = silent) -> int:
    """Erase what is past its time, update the index, and return how many chats were erased."""
    expired = apply_retention(home, report)
    refresh(home, report=report)
    adjust_to_team(home, report)
    return expired
