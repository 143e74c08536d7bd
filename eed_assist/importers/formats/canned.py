"""A team's canned replies, with the helpdesk's placeholders turned into slots."""

import re

from eed_assist.chat import Turn
from eed_assist.importers.formats.table import Cells, RowReader, left_out
from eed_assist.importers.markup import from_html, looks_like_html
from eed_assist.importers.placeholders import with_slots
from eed_assist.importers.reading import ParseContext
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.store.rules import Rule
from eed_assist.text import printable

_LOGIC = re.compile(r"\{%-?\s*(?:if|unless|case|for)\b|\{\{#(?:if|unless|each)\b")


def rows(context: ParseContext) -> RowReader:
    def read(row: Cells) -> None:
        text = row.get("answer") or row.get("text", "")
        # For a canned reply, visibility tells which agents may use it, not whether it is a note.
        reason = left_out(
            {meaning: cell for meaning, cell in row.items() if meaning != "visibility"}
        )
        if _LOGIC.search(text):
            reason = "canned replies with conditions"
        text = with_slots(from_html(text) if looks_like_html(text) else text)
        if message := context.message(reason or "agent", text):
            (turn,) = scrub([Turn("agent", message.text)])
            title = printable(row.get("title", ""))
            context.saved.append(Rule("saved", turn.text, title=title, origin="imported"))

    return read
