"""The lead's report: how the team used the suggestions in a period, and what to improve."""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Record, Turn
from eed_assist.desk.stats import ReplyCounts, Stats, count
from eed_assist.evaluation.edits import EditedReply, often_edited
from eed_assist.evaluation.gaps import home_gaps
from eed_assist.evaluation.page import write_page
from eed_assist.evaluation.results import Gap
from eed_assist.evaluation.time_saved import TimeSaved, duration
from eed_assist.privacy.fields.in_view import with_records_as_slots
from eed_assist.privacy.masker import Masker
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.index import Index
from eed_assist.retrieval.record_join import joiner
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.history import decode_turns
from eed_assist.store.rules import all_rules
from eed_assist.store.usage import SentReply, sent_replies
from eed_assist.suggest.rules.rulebook import Rulebook
from eed_assist.text import plural

BARS = 14  # in the plot over time; a longer period has several days to a bar
SOURCES = {
    "history": "Past replies",
    "saved": "Saved replies",
    "article": "Articles",
    "record": "Records",
    "model": "The model",
    "keyboard": "No suggestion",
}


@dataclass(frozen=True)
class TeamReport:
    """Any text in it is masked."""

    since: date
    until: date
    stats: Stats
    timeline: dict[str, ReplyCounts]
    saving: TimeSaved
    before: ReplyCounts  # in as many days before the period
    saving_before: TimeSaved
    edited: list[EditedReply]
    gaps: list[Gap]
    latest: date | None  # the day of the last reply, in any period

    @property
    def days(self) -> int:
        return (self.until - self.since).days + 1

    @property
    def by_source(self) -> dict[str, ReplyCounts]:
        return {SOURCES[source]: counts for source, counts in self.stats.by_source.items()}

    @property
    def headline(self) -> str:
        total = self.stats.total
        if not total.replies:
            return f"No reply went through the app from {self.since} to {self.until}."
        used, minutes = total.accepted + total.edited, self.saving.minutes()
        replies = plural(total.replies, "reply", "replies")
        saved = f", and saved about {duration(minutes)}" if minutes >= 1 else ""
        return f"Agents used a suggestion for {used:,} of {replies}{saved}."


def write_report(home: Home, path: Path, since: date, until: date) -> None:
    """Write the page for the days from `since` to `until`, both included."""
    write_page(path, "team.html", report=team_report(home, since, until))


def team_report(home: Home, since: date, until: date, report: Report = silent) -> TeamReport:
    days = (until - since).days + 1
    with closing(connect(home)) as db, closing(open_index(home, report)) as index:
        dated = [(day, one) for one in sent_replies(db) if (day := _day(one.turn))]
        within = [(day, one) for day, one in dated if since <= day <= until]
        replies = [one for _, one in within]
        edited = often_edited(_masked(replies, db, index, report), index.stock)
    turns = [one.turn for one in replies]
    earlier = [one.turn for day, one in dated if 0 < (since - day).days <= days]
    return TeamReport(
        since,
        until,
        count(turns),
        _timeline(within, since, days),
        TimeSaved(turns),
        count(earlier).total,
        TimeSaved(earlier),
        edited,
        home_gaps(home, report, since, until),
        max((day for day, _ in dated), default=None),
    )


def _day(turn: Turn) -> date | None:
    """The day on the agent's own clock, as `stats` counts it."""
    try:
        return date.fromisoformat((turn.time or "")[:10])
    except ValueError:
        return None


def _timeline(
    replies: Sequence[tuple[date, SentReply]], since: date, days: int
) -> dict[str, ReplyCounts]:
    """Counts for each day, or in a longer period for each run of whole weeks."""
    step = 1 if days <= BARS else 7 * math.ceil(days / 7 / BARS)
    label = "%a %d %b" if step == 1 else "from %Y-%m-%d"
    bars = {f"{since + timedelta(n):{label}}": ReplyCounts() for n in range(0, days, step)}
    counts = list(bars.values())
    for day, reply in replies:
        counts[(day - since).days // step].add(reply.turn)
    return bars


def _masked(
    replies: Sequence[SentReply], db: Database, index: Index, report: Report
) -> Iterator[SentReply]:
    """Each reply whose suggestion is known, with both masked as the history is."""
    usage = index.metadata.fields
    kept = (*index.metadata.keep, *Rulebook(all_rules(db)).approved_texts)
    masker, join = Masker(index.lexicon, index.metadata.hide, kept), joiner(db, usage)

    def mask(context: Sequence[Turn], reply: Turn) -> str:
        chat = join(Record(0, "live", Chat("", (*context, reply)))).chat
        return masker.mask(with_records_as_slots(chat.turns, usage)[0])[-1].text

    for key, turn, suggested in counted(replies, "Comparing edits", len(replies), report):
        if suggested or turn.outcome == "accepted":
            context = _context(db, key, turn)
            sent = mask(context, turn)
            offered = mask(context, replace(turn, text=suggested)) if suggested else sent
            yield SentReply(key, replace(turn, text=sent), offered)


def _context(db: Database, key: int, reply: Turn) -> Sequence[Turn]:
    """The turns before a reply, also in a chat that is still open."""
    for (stored,) in db.execute(
        "SELECT turns FROM published_chats WHERE key = ?", [key]
    ).fetchall():
        if reply in (turns := decode_turns(stored)):
            return turns[: turns.index(reply)]
    return ()
