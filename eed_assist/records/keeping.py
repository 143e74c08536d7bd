"""Attaching the customer's record to each imported reply that is as recent as the table."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn, unix_time
from eed_assist.language.questions import as_searched
from eed_assist.records.choosing import OLD_HOURS, choose_record
from eed_assist.settings import Home
from eed_assist.store.database import connect
from eed_assist.store.records import customer_address, find_records, named_ids, record_sources


def with_current_records(home: Home, chats: Iterable[Chat]) -> Iterator[Chat]:
    """The chats, with a record on each reply that was written near the time of an export.

    An export shows only that day's state, so older replies are matched with it when they are
    indexed.
    """
    with closing(connect(home)) as db:
        exports = [source.exported for source in record_sources(db) if source.count]
        for chat in chats:
            yield _with_records(db, chat, exports) if exports else chat


def _with_records(db: Database, chat: Chat, exports: Sequence[float]) -> Chat:
    turns = list(chat.turns)
    for place, turn in enumerate(chat.turns):
        if turn.role == "agent" and not turn.record and _is_near(turn, exports):
            context = as_searched(chat).turns[:place]
            address, ids = customer_address(context), list(chain(*named_ids(context)))
            chosen = choose_record(context, address, find_records(db, address, ids)).chosen
            if chosen and _is_near(turn, [chosen.exported or 0]):
                turns[place] = replace(turn, record=chosen.fields)
    return replace(chat, turns=tuple(turns))


def _is_near(turn: Turn, exports: Sequence[float]) -> bool:
    time = unix_time(turn.time)
    return bool(time) and any(abs(time - one) <= OLD_HOURS * 3600 for one in exports)
