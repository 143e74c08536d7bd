"""The Twitter support CSV. It has no conversation ids: tweets are joined through their parents."""

import html
import re

from eed_assist.importers.formats.table import Cells, RowReader, cell_id, flag
from eed_assist.importers.reading import Conversation, ParseContext

_HANDLES = re.compile(r"\.?(?:@\w+\b[,:]?\s*)+")
_INITIALS = re.compile(r" \^[A-Z][A-Za-z]{0,11}$")


def rows(context: ParseContext) -> RowReader:
    def read(row: Cells) -> Conversation | None:
        if not row["text"] and not row["inbound"]:
            return None
        tweet, inbound = cell_id(row["tweet"]), flag(row["inbound"])
        if not tweet or inbound is None:
            raise ValueError("its tweet_id or inbound is empty")
        text = html.unescape(row["text"])
        if handles := _HANDLES.match(text):
            text = text[handles.end() :]
        role, text = ("customer", text) if inbound else ("agent", _INITIALS.sub("", text))
        message = context.message(role, text, row.get("time"), id=tweet, handle=row.get("author"))
        parent = cell_id(row["parent"]) or None
        return Conversation(tweet, [message] if message else [], threaded=True, parent=parent)

    return read
