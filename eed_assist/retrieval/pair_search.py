"""Finding past pairs by words, style and meaning, the same in serving and in training."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Turn
from eed_assist.language.message import Stage, read_message
from eed_assist.retrieval.index import NEIGHBOURS, Hits, Index
from eed_assist.retrieval.vectors import regression
from eed_assist.retrieval.vectors.examples import MESSAGE, NO_REPLY
from eed_assist.retrieval.vectors.index import Neighbour, VectorIndex
from eed_assist.retrieval.vectors.regression import MeaningMatch

Ranking = tuple[NDArray[np.int64], NDArray[np.floating]]  # reply ids, which may repeat, and weights
# At each Stage, the weight of a squared score by meaning, beside 1 for all the hits by words.
# Meaning decides where a chat opens, and tells little where it follows a script. They were chosen
# on shop support. Exemplars for any question get the first weight, so that they are on its subject.
MEANING_WEIGHTS = 10, 0.7, 0.2, 0.1


class WeightedUse(NamedTuple):
    reply: int
    chat: int
    position: int
    weight: float
    section: int = MESSAGE


@dataclass(frozen=True)
class Matches:
    hits: Hits  # past pairs whose contexts have the same words
    styles: dict[int, float]  # by key, the extra weight of chats whose agent writes like this one
    meaning: Mapping[int, MeaningMatch]  # by reply id
    stage: Stage

    @cached_property
    def by_words(self) -> Ranking:
        """Its weights sum to 1."""
        hits = self.hits
        scores = hits.closeness() * [1 + self.styles.get(key, 0) for key in hits.chats]
        return np.array(hits.replies, np.int64), scores / (scores.sum() or 1)

    @cached_property
    def by_meaning(self) -> Ranking:
        """Its weights sum to much where one reply is clearly called for, and else to little."""
        scores = {reply: one.score for reply, one in self.meaning.items() if reply != NO_REPLY}
        weights = np.array(list(scores.values())).clip(0) ** 2 * MEANING_WEIGHTS[self.stage]
        return np.array(list(scores), np.int64), weights

    @cached_property
    def nearest(self) -> float:
        """The cosine of the nearest past question or title."""
        return max((match.cosine for match in self.meaning.values()), default=0.0)

    def exemplars(self, limit: int) -> list[WeightedUse]:
        """A use of each of the likeliest replies."""
        ids, weights = self.by_meaning
        if self.stage == Stage.QUESTION:
            weights = weights * MEANING_WEIGHTS[Stage.OPENING] / MEANING_WEIGHTS[self.stage]
        fused = fuse([self.by_words, (ids, weights)], 2 * NEIGHBOURS)
        uses: dict[tuple[int, int], WeightedUse] = {}
        for reply, weight in islice(fused.items(), limit):
            if use := self.use_of(reply):
                uses.setdefault(use, WeightedUse(reply, *use, weight))
        return list(uses.values())

    def use_of(self, reply: int) -> tuple[int, int] | None:
        """The chat key and position of the use that speaks most for a reply."""
        match = self.meaning.get(reply)
        meant = (match.use.chat, match.use.position) if match and match.use else None
        return (self.stage <= Stage.QUESTION and meant) or self.hits.use_of(reply) or meant


def fuse(rankings: Iterable[Ranking], limit: int) -> dict[int, float]:
    """The heaviest replies in order, each with its share of all the rankings' weight."""
    ids, weights = map(np.concatenate, zip(*rankings, strict=True))
    ids, places = np.unique(ids, return_inverse=True)
    weights = np.bincount(places, weights)
    best = np.argsort(-weights, kind="stable")[: min(limit, np.count_nonzero(weights))]
    return dict(zip(ids[best].tolist(), (weights[best] / weights.sum()).tolist(), strict=True))


@dataclass(frozen=True)
class PairSearch:
    index: Index
    vectors: VectorIndex

    def by_words(
        self, turns: Sequence[Turn], without_chat: int | None, widen: bool
    ) -> tuple[Hits, dict[int, float]]:
        """The hits and styles of `Matches`. `widen` adds the best pairs of those styles' chats."""
        strength = self.index.metadata.style_weight
        alike = self.index.similar_style(turns, without_chat) if strength else {}
        styles = {key: strength * score for key, score in alike.items()}
        hits = self.index.similar(turns, NEIGHBOURS, also=list(styles) if widen else ())
        return hits if without_chat is None else hits.without(without_chat), styles

    def by_meaning(
        self,
        text: str,
        follows: bool = False,
        without_chat: int | None = None,
        further: Sequence[Neighbour] = (),
    ) -> dict[int, MeaningMatch]:
        """The replies to a text. `further` examples, such as articles, compete with the history."""
        if not text:
            return {}
        vector = self.vectors.vector(text)
        neighbours = self.vectors.nearest(vector, regression.NEIGHBOURS, without_chat)
        return regression.regress(vector, [*neighbours, *further], follows)

    def exemplars(
        self, turns: Sequence[Turn], limit: int, without_chat: int | None = None
    ) -> list[WeightedUse]:
        """What the default model reads for a masked context in training."""
        message = read_message(turns, turns)
        meaning = self.by_meaning(message.text, message.stage == Stage.FOLLOW_UP, without_chat)
        hits, styles = self.by_words(turns, without_chat, widen=False)
        return Matches(hits, styles, meaning, message.stage).exemplars(limit)

    def paper_exemplars(
        self, turns: Sequence[Turn], limit: int, without_chat: int | None = None
    ) -> list[WeightedUse]:
        """What the paper's model reads: each reply among the best hits of the paper's own query."""
        hits = self.index.similar(turns, limit, "paper")
        best: dict[int, WeightedUse] = {}
        for use in map(WeightedUse, hits.replies, hits.chats, hits.positions, hits.scores):
            if use.chat != without_chat:
                best.setdefault(use.reply, use)
        return list(best.values())
