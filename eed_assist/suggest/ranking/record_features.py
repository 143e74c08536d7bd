"""The features that tell whether a candidate suits the customer's record. With none, they are 0."""

from collections.abc import Sequence

import numpy as np

from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.suggest.ranking.model import Features, Floats, as_features
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import Candidate


class RecordFeatures:
    def __init__(self, evidence: Evidence, pool: Sequence[Candidate]) -> None:
        self._evidence, self._pool = evidence, pool
        self._record = record = evidence.context.masked.record
        self._needs = np.array([bool(record and quoted_fields(one.original)) for one in pool])
        self._quotes = np.array([bool(record and quoted_fields(one.template)) for one in pool])

    def of_routine(self, rows: list[int]) -> Features:
        new = self._quotes[rows] * self._record.has_come
        return as_features(len(rows), routine_new_record=new, routine_state=self._states(rows))

    def of_answers(self, rows: list[int]) -> Features:
        return as_features(len(rows), same_state=self._states(rows))

    def vote(self, rows: list[int], own_votes: Floats) -> Floats:
        """An opening question may call for the record, though its nearest replies suit others."""
        opens = not self._record.is_amid_chat
        return opens * self._quotes[rows] * (self._needs[rows] @ own_votes)

    def _states(self, rows: list[int]) -> list[float] | float:
        return [self._same_state(self._pool[row]) for row in rows] if self._record else 0

    def _same_state(self, candidate: Candidate) -> float:
        if not candidate.template:
            return 0.0
        # Of its uses, the search by words has found the one whose state is most like this.
        by_words = map(self._evidence.past.uses.get, candidate.ids)
        uses = filter(None, (candidate.use, *by_words))
        past = filter(None, (self._evidence.context.catalog.exchange(*use) for use in uses))
        states = {one.state for one in past} or {()}
        return max(self._record.agreement(candidate.template, state) for state in states)
