"""The named numbers by which each candidate is judged. docs/ranking.md explains each of them."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from eed_assist.language.likeness import credit, likeness
from eed_assist.language.message import Stage
from eed_assist.language.terms import MAX_CHARS
from eed_assist.privacy.slots import SLOT
from eed_assist.suggest.ranking.answer_features import AnswerFeatures
from eed_assist.suggest.ranking.model import Features, as_features
from eed_assist.suggest.ranking.record_features import RecordFeatures
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import Candidate
from eed_assist.text import USABLE, folded

DECODED_SHARE = 0.03  # of the weight of the likely replies goes to all decoded ones together
LEAST_SUPPORT = 1e-3  # is added to each share before its logarithm is taken
RECENT_TURNS = 40  # among which a reply counts as already said


class PoolFeatures:
    """A candidate is an answer if it tells something while a question is open, and else routine."""

    def __init__(self, evidence: Evidence, pool: Sequence[Candidate]) -> None:
        self._evidence, self._pool = evidence, pool
        record = evidence.context.masked.record  # a field counts as long as its value is
        self.texts = [folded(record.fill(one.original)) if record else one.folded for one in pool]
        # The replies that the agent might write, their weights, and how like each a candidate is.
        replies, decoded = evidence.past.replies, [n for n, one in enumerate(pool) if one.decoded]
        self.likely = likely = [
            folded(record.fill(r.shown or "")) if record else r.folded for r in replies.values()
        ]
        likely += (self.texts[n] for n in decoded)
        shares = [evidence.past.shares[reply] for reply in replies]
        self.weights = np.array([*shares, *(DECODED_SHARE * pool[n].decoded for n in decoded)])
        self.answers = AnswerFeatures(evidence, pool)
        self._of_record = RecordFeatures(evidence, pool)
        self.routine = [row for row in range(len(pool)) if row not in self.answers.places]
        # Amid a chat, what a team says next depends more on its script than on the question.
        # An answer to a first message is judged by that message alone, and gets no credit.
        self._is_amid_chat = evidence.context.message.stage != Stage.OPENING
        compared = list(range(len(pool))) if self._is_amid_chat else self.routine
        texts = [self.texts[row] for row in compared]
        self.credit = np.zeros((len(pool), len(likely)), np.float32)
        self.credit[compared] = credit(texts, likeness(texts, likely))

    def of_routine(self) -> Features:
        """For the rows in `routine`."""
        evidence, rows, common = self._evidence, self.routine, self._common
        past, message, meaning = evidence.past, evidence.context.message, evidence.matches.meaning
        found = [self._pool[row] for row in rows]
        votes = [max(meaning[reply].score, 0) if reply in meaning else 0 for reply in past.replies]
        return self._of_record.of_routine(rows) | as_features(
            len(rows),
            routine=1,
            routine_support=common["support"][rows],
            routine_vote=np.sqrt(self.credit[rows, : len(votes)] @ np.array(votes)),
            routine_opening=message.asks and message.stage == Stage.OPENING,
            routine_novelty=message.is_open * (1 - evidence.matches.nearest),
            routine_open_slot=common["open_slot"][rows],
            routine_repeated=common["repeated"][rows],
            generated=[one.generated for one in found],
            own=[max(past.own.get(reply, 0) for reply in (0, *one.ids)) for one in found],
        )

    def of_answers(self) -> Iterator[Features]:
        """For each query in turn, and the rows in `answers.rows`."""
        rows, evidence = self.answers.rows, self._evidence
        common = {name: column[rows] for name, column in self._common.items()}
        scripted = np.array([self._is_amid_chat and not self._pool[row].trusted for row in rows])
        support = scripted * (common.pop("support") - np.log(LEAST_SUPPORT))
        shared = common | as_features(len(rows), answer=1, scripted=scripted, support=support)
        shared |= self._of_record.of_answers(rows)
        for query in range(len(evidence.queries) if rows else 0):
            own = self.answers.of_query(query, common["repeated"] > 0)
            yield shared | own | {"record_vote": self._of_record.vote(rows, own["own_vote"])}

    @cached_property
    def _common(self) -> Features:
        turns = self._evidence.context.masked.turns[-RECENT_TURNS:]
        letter = self._evidence.context.catalog.letter
        record = self._evidence.context.masked.record
        said = [letter(t.text[:MAX_CHARS]).body for t in turns if t.role == "agent"]
        said = [folded(text if record.is_new else record.fill(text)) for text in said]
        return as_features(
            len(self._pool),
            support=np.log(self.credit @ self.weights + LEAST_SUPPORT),
            open_slot=["{" in one.text and bool(SLOT.search(one.text)) for one in self._pool],
            repeated=likeness(self.texts, said, USABLE).any(1),
        )
