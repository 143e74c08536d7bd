"""The features that tell whether a candidate suits the customer's record. With none, they are 0."""

from collections.abc import Callable, Sequence

import numpy as np

from eed_assist.chat import State
from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.suggest.ranking.model import Features, Floats, as_features
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.pool import Candidate


class RecordFeatures:
    """A first answer must show that the record is asked about at all, as most mail is not.

    Later in a chat, the state only chooses among the replies that the script allows.
    """

    def __init__(self, evidence: Evidence, pool: Sequence[Candidate]) -> None:
        self._evidence, self._pool = evidence, pool
        self._record = record = evidence.context.masked.record
        first = bool(record) and not record.is_amid_chat
        self._needs = np.array([first and bool(quoted_fields(one.original)) for one in pool])
        self._quotes = np.array([first and bool(quoted_fields(one.template)) for one in pool])

    def of_routine(self, rows: list[int]) -> Features:
        return as_features(len(rows), same_state=self._best(rows, self._record.usage.agreement))

    def of_answers(self, rows: list[int]) -> Features:
        record, quotes = self._record, self._quotes[rows]
        return as_features(
            len(rows),
            quotes_record=quotes,
            rare_state=quotes * np.log1p(self._best(rows, record.usage.shared_rarity)),
            same_state=record.is_amid_chat and self._best(rows, record.usage.agreement),
        )

    def vote(self, rows: list[int], own_votes: Floats) -> Floats:
        """A question may call for the record, though its nearest replies suit other states."""
        return self._quotes[rows] * (self._needs[rows] @ own_votes)

    def _best(self, rows: list[int], compare: Callable[[State, State], float]) -> list[float]:
        state = self._record.state
        return [
            max((compare(state, other) for other in self._states(self._pool[row])), default=0)
            for row in rows
        ]

    def _states(self, candidate: Candidate) -> list[State]:
        if not (self._record and candidate.template):
            return []
        states = self._evidence.states_of(candidate.use, candidate.ids) or [()]
        return [self._record.as_named(candidate.template, state) for state in states]
