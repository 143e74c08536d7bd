"""When the figures of a saved reply or an article last changed.

Where two of them disagree, the later one stands. A time is in seconds since 1970, and is 0 for
texts that were stored before times were kept.
"""

from collections.abc import Iterable

from eed_assist.language.quantities import quantities


def figures_time(text: str, versions: Iterable[tuple[str, float]], now: float) -> float:
    """The time of a stored version with the same prices, periods and counts, or else `now`.

    So importing an old text again, or mending its spelling, does not make its figures newer.
    """
    same = (time for old, time in versions if old == text or _figures(old) == _figures(text))
    return max(same, default=now)


def _figures(text: str) -> set[tuple[str, tuple[float, ...]]]:
    return {(figure.dimension, figure.size) for figure in quantities(text)}
