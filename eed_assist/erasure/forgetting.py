"""The two steps of `forget`, between which the user sees what would go and agrees."""

from collections.abc import Collection, Sequence
from contextlib import closing

from eed_assist.erasure.erase import erase, sweep
from eed_assist.erasure.selection import Selection, select
from eed_assist.errors import UserError
from eed_assist.generation.bundle import Bundle, bundles
from eed_assist.progress import Report, silent
from eed_assist.settings import Home
from eed_assist.store.database import connect


def prepare(
    home: Home,
    report: Report = silent,
    *,
    ids: Sequence[str] = (),
    source: str | None = None,
    matching: str | None = None,
    before: str | None = None,
) -> Selection:
    """Finish any erasure that was cut short, and choose what meets the conditions."""
    sweep(home, report)
    with closing(connect(home)) as db:
        return select(home, db, ids=ids, source=source, matching=matching, before=before)


def carry_out(home: Home, selection: Selection, report: Report = silent) -> list[str]:
    """Erase the selection, and name the models that learned from it."""
    models = _models_trained_on(home, selection.chats.keys())
    erase(home, selection, report)
    return models


def _models_trained_on(home: Home, keys: Collection[int]) -> list[str]:
    def saw(bundle: Bundle) -> bool:
        try:
            return not bundle.seen().isdisjoint(keys)
        except UserError:  # a damaged model must not stop an erasure, and may have seen them
            return bool(keys)

    return [bundle.name for bundle in bundles(home) if saw(bundle)]
