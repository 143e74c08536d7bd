"""Storing a table, and reading it again when its file changes. A failed reading changes nothing."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout
from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.errors import UserError
from eed_assist.importers.files.documents import check_encoding, opened
from eed_assist.privacy.fields.states import StateCounts
from eed_assist.progress import Report, counted, silent
from eed_assist.records.reading import RecordTable
from eed_assist.settings import Home
from eed_assist.store import erasures, records
from eed_assist.store.database import connect, writing
from eed_assist.store.index_queue import ask_for_rebuild
from eed_assist.store.records import RecordRow, RecordSource

STAGED_AT_ONCE = 5000  # So many records are written in one transaction.
# A file that has less than this share of its earlier records was probably cut off.
LEAST_SHARE = 0.25


@dataclass
class TableSummary:
    source: RecordSource
    table: RecordTable
    erased: int  # records that `forget` or retention keeps out


def add_table(
    home: Home, path: Path, chosen: Mapping[str, str] = {}, report: Report = silent
) -> TableSummary:
    """Store a table, or correct how it is read. The history is then joined with it."""
    check_encoding(chosen.get("encoding"))
    if not path.is_file():
        raise UserError(f"{path} is no file: give the path of a CSV or Excel export.")
    with _locked(home) as db:
        known = {source.name: source for source in records.record_sources(db)}
        old = known.get(name := str(path.absolute()), RecordSource(name))
        summary = _read(home, db, replace(old, chosen={**old.chosen, **chosen}), report)
        if summary.source.columns != old.columns or summary.source.headings != old.headings:
            with writing(db):
                ask_for_rebuild(db)
    return summary


def remove_source(home: Home, name: str) -> None:
    with _locked(home) as db:
        records.remove_source(db, name)
        records.delete_unshown(db)
        with writing(db):
            ask_for_rebuild(db)


def refresh_tables(home: Home, report: Report = silent) -> None:
    """Read the files that have changed, unless another process is doing so."""
    with suppress(Timeout), _locked(home, wait=False) as db:
        for source in records.record_sources(db):
            if source.has_changed():
                stamp = source.stamp_now()
                try:
                    _read(home, db, source, report, again=True)
                except (UserError, OSError) as error:
                    records.save_source(db, replace(source, stamp=stamp, error=str(error)))


@contextmanager
def _locked(home: Home, wait: bool = True) -> Iterator[Database]:
    with closing(connect(home)) as db, FileLock(home.path / "records.lock", -1 if wait else 0):
        yield db


def _read(
    home: Home, db: Database, old: RecordSource, report: Report, again: bool = False
) -> TableSummary:
    """Read a table and store it. When it is read `again`, it must still have its key columns."""
    stamp, version, erased_before = old.stamp_now(), secrets.randbits(31), erasures.count(db)
    exported = stamp[1] / 1e9
    chosen = old.chosen | old.headings if again else old.chosen
    try:
        with opened(Path(old.name), chosen.get("encoding")) as file:
            documents = file.documents()
            if not (document := next(documents, None)):
                raise UserError(f"{old.name} holds no table: export it as CSV or Excel.")
            table, counts = RecordTable(document, chosen), StateCounts()
            rows, is_kept = table.records(), _admission(home, db)
            undated, read, kept = f"{datetime.fromtimestamp(exported, UTC):%Y-%m-%d}", 0, 0
            rows = counted(rows, "Reading records", None, report)
            while chunk := list(islice(rows, STAGED_AT_ONCE)):
                dated = (row if row.day else row._replace(day=undated) for row in chunk)
                staged = list(filter(is_kept, dated))
                for row in staged:
                    counts.add({k: v for k, v in zip(table.columns, row.cells, strict=True) if v})
                records.stage_rows(db, version, staged)
                read, kept = read + len(chunk), kept + len(staged)
        _check_mostly_good(old.name, table, read)
        if again and read < LEAST_SHARE * old.count:
            raise UserError(
                f"{old.name} now has {read:,} records in place of {old.count:,}, so it may be "
                "cut off: export it again, or add it again if that is right."
            )
        headings = {kind: table.header[at] for kind, at in table.places.items()}
        source = RecordSource(
            old.name, False, old.chosen, headings, table.columns, counts.shares(), version, kept
        )
        source = replace(source, exported=exported, stamp=stamp)
        with writing(db):
            if old.stamp_now() != stamp:
                raise UserError(f"{old.name} changed while it was read: try again.")
            if erasures.count(db) != erased_before:
                raise UserError(f"Something was erased while {old.name} was read: add it again.")
            records.save_source(db, source)
    finally:
        records.delete_unshown(db)
    return TableSummary(source, table, read - kept)


def _check_mostly_good(name: str, table: RecordTable, good: int) -> None:
    if (bad := table.context.left_out.total()) > good or not good:
        first = "".join(f" The first: {problem}." for problem in table.context.skipped[:1])
        raise UserError(f"{bad:,} rows of {name} cannot be read, so export it again.{first}")


def _admission(home: Home, db: Database) -> Callable[[RecordRow], bool]:
    """Tells whether a record may be stored, given what was erased and the retention period."""
    remembered, cutoff = erasures.ErasureFilter(db), home.load_settings().retention_cutoff()
    oldest = f"{cutoff:%Y-%m-%d}" if cutoff else ""
    return lambda row: row.day >= oldest and not remembered.erases_record(row.cells, row.day)
