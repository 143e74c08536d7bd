"""Choosing by their words which clauses of a long message are worth embedding.

Embedding is most of a draft's time, and most of a long mail is its story.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from eed_assist.language.clauses import QUESTION_WORDS, Clause
from eed_assist.language.words import content_stems, telling_words
from eed_assist.privacy.slots import SLOT
from eed_assist.retrieval.paragraphs.alignment import ASKS_NOTHING
from eed_assist.retrieval.paragraphs.schema import ParagraphModel

STATEMENTS = 6  # are read besides the questions, and besides what each question follows
DOUBT = 3  # uses added to each word's, so that one seen once tells little
TELLING = 3  # of a clause's words count


def words_of_clause(clause: Clause) -> list[str]:
    return telling_words(SLOT.sub(" ", clause.text))


@lru_cache(maxsize=1024)
def stems_of(clause: Clause) -> tuple[str, ...]:
    words = (word for word in words_of_clause(clause) if word not in QUESTION_WORDS)
    return content_stems(" ".join(words))


class Skimmer:
    def __init__(self, model: ParagraphModel, saved: Sequence[str] = ()) -> None:
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for question in model.questions:
            row = question.answers[0]
            for stem in set(content_stems(question.text or model.blocks[row].text)):
                counts[stem][row] += 1
        for row, text in enumerate(saved, len(model.blocks)):
            for stem in content_stems(text):
                counts[stem][row] += 1
        # A word tells much if few answers share it, and if it is seldom said idly.
        self._tells = {
            stem: sum(n for row, n in rows.most_common(TELLING) if row != ASKS_NOTHING)
            / (rows.total() + DOUBT)
            for stem, rows in counts.items()
        }

    def worth_reading(self, clauses: Sequence[Clause]) -> list[int]:
        """Their places, in order."""
        places = [place for place, clause in enumerate(clauses) if words_of_clause(clause)]
        asking = {place for place in places if clauses[place].asks}
        asking |= {place - 1 for place in asking if not clauses[place].new_subject}
        others = sorted(set(places) - asking, key=lambda place: -self._promise(clauses[place]))
        return [place for place in places if place in asking or place in others[:STATEMENTS]]

    def _promise(self, clause: Clause) -> float:
        tells = sorted((self._tells.get(stem, 0) for stem in set(stems_of(clause))), reverse=True)
        known = sum(map(bool, tells)) / (len(tells) + 1)
        return sum(tells[:TELLING]) + known + clause.complains / 4
