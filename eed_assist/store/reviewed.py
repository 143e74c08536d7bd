"""Which questions the lead's review has shown, and what was decided about each.

No text is kept. A row holds the digest of a masked question, and goes when its chat is erased.
"""

from collections.abc import Iterable, Mapping

from sqlite_utils import Database

from eed_assist.store.database import writing

# Any other decision is the digest of the saved reply that answers the question.
UNDECIDED, DISMISSED = 0, -1


def all_decisions(db: Database) -> dict[int, int]:
    """The decision on each question that was shown, by the question's digest."""
    return dict(db.execute("SELECT question, decision FROM reviewed_questions").fetchall())


def note_questions(db: Database, questions: Iterable[tuple[int, int]]) -> None:
    """Keep these digests and no others, each with its chat's key and any earlier decision."""
    with writing(db):
        known = all_decisions(db)
        db.execute("DELETE FROM reviewed_questions")
        db.conn.executemany(
            "INSERT OR IGNORE INTO reviewed_questions VALUES (?, ?, ?)",
            [(question, key, known.get(question, UNDECIDED)) for question, key in questions],
        )


def store_decisions(db: Database, decisions: Mapping[int, int]) -> None:
    with writing(db):
        db.conn.executemany(
            "UPDATE reviewed_questions SET decision = ? WHERE question = ?",
            [(decision, question) for question, decision in decisions.items()],
        )
