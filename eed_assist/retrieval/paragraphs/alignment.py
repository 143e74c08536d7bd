"""Working out which sentence of a past message each paragraph of its reply answered.

Nobody has marked that. But a reply is about the sum of what each sentence calls for, so a ridge
regression from the sum of a message's vectors also scores each sentence alone. Small talk goes
with every answer alike, and so comes out near nothing.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eed_assist.retrieval.vectors.encoder import Vectors

RIDGE = 1.0
OWN_WORDS = 0.3  # of a sentence's cosine with the answer itself, which decides for rare answers
ANY_ANSWER = 0.3  # of how many answers it calls for in all
ALSO_ASKS = 0.2  # a further sentence with this score for an answer is an example of it too
IDLE = 0.4  # one that calls for fewer answers than this in all asks nothing
ASKS_NOTHING, UNCLEAR = -1, -2


class Alignment:
    """`messages` has each message's sentence vectors, and `given` the rows of its `answers`.

    `others` is how many blocks of its reply were written for it alone.
    """

    def __init__(
        self,
        messages: Sequence[Vectors],
        given: Sequence[Sequence[int]],
        others: Sequence[int],
        answers: Vectors,
    ) -> None:
        self._messages, self._given, self._others, self._answers = messages, given, others, answers
        inputs = np.concatenate([[message.sum(0) for message in messages], answers])
        targets = np.zeros((len(inputs), len(answers) + 1), np.float32)
        for row, rows in enumerate(given):
            targets[row, [*rows, -1]] = [1] * len(rows) + [others[row]]
        np.fill_diagonal(targets[len(messages) :], 1)  # each answer is an example of itself
        targets[:, -1] = targets.sum(1)
        gram = inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
        self._spread = np.linalg.solve(gram, inputs.T).T
        self._weights = self._spread.T @ targets
        leverage = np.einsum("ij,ij->i", inputs, self._spread)
        self._errors = (targets - inputs @ self._weights) / (1 - leverage)[:, None]

    def scores(self, message: int) -> NDArray[np.float32]:
        """For each sentence, each given answer's score and then their sum over all answers.

        The message itself is left out of the regression, which would else learn it by heart.
        """
        vectors, columns = self._messages[message], [*self._given[message], -1]
        own = np.outer(vectors @ self._spread[message], self._errors[message, columns])
        return vectors @ self._weights[:, columns] - own

    def labels(self, message: int) -> list[int]:
        """For each sentence, the row of the answer that it called for, ASKS_NOTHING or UNCLEAR."""
        given, found = self._given[message], self.scores(message)
        scores, totals = found[:, :-1], found[:, -1]
        fit = scores + ANY_ANSWER * totals[:, None].clip(0, 1)
        fit += OWN_WORDS * self._messages[message] @ self._answers[list(given)].T
        labels = np.where(totals < IDLE, ASKS_NOTHING, UNCLEAR)
        if given:
            also = scores.max(1) >= ALSO_ASKS
            labels[also] = np.array(given)[scores.argmax(1)[also]]
        for _ in range(min(fit.shape)):
            sentence, answer = np.unravel_index(fit.argmax(), fit.shape)
            labels[sentence] = given[answer]
            fit[sentence], fit[:, answer] = -np.inf, -np.inf
        return labels.tolist()
