"""Finding the recurring paragraphs, and the saved replies, that a sentence calls for."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from eed_assist.retrieval.paragraphs import vectors
from eed_assist.retrieval.paragraphs.schema import ParagraphModel, PastQuestion
from eed_assist.retrieval.vectors import embeddings
from eed_assist.retrieval.vectors import regression as meaning
from eed_assist.retrieval.vectors.encoder import Vectors

NEIGHBOURS, KEPT = 48, 7


class AnswerMatch(NamedTuple):
    """An answer with its near copies, which would else split the score between them."""

    family: int
    rows: list[int]  # its wordings, best first
    score: float  # about the share of such sentences that get this answer
    cosine: float  # of the nearest text that led to it
    question: PastQuestion | None  # the nearest past sentence that got it


class ParagraphSearch:
    """`extra` has texts that stand for answers which the history lacks, each with a row for it."""

    def __init__(
        self,
        model: ParagraphModel,
        vector: Callable[[str], bytes] | None,
        extra: Sequence[tuple[str, int]] = (),
    ) -> None:
        self.model, self.by_meaning = model, bool(vector)
        self._packed = vector or partial(vectors.by_words, idf=np.frombuffer(model.idf, np.float32))
        self._questions = [
            *model.questions,
            *(PastQuestion(self._packed(text), (row,)) for text, row in extra),
        ]
        packed = [question.vector for question in self._questions]
        self._meanings, self._spellings = embeddings.meanings(packed), embeddings.spellings(packed)
        self._families = {row: block.family for row, block in enumerate(model.blocks)}
        self._members = defaultdict(list)
        for row, family in self._families.items():
            self._members[family].append(row)
        self._shares = [
            [(row, q.answers.count(row) / len(q.answers)) for row in set(q.answers)]
            for q in self._questions
        ]
        self._uses = np.array([len(question.answers) for question in self._questions])

    def vectors(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        packed = [self._packed(text) for text in texts]
        return embeddings.meanings(packed), embeddings.spellings(packed)

    def answers(self, meanings: Vectors, spellings: Vectors) -> list[list[AnswerMatch]]:
        """For each query, what its neighbours speak for, best first, ASKS_NOTHING among them."""
        cosines = meanings @ self._meanings.T
        count = min(NEIGHBOURS, cosines.shape[1])
        found = []
        for query, near in enumerate(cosines.argpartition(-count)[:, -count:]):
            near = near[np.argsort(-cosines[query, near], kind="stable")]
            weights = meaning.kernel_weights(
                np.concatenate([meanings[query, None], self._meanings[near]]),
                np.concatenate([spellings[query, None], self._spellings[near]]),
                self._uses[near].tolist(),
            )
            found.append(self._matches(near.tolist(), weights, cosines[query, near].tolist()))
        return found

    def _matches(
        self, near: list[int], weights: list[float], cosines: list[float]
    ) -> list[AnswerMatch]:
        scores: dict[int, float] = defaultdict(float)
        totals: dict[int, float] = defaultdict(float)
        nearest: dict[int, float] = {}
        asked: dict[int, PastQuestion] = {}
        for place, weight, cosine in zip(near, weights, cosines, strict=True):
            question = self._questions[place]
            for row, share in self._shares[place]:
                family = self._families.get(row, row)
                scores[row] += weight * share
                totals[family] += weight * share
                nearest.setdefault(family, cosine)
                if question.text:
                    asked.setdefault(family, question)

        def wordings(family: int) -> list[int]:
            """A rare wording, or a part of the paragraph, must score more to come first."""
            if len(rows := self._members.get(family, [family])) == 1:
                return rows
            blocks, full = self.model.blocks, len(self.model.blocks[family].text)
            usual = {row: blocks[row].chats * min(len(blocks[row].text), full) for row in rows}
            return sorted(rows, key=lambda row: (-scores[row] * usual[row], -usual[row]))

        best = sorted(totals, key=lambda family: -totals[family])[:KEPT]
        return [
            AnswerMatch(one, wordings(one), max(totals[one], 0), nearest[one], asked.get(one))
            for one in best
        ]
