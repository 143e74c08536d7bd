"""Finding past pairs by words, style and meaning, the same in serving, tuning and training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Turn, digest
from eed_assist.language.questions import FEWEST_TERMS, Stage, question, stage, subjects
from eed_assist.language.terms import terms
from eed_assist.retrieval.calibration import Tuning
from eed_assist.retrieval.index import NEIGHBOURS, Hits, Index
from eed_assist.retrieval.tone import Tones
from eed_assist.retrieval.vectors import regression as meaning
from eed_assist.retrieval.vectors.embeddings import NO_CHAT, meanings
from eed_assist.retrieval.vectors.encoder import Vectors
from eed_assist.retrieval.vectors.index import Neighbour, ReplyUse, VectorIndex, largest
from eed_assist.retrieval.vectors.regression import MeaningMatch

Ranking = tuple[NDArray[np.int64], NDArray[np.floating]]  # reply ids, which may repeat, and weights
MEANING_POWER = 2  # on the regression's scores, so that a clear match outweighs many faint ones
LONE = 0.1  # a factor for a reply that one chat alone speaks for: agents seldom repeat such
EXEMPLAR_MEANING = 10  # the least weight of meaning among the exemplars for a question
# A hit counts fully if its question has the second cosine with this one, and hardly at the first.
UNRELATED, RELATED, LEAST_RELEVANCE = 0.1, 0.4, 0.01
FOREIGN = 0.7  # the share of a message's words that no past customer has used
SAVED_NEIGHBOURS = 8


class WeightedUse(NamedTuple):
    reply: int
    chat: int
    position: int
    weight: float


@dataclass(frozen=True)
class Matches:
    hits: Hits  # past pairs whose contexts have the same words
    styles: dict[int, float]  # by key, the extra weight of chats whose agent writes like this one
    meaning: dict[int, MeaningMatch]  # by reply id
    meaning_weight: float
    stage: Stage
    relevance: NDArray[np.floating] | float = 1.0  # of each hit, from 0 to 1

    @cached_property
    def by_words(self) -> Ranking:
        """Its weights sum to 1, or to less where the hits answered something else."""
        hits = self.hits
        scores = hits.closeness() * [1 + self.styles.get(key, 0) for key in hits.chats]
        return np.array(hits.replies, np.int64), self.relevance * scores / (scores.sum() or 1)

    def by_meaning(self, weight: float | None = None, lone: float = LONE) -> Ranking:
        """Its weights sum to much where one reply is clearly called for, and else to little."""
        ids, scores, alone = self._meaning_columns
        weight = self.meaning_weight if weight is None else weight
        return ids, scores * np.where(alone, lone, 1) * weight

    @cached_property
    def _meaning_columns(self) -> tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.bool_]]:
        scores = np.array([match.score for match in self.meaning.values()]) ** MEANING_POWER
        alone = np.array([match.lone for match in self.meaning.values()], bool)
        return np.array(list(self.meaning), np.int64), scores, alone

    @cached_property
    def closest(self) -> float:
        """The cosine of the nearest past question."""
        return max((match.cosine for match in self.meaning.values()), default=0)

    @cached_property
    def strength(self) -> float:
        return strength(self.by_words[1].sum() + self.by_meaning()[1].sum())

    def exemplars(self, limit: int, first: Sequence[int] = ()) -> list[WeightedUse]:
        """A use of each of the likeliest replies, after those of the `first` that were found."""
        fused = fuse([self.by_words, self._exemplars_by_meaning], 2 * NEIGHBOURS)
        replies = dict.fromkeys([*(reply for reply in first if reply in fused), *fused])
        uses = ((reply, self.use_of(reply)) for reply in islice(replies, limit))
        return [WeightedUse(reply, *use, fused[reply]) for reply, use in uses if use]

    def use_of(self, reply: int) -> tuple[int, int] | None:
        """The chat key and position of the use that speaks most for a reply."""
        match = self.meaning.get(reply)
        meant = match.use if match else None
        return (self.asks and meant) or self.hits.use_of(reply) or meant

    @cached_property
    def asks(self) -> bool:
        return self.stage in (Stage.OPENING, Stage.QUESTION)

    @property
    def _exemplars_by_meaning(self) -> Ranking:
        """An exchange on the same subject is worth reading, even if nobody repeats its words."""
        if self.asks:
            return self.by_meaning(max(self.meaning_weight, EXEMPLAR_MEANING), lone=1)
        return self.by_meaning()


def strength(total_weight: float) -> float:
    """From 0 to 1, how much evidence was found. A large share of little deserves no trust."""
    return min(1.0, float(total_weight)) ** 0.5


def fuse(rankings: Iterable[Ranking], limit: int) -> dict[int, float]:
    """The heaviest replies in order, each with its share of all the rankings' weight."""
    ids, weights = map(np.concatenate, zip(*rankings, strict=True))
    ids, places = np.unique(ids, return_inverse=True)
    weights = np.bincount(places, weights)
    best = np.argsort(-weights, kind="stable")[: min(limit, np.count_nonzero(weights))]
    return dict(zip(ids[best].tolist(), (weights[best] / weights.sum()).tolist(), strict=True))


@dataclass
class PairSearch:
    index: Index
    vectors: VectorIndex | None = None
    tuning: Tuning = field(default_factory=Tuning)
    saved: Sequence[tuple[str, str]] = ()  # each saved reply's text and title

    def find(
        self, turns: Sequence[Turn], *, without_chat: int | None = None, widen: bool = True
    ) -> Matches:
        return self.with_meaning(turns, self.by_words(turns, without_chat, widen), without_chat)

    def by_words(self, turns: Sequence[Turn], without_chat: int | None, widen: bool) -> Matches:
        """`widen` adds the best pairs of the chats in this agent's style, however they score."""
        strength = self.index.metadata.style_weight
        alike = self.index.similar_style(turns, without_chat) if strength else {}
        styles = {key: strength * score for key, score in alike.items()}
        hits = self.index.similar(turns, NEIGHBOURS, also=list(styles) if widen else ())
        if without_chat is not None:
            hits = hits.without(without_chat)
        now = stage(turns)
        return Matches(hits, styles, {}, self.tuning.meaning[now], now)

    def with_meaning(
        self, turns: Sequence[Turn], found: Matches, without_chat: int | None = None
    ) -> Matches:
        asked, now, hits = question(turns), found.stage, found.hits
        if not self.vectors or not asked:
            return found
        closed = self.tones.closes(said) if (said := _answered(turns, now)) else False
        if not closed and _is_idle(now, asked) and found.meaning_weight < 1:
            return found
        # One vector for two subjects lies near one of them, or near a third between the two.
        each = (
            self.answers(part, now == Stage.FOLLOW_UP, without_chat) for part in subjects(asked)
        )
        found = replace(found, meaning=reduce(meaning.best_of, each))
        if now != Stage.FOLLOW_UP and self._in_unknown_words(asked):
            return replace(found, relevance=LEAST_RELEVANCE)
        if not closed:
            return found
        # After "Anything else?" the words match chats that ended there, whatever is asked now.
        cosines = self.vectors.cosines(self.vectors.vector(asked), hits.chats, hits.positions)
        # Any two brief messages are somewhat alike, so there the nearest one sets the standard.
        if now == Stage.REMARK:
            cosines -= np.clip(found.closest - RELATED, 0, RELATED - UNRELATED)
        relevance = np.interp(cosines, (UNRELATED, RELATED), (LEAST_RELEVANCE**0.5, 1)) ** 2
        return replace(found, relevance=relevance)

    def prefetch(self, turns: Sequence[Turn]) -> None:
        """Embed on another core what `with_meaning` and the guards will ask for."""
        asked, now = question(turns), stage(turns)
        if self.vectors and asked and (now != Stage.FOLLOW_UP or self.tuning.meaning[now] >= 1):
            self.vectors.prefetch(asked)
            if said := _answered(turns, now):
                self.tones.prefetch_closes(said)

    def _in_unknown_words(self, text: str) -> bool:
        """As in another language, where the hits share with it only the turns before."""
        words = [term for term in terms(text)[:60] if term.isalpha()]
        unseen = sum(self.index.document_frequency(term) == 0 for term in words)
        return unseen >= max(FEWEST_TERMS, FOREIGN * len(words))

    def answers(
        self, text: str, follows: bool = False, without_chat: int | None = None
    ) -> dict[int, MeaningMatch]:
        """Past and saved replies to a text, by meaning. A saved one's id is its text's digest."""
        if not self.vectors or not text:
            return {}
        vector = self.vectors.vector(text)
        neighbours = self.vectors.nearest(vector, meaning.NEIGHBOURS, without_chat)
        if self.saved:
            examples, matrix = self._saved_examples
            rows = largest(matrix @ meanings([vector])[0], SAVED_NEIGHBOURS)
            neighbours += [examples[row] for row in rows]
        return meaning.regress(vector, neighbours, follows)

    def exemplars(
        self, turns: Sequence[Turn], limit: int, without_chat: int | None = None
    ) -> list[WeightedUse]:
        """What the default model reads for a masked context, in training as in serving."""
        return self.find(turns, without_chat=without_chat, widen=False).exemplars(limit)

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

    @cached_property
    def tones(self) -> Tones:
        assert self.vectors
        return Tones(self.vectors)

    @cached_property
    def _saved_examples(self) -> tuple[list[Neighbour], Vectors]:
        assert self.vectors
        examples = [
            Neighbour(self.vectors.vector(example), [ReplyUse(digest(text), NO_CHAT)])
            for text, title in self.saved
            for example in saved_examples(text, title)
        ]
        return examples, meanings([example.vector for example in examples])


def _is_idle(now: Stage, asked: str) -> bool:
    """Whether the customer's last words tell too little to be worth the time."""
    return now == Stage.FOLLOW_UP or (now == Stage.REMARK and len(terms(asked)) < FEWEST_TERMS)


def _answered(turns: Sequence[Turn], now: Stage) -> str:
    """The agent's message that the customer has just answered, if any."""
    said = (turn.text for turn in reversed(turns) if turn.role == "agent")
    return "" if now in (Stage.OPENING, Stage.FOLLOW_UP) else next(said, "")


def saved_examples(text: str, title: str) -> list[str]:
    """The texts that stand for what a saved reply answers."""
    return [text, title] if title else [text]
