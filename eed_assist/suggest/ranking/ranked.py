"""The pool of one chat, with a probability for each candidate."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from eed_assist.article import Passage
from eed_assist.language.likeness import differ_in_subject
from eed_assist.language.quantities import figures
from eed_assist.privacy.fields.in_view import quoted_fields
from eed_assist.privacy.slots import SLOT
from eed_assist.privacy.tokens import proper_names, words_in
from eed_assist.suggest.guards.hard_rules import restrict
from eed_assist.suggest.ranking.answer_features import SURELY_SAME
from eed_assist.suggest.ranking.features import PoolFeatures
from eed_assist.suggest.ranking.model import Coefficients, Floats, logits, odds
from eed_assist.suggest.sources.evidence import Evidence
from eed_assist.suggest.sources.excerpts import reply_from
from eed_assist.suggest.sources.pool import Candidate, candidates

# The least probability of an answer that is shown beside a better one, or in the list of articles.
WORTH_READING = 0.03
WORDING = 0.25  # how far the chance of a wording counts for the order, beside that of its answer


class RankedPool:
    """A candidate that may not be offered is judged too, as it is evidence against the others."""

    def __init__(self, evidence: Evidence, coefficients: Coefficients, draft: str = "") -> None:
        self.evidence, self.pool = evidence, candidates(evidence, draft)
        for candidate in self.pool:
            restrict(evidence, candidate)
        self.features = PoolFeatures(evidence, self.pool)
        # A row for each query: the chance that a candidate answers it. A routine reply has the
        # chance that it needs little editing, in the first row alone.
        self.by_query = np.zeros((max(len(evidence.queries), 1), len(self.pool)))
        routine = odds(logits(coefficients, self.features.of_routine()))
        self.by_query[0, self.features.routine] = routine / (1 + routine)
        wording, answers = self.by_query.copy(), self.features.answers
        # An answer in another language may be a translation, so it is no rival of the others.
        foreign = np.array([self.is_foreign(row) for row in answers.rows])
        rivals = np.equal.outer(foreign, foreign)
        self.cosines = np.zeros(len(self.pool))  # of each answer, with the query nearest to it
        for query, features in enumerate(self.features.of_answers()):
            self.cosines[answers.rows] = np.maximum(self.cosines[answers.rows], features["cosine"])
            each = odds(logits(coefficients, features))
            wording[query, answers.rows] = each = each / (1 + rivals @ each)
            # Any wording of an answer is right. But a passage gains nothing from a likelier one of
            # its article, or it would be offered as surely when that one is blocked or outdated.
            outranked = answers.in_one_article & np.less.outer(each, each)
            self.by_query[query, answers.rows] = (answers.same * rivals * ~outranked) @ each
        self._prefer_trusted(wording)
        self.probabilities = self.by_query.max(0, initial=0)
        self.wordings = wording.max(0, initial=0)  # the chance that this very wording is wanted
        # The order: by the chance of the answer, and among its wordings by the chance of each.
        self.scores = self.by_query ** (1 - WORDING) * wording**WORDING
        # The whole message and its best section count alike, so that no stray remark decides.
        self.overall = self.scores[0].copy()
        if len(self.scores) > 1:
            self.overall[answers.rows] += self.scores[1:, answers.rows].max(0)
            self.overall[answers.rows] /= 2
        self.order: list[int] = np.argsort(-self.overall, kind="stable").tolist()

    def _prefer_trusted(self, wording: Floats) -> None:
        """A trusted text takes on the chances of each one-off that it can stand in for.

        A person chose its wording, so it needs no confirmation. A past reply with an open slot
        yields to it likewise. It is the same for every customer, so it never stands in for a reply
        that quotes this customer's record.
        """
        rows = self.features.answers.rows
        past = (r for r in rows if not (self[r].trusted or quoted_fields(self[r].original)))
        unfinished = [row for row in past if self[row].one_off or SLOT.search(self[row].text)]
        for trusted in (row for row in rows if self[row].trusted and self[row].template):
            if replaced := [row for row in unfinished if self._stands_in(trusted, row)]:
                self.by_query[:, trusted] = self.by_query[:, [trusted, *replaced]].max(1)
                wording[:, trusted] = wording[:, [trusted, *replaced]].sum(1)

    def _stands_in(self, trusted: int, one_off: int) -> bool:
        """It must say the same, with all the figures, and with each name that was asked about.

        Where it is in doubt whether the two say the same, a shared figure settles it.
        """
        answers = self.features.answers
        if not answers.same[answers.places[trusted], answers.places[one_off]]:
            return False
        ours, theirs = self[trusted].template, self[one_off].template or self[one_off].original
        names = words_in(" ".join(proper_names(theirs))) & self.evidence.context.masked.words
        return (
            (bool(figures(theirs)) or self.same_answer(trusted, one_off))
            and figures(theirs) <= figures(ours)
            and names <= words_in(f"{self[trusted].title} {ours}")
            and not differ_in_subject(ours, theirs)
        )

    @cached_property
    def passages(self) -> list[tuple[Passage, float]]:
        """The best passage of each article, best first, with its probability."""
        best: dict[str, tuple[Passage, float]] = {}
        for row in self.order:
            if passage := self.pool[row].passage:
                best.setdefault(passage.id, (passage, float(self.probabilities[row])))
        return list(best.values())

    @property
    def article(self) -> str | None:
        """The id of the article that answers the chat best, if any does."""
        return next((one.id for one, chance in self.passages[:1] if chance >= WORTH_READING), None)

    def same_answer(self, one: int, other: int) -> bool:
        places = self.features.answers.places
        known = one in places and other in places
        return one == other or (
            known and self.features.answers.same[places[one], places[other]] >= SURELY_SAME
        )

    def is_foreign(self, row: int) -> bool:
        """Whether a candidate is in another language than the customer's."""
        wanted = self.evidence.past.language
        return bool(wanted) and self.pool[row].language not in ("", wanted)

    def question_for(self, row: int) -> str:
        """The query that a candidate answers best."""
        queries = self.evidence.queries
        return queries[int(self.by_query[:, row].argmax())].text if queries else ""

    def excerpt(self, row: int) -> str:
        """A candidate from an article as it is sent: the sentences that answer, and the link."""
        one, idf = self.pool[row], self.evidence.context.catalog.idf
        assert one.passage
        return reply_from(idf, replace(one.passage, text=one.original), self.question_for(row))

    def __getitem__(self, row: int) -> Candidate:
        return self.pool[row]
