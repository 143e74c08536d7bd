"""Grouping questions into topics, by what was asked and by what was answered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eed_assist.language.quantities import figures
from eed_assist.progress import Report, counted, silent
from eed_assist.retrieval.vectors.embeddings import meanings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import VectorIndex
from eed_assist.retrieval.vectors.spelling_encoder import SPELLING
from eed_assist.topics.questions import PastQuestion

# Each pair holds a value for the spelling encoder, and one for a sentence encoder. They were chosen
# on the teams `cycles` and `rotas` in benchmarks/teams.
SAME_TOPIC = 0.3, 0.46  # the least mean similarity between two groups that are joined
UNANSWERED_MARGIN = 0.1, 0.14  # by which questions must be nearer, if no answers bear them out
ANSWER_WEIGHT = 0.6  # customers word one question in more ways than agents word its answer
FIGURE_WEIGHT = 0.1  # added if two answers share a figure, and taken off if all theirs differ


class Topic(NamedTuple):
    questions: tuple[PastQuestion, ...]  # the most typical first

    @property
    def chats(self) -> int:
        return len({one.chat for one in self.questions})

    @property
    def answered(self) -> list[PastQuestion]:
        return [one for one in self.questions if one.answer]


def group_questions(
    questions: Sequence[PastQuestion], vectors: VectorIndex, report: Report = silent
) -> list[Topic]:
    """Every question is in one topic. Those asked in most chats come first."""
    if not questions:
        return []
    similar = _similarities(questions, vectors, report)
    topics = []
    for rows in average_linkage(similar, SAME_TOPIC[vectors.encoder is not SPELLING]):
        order = np.argsort(-similar[np.ix_(rows, rows)].sum(1), kind="stable")
        topics.append(Topic(tuple(questions[rows[place]] for place in order)))
    return sorted(topics, key=lambda topic: -topic.chats)


def _similarities(
    questions: Sequence[PastQuestion], vectors: VectorIndex, report: Report
) -> Vectors:
    stored = [
        (vectors.vector(one.text), vectors.vector(one.answer or one.text))
        for one in counted(questions, "Grouping questions", len(questions), report)
    ]
    asked, told = (side @ side.T for side in map(meanings, zip(*stored, strict=True)))
    joint = asked + ANSWER_WEIGHT * (told - asked) + FIGURE_WEIGHT * _figure_agreement(questions)
    answered = np.array([bool(one.answer) for one in questions])
    margin = UNANSWERED_MARGIN[vectors.encoder is not SPELLING]
    similar = np.where(np.outer(answered, answered), joint, asked - margin)
    np.fill_diagonal(similar, 0)
    return similar


def _figure_agreement(questions: Sequence[PastQuestion]) -> Vectors:
    """For each two answers, 1 if they share a figure, -1 if theirs all differ, and otherwise 0."""
    found = [figures(one.answer) for one in questions]
    columns = {figure: column for column, figure in enumerate(set().union(*found))}
    holds = np.zeros((len(found), len(columns)), np.float32)
    for row, own in enumerate(found):
        holds[row, [columns[figure] for figure in own]] = 1
    has_any = holds.max(1, initial=0)
    return 2 * (holds @ holds.T).clip(0, 1) - np.outer(has_any, has_any)


def average_linkage(similarities: Vectors, least: float) -> Iterator[list[int]]:
    """Agglomerative clustering, until no two groups of rows have a mean similarity of `least`.

    It follows a chain of nearest neighbours, so its time grows with the square of the rows.
    """
    similar = np.maximum(similarities, similarities.T)  # the chain ends only if it is symmetric
    np.fill_diagonal(similar, -np.inf)
    groups = {row: [row] for row in range(len(similar))}
    chain: list[int] = []
    while groups:
        chain = chain or [next(iter(groups))]
        last = chain[-1]
        nearest = int(similar[last].argmax())
        if similar[last, nearest] < least:
            yield sorted(groups.pop(chain.pop()))
        elif len(chain) > 1 and similar[last, chain[-2]] == similar[last, nearest]:
            *chain, other, _ = chain
            sizes = np.array([len(groups[last]), len(groups[other])])
            similar[other] = similar[:, other] = (sizes / sizes.sum()) @ similar[[last, other]]
            groups[other] += groups.pop(last)
        else:
            chain.append(nearest)
            continue
        similar[last] = similar[:, last] = -np.inf
