"""`refresh`, the lead's weekly routine. Each step says in one line what it did."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from eed_assist.articles import origins
from eed_assist.articles.adding import ArticleChanges, add_files
from eed_assist.connectors.site.adding import add_site
from eed_assist.connectors.sync import sync
from eed_assist.desk.subcommands import Subcommand
from eed_assist.encoders import can_train
from eed_assist.errors import UserError
from eed_assist.evaluation.team_report import write_report
from eed_assist.generation.bundle import TRUSTED_PAIRS, bundles
from eed_assist.ingest import finish_ingest
from eed_assist.packs.publishing import NOT_SET_UP, Publication, publication, publish
from eed_assist.packs.shared_folder import closed_to_agents
from eed_assist.packs.taking_in import take_in
from eed_assist.progress import Report, silent
from eed_assist.records.following import refresh_tables
from eed_assist.retrieval.articles.writer import refresh_articles
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store import history
from eed_assist.store.connections import connections
from eed_assist.store.database import connect
from eed_assist.store.records import record_sources

FEWEST_REPLIES = TRUSTED_PAIRS // 10  # below this, a model has no say; see `influence_or_guess`
NEW_SHARE = 0.2  # of the chats, which must be newer than the last model before another is trained
REPORT_DAYS = 7


class StepResult(NamedTuple):
    line: str
    problems: tuple[str, ...] = ()  # each with its remedy; the step failed in part or in whole
    remarks: tuple[str, ...] = ()


@dataclass
class Routine:
    home: Home
    where: Publication
    may_train: bool = True
    report: Report = silent

    def steps(self) -> dict[str, Callable[[], StepResult]]:
        return {
            "helpdesk": self._sync,
            "articles": self._read_articles,
            "records": self._read_records,
            "agents": self._take_in,
            "index": self._index,
            "model": self._train,
            "pack": self._pack,
            "report": self._write_report,
        }

    def _sync(self) -> StepResult:
        if not (links := connections(self.home)):
            return StepResult("none is connected")
        results = sync(self.home, links, report=self.report)
        new, updated = sum(r.stored.new for r in results), sum(r.stored.updated for r in results)
        problems = tuple(each for result in results for each in result.findings.refused)
        line = f"chats: {new:,} new, {updated:,} updated"
        return StepResult("failed" if problems and not new + updated else line, problems)

    def _read_articles(self) -> StepResult:
        roots, sites = origins.origins(self.home)
        # A single file that is gone was most likely an export, which has done its job.
        roots = [root for root in roots if root.is_folder or Path(root.path).exists()]
        if not roots and not sites:
            return StepResult("there is no folder, file or site to read again")
        changes = [
            add_files(
                self.home,
                [Path(root.path)],
                base_url=root.base_url,
                encoding=root.encoding,
                report=self.report,
            )
            for root in roots
        ]
        for site in sites:
            changes.append(ArticleChanges())
            try:
                add_site(self.home, site, changes[-1], report=self.report)
            except UserError as error:
                changes[-1].problems.append(str(error))
        added = origins.without_removed(self.home, [a for each in changes for a in each.added])
        updated, removed, missing = (
            sum(len(getattr(each, name)) for each in changes)
            for name in ("updated", "removed", "missing")
        )
        kept = (
            f"Articles kept, whose files are gone: {missing:,}. `articles add --prune` drops them."
        )
        return StepResult(
            f"{len(added):,} new, {updated:,} updated, {removed:,} removed",
            tuple(problem for each in changes for problem in each.problems),
            (kept,) * bool(missing),
        )

    def _read_records(self) -> StepResult:
        refresh_tables(self.home, self.report)
        with closing(connect(self.home)) as db:
            tables = [source for source in record_sources(db) if not source.is_live]
        line = f"{sum(table.count for table in tables):,} stored" if tables else "there is no table"
        return StepResult(line, tuple(table.error for table in tables if table.error))

    def _take_in(self) -> StepResult:
        if not self.where.folder:
            return StepResult("nothing comes back; `pack --share FOLDER` sets that up")
        taken = take_in(self.home, folder := Path(self.where.folder), self.report)
        counts = {
            "desks heard from": taken.desks,
            "chats": taken.chats,
            "new proposals to review": taken.proposals,
        } | ({"chats that an agent erased": taken.erased} if taken.erased else {})
        unreadable = (
            f"Files in the shared folder that did not open, and changed nothing: "
            f"{taken.unreadable:,}. The agents' apps will write them again."
        )
        line = ", ".join(f"{name}: {count:,}" for name, count in counts.items())
        not_cleared = (
            f"All that was taken in, but its files cannot be deleted ({taken.not_cleared}): "
            f"check that you may write to {folder}."
        )
        remarks = [unreadable] * bool(taken.unreadable)
        remarks += [] if taken.desks or taken.unreadable else closed_to_agents(folder)
        return StepResult(line, (not_cleared,) * bool(taken.not_cleared), tuple(remarks))

    def _index(self) -> StepResult:
        expired = finish_ingest(self.home, self.report)
        refresh_articles(self.home, report=self.report)
        return StepResult("up to date" + f"; chats erased by age: {expired:,}" * bool(expired))

    def _train(self) -> StepResult:
        wanted, reason = training_advice(self.home) if self.may_train else (False, "you said so")
        if not wanted:
            return StepResult(f"not trained, since {reason}")
        self.report("Training", 0, None)
        done = Subcommand(("train",)).run_unattended(self.home)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2] or "It was stopped."
            return StepResult(
                "the last one stays", (f"{cause} Run `eed-assist train` to see more.",)
            )
        return StepResult(f"trained, since {reason}", remarks=(done.stdout.strip(),))

    def _pack(self) -> StepResult:
        packed = publish(self.home, self.where, self.report)
        return StepResult(f"{self.where.pack}: {packed.summary}", remarks=tuple(packed.remarks))

    def _write_report(self) -> StepResult:
        today = date.today()
        write_report(self.home, self.home.report, today - timedelta(REPORT_DAYS - 1), today)
        return StepResult(str(self.home.report))


def refresh_team(
    home: Home, *, may_train: bool = True, report: Report = silent
) -> Iterator[tuple[str, StepResult]]:
    """Run each step, and give its name and result.

    A source that fails keeps what it had, so the rest goes on. If the index fails, nothing does.
    """
    if not (where := publication(home)):
        raise UserError(NOT_SET_UP)
    try:
        lock = FileLock(home.path / "refresh.lock").acquire(blocking=False)
    except Timeout:
        raise UserError("Another refresh is running in this home: wait for it to end.") from None
    with lock:
        for name, step in Routine(home, where, may_train, report).steps().items():
            try:
                result = step()
            except UserError as error:
                result = StepResult("failed", (str(error),))
            except (OSError, sqlite3.OperationalError) as error:
                result = StepResult("failed", (f"{error}: check the path, permissions and space.",))
            yield name, result
            if name == "index" and result.problems:
                return


def training_advice(home: Home) -> tuple[bool, str]:
    """Whether training is likely to help now, and why."""
    if not can_train():
        return False, "PyTorch is not installed"
    with closing(open_index(home)) as index:
        replies = index.pairs
    if replies < FEWEST_REPLIES:
        return False, f"a model needs {FEWEST_REPLIES:,} replies, and you have {replies:,}"
    # One that was not put to use counts too, or the same attempt would be made every week.
    if not (last := max((bundle.manifest.created for bundle in bundles(home)), default="")):
        return True, f"there was no model yet for these {replies:,} replies"
    with closing(connect(home)) as db:
        query = "SELECT count(*) FROM published_chats WHERE origin != 'pack' AND stored > ?"
        share = db.execute(query, [last]).fetchone()[0] / max(history.count(db), 1)
    if share < NEW_SHARE:
        return False, f"only {share:.0%} of the chats are newer than the last model"
    return True, f"{min(share, 1):.0%} of the chats were newer than the last model"
