"""Statistics as text and bars, for the app and the command alike. It needs only Rich."""

from collections.abc import Mapping
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from eed_assist.desk.stats import ReplyCounts, Stats
from eed_assist.text import plural, printable

_DAYS = 14
_BLOCKS = "▆▄▂"  # they tell the three outcomes apart without colour
_OUTCOMES = "accepted", "edited", "typed"


@dataclass(frozen=True)
class Colours:
    accepted: str = "green"
    edited: str = "blue"
    typed: str = "dim"


@dataclass(frozen=True)
class StatsView:
    stats: Stats
    colours: Colours = Colours()

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        stats, total = self.stats, self.stats.total
        if not total.replies:
            yield Text("No replies yet: they are counted as you send them from the app.")
            return
        width = min(options.max_width, 100)
        yield Text.assemble(
            (plural(total.replies, "reply", "replies"), "bold"),
            " · ",
            (f"{total.keys_saved:,} keys saved", "bold"),
            f" ({total.share_saved:.0%} of the characters)",
        )
        yield self._bar(total, width)
        yield Text("   ").join(
            Text.assemble(
                (block, getattr(self.colours, name)),
                f" {name} {getattr(total, name) / total.replies:.0%}",
            )
            for block, name in zip(_BLOCKS, _OUTCOMES, strict=True)
        )
        days = dict(list(stats.by_day.items())[-_DAYS:])
        yield self._table("Day" if days == stats.by_day else f"Last {_DAYS} days", days, width)
        yield self._table("Source", stats.by_source, width)
        if len(stats.by_agent) > 1:
            yield self._table("Agent", stats.by_agent, width)

    def _table(self, title: str, tallies: Mapping[str, ReplyCounts], width: int) -> Table:
        columns = ("replies", *_OUTCOMES) if width >= 70 else ("replies",)
        cells = max(width - 13 - sum(len(name) + 2 for name in columns) - 13, 4)
        table = Table(box=None, padding=(0, 0, 0, 1), pad_edge=False, header_style="bold")
        table.add_column(f"\n{title}", width=12, no_wrap=True)
        table.add_column(width=cells)
        for name in columns:
            table.add_column(name, justify="right", width=len(name) + 1)
        table.add_column("keys saved", justify="right", width=11)
        most = max((tally.replies for tally in tallies.values()), default=1)
        for name, tally in tallies.items():
            table.add_row(
                Text(printable(name)),
                self._bar(tally, max(1, round(cells * tally.replies / most))),
                *(f"{getattr(tally, column):,}" for column in columns),
                f"{tally.share_saved:.0%}",
            )
        return table

    def _bar(self, tally: ReplyCounts, cells: int) -> Text:
        bar, replies = Text(), 0
        for block, name in zip(_BLOCKS, _OUTCOMES, strict=True):
            replies += getattr(tally, name)
            end = round(cells * replies / tally.replies)
            bar.append(block * (end - len(bar)), getattr(self.colours, name))
        return bar
