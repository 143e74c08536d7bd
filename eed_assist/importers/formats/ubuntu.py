"""The Ubuntu Dialogue Corpus v2. It has no roles: the side that says the response is the agent."""

from itertools import count

from eed_assist.importers.formats.table import Cells, RowReader, flag
from eed_assist.importers.reading import Conversation, ParseContext


def rows(context: ParseContext) -> RowReader:
    numbers = count(1)

    def read(row: Cells) -> Conversation | None:
        number = str(next(numbers))
        if not row["context"] or not (row.get("truth") or row.get("text")):
            return None
        if "truth" not in row and not flag(row["label"]):
            context.left_out["rows with a wrong response (label 0)"] += 1
            return None
        # A context that stops without __eot__ is carried on by the same speaker.
        turns = f"{row['context']} {row.get('truth') or row['text']}".removesuffix("__eot__")
        sides = turns.split("__eot__")
        found = (
            ("agent" if (len(sides) - at) % 2 else "customer", utterance, None, None)
            for at, side in enumerate(sides)
            for utterance in side.split("__eou__")
            if utterance.strip()
        )
        return Conversation(number, context.messages(found), has_id=False, in_order=True)

    return read
