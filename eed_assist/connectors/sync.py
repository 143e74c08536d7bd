"""One `sync`: every connection is pulled, and then the indexes are brought up to date."""

import time
from collections.abc import Sequence
from contextlib import closing

from filelock import FileLock, Timeout

from eed_assist.connectors.history import HistoryPull, SyncReport
from eed_assist.connectors.library import pull_articles, pull_canned_replies
from eed_assist.connectors.linking import understood
from eed_assist.connectors.protocol import Forbidden, HelpdeskError, NotFound
from eed_assist.connectors.registry import open_connector
from eed_assist.errors import UserError
from eed_assist.ingest import finish_ingest
from eed_assist.progress import Report, silent
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.settings import Home
from eed_assist.store.connections import Connection
from eed_assist.store.database import connect


def sync(
    home: Home,
    links: Sequence[Connection],
    *,
    full: bool = False,
    remove_absent: bool = False,
    report: Report = silent,
) -> list[SyncReport]:
    """A report for each connection. One that fails holds up no other: see `findings.refused`."""
    try:
        lock = FileLock(home.folder(home.path) / "sync.lock").acquire(blocking=False)
    except Timeout:
        raise UserError("Another sync is running in this home: wait for it to end.") from None
    with lock:
        results = [SyncReport() for _ in links]
        for connection, result in zip(links, results, strict=True):
            result.findings.formats[connection.name] = 1
            try:
                pull(
                    home, connection, result, full=full, remove_absent=remove_absent, report=report
                )
            except HelpdeskError as error:
                result.findings.refused.append(f"{connection.name}: {error}")
        results[-1].stored.expired = finish_ingest(home, report)
        refresh_articles(home, report=report)
    return results


def pull(
    home: Home,
    connection: Connection,
    result: SyncReport,
    *,
    full: bool = False,
    remove_absent: bool = False,
    report: Report = silent,
) -> None:
    def pause(seconds: float, reason: str) -> None:
        report(f"Waiting {seconds:.0f} s: {reason}", 0, None)
        time.sleep(seconds)

    with (
        closing(connect(home)) as db,
        closing(open_connector(home, connection)) as connector,
        understood(connection),
    ):
        connector.pause = pause
        report(f"Reading {connection.name}", 0, None)
        connector.identify()
        HistoryPull(home, db, connector, result, report).run(full=full, remove_absent=remove_absent)
        for what, step in (("Canned replies", pull_canned_replies), ("Articles", pull_articles)):
            report(f"Reading {what.lower()}", 0, None)
            try:
                result.lines += filter(None, step(db, connector, remove_absent))
            except (Forbidden, NotFound):
                result.lines.append(f"{what}: not read, as this plan or user has no access to them")
