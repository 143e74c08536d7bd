"""An estimate of the time that suggestions saved: the typing avoided, less the reading added."""

from collections.abc import Iterable

from eed_assist.chat import Turn
from eed_assist.desk.stats import count
from eed_assist.text import plural


class TimeSaved:
    # Assumed speeds in characters a minute: 30, 40 and 60 words a minute, and 200 for reading.
    SLOW_TYPING, TYPING, FAST_TYPING, READING = 150, 200, 300, 1000

    def __init__(self, replies: Iterable[Turn]) -> None:
        counted = [turn for turn in replies if turn.keys is not None]
        self.replies, self.keys = len(counted), count(counted).total.keys_saved
        self.read = sum(len(turn.text) for turn in counted if turn.outcome != "typed")

    def minutes(self, typing_speed: int = TYPING) -> float:
        """It is negative if the reading cost more than the typing would have."""
        return self.keys / typing_speed - self.read / self.READING


def duration(minutes: float) -> str:
    if abs(minutes) < 90:
        return plural(round(minutes), "minute")
    return f"{minutes / 60:,.1f} hours"
