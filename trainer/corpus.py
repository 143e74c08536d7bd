"""The masked history as token ids, and the exemplars of each pair."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Chat, pairs
from eed_assist.generation.tokenizer import PAD, Ids, Tokenizer
from eed_assist.retrieval.pair_search import PairSearch, WeightedUse
from eed_assist.retrieval.query import QueryName

PIECE_TURNS = 48  # a longer chat is cut into pieces, so that batches stay alike in size
_UNKNOWN, NONE = -2, -1


class Corpus:
    """Turns are numbered through all chats. A million replies take about 100 MB."""

    def __init__(self, chats: Iterable[tuple[int, Chat]], tokenizer: Tokenizer, limit: int) -> None:
        keys, chat_starts, turn_starts = array("q"), array("q", [0]), array("q", [0])
        tokens, learned = array("H"), bytearray()
        for key, chat in chats:
            replies = {pair.position for pair in pairs(chat.turns) if pair.reply.text}
            for position, turn in enumerate(chat.turns):
                tokens.extend(tokenizer.turn(turn.role, turn.text, limit))
                turn_starts.append(len(tokens))
                learned.append(position in replies)
            keys.append(key)
            chat_starts.append(len(learned))
        self.tokens = np.frombuffer(tokens, np.uint16)
        self.keys, self.chat_starts = np.array(keys), np.array(chat_starts)
        self.turn_starts = np.array(turn_starts)
        self.is_reply = np.frombuffer(learned, np.bool_)

    def chat_of(self, turns: NDArray) -> NDArray:
        return self.chat_starts.searchsorted(turns, "right") - 1

    def pieces(self, keys: Iterable[int]) -> NDArray:
        """The (first turn, end) of each piece of these chats that holds a reply."""
        chats = np.flatnonzero(np.isin(self.keys, list(keys)))
        found = [
            (first, end)
            for start, stop in zip(
                self.chat_starts[chats], self.chat_starts[chats + 1], strict=True
            )
            for first in range(start, stop - 1, PIECE_TURNS - 1)
            if self.is_reply[first + 1 : (end := min(first + PIECE_TURNS, stop))].any()
        ]
        return np.array(found, np.int64).reshape(-1, 2)

    def table(self, turns: NDArray) -> Ids:
        """Padded tokens, one row a turn, in the shape of `turns`. NONE gives an empty row."""
        starts = self.turn_starts[turns]
        lengths = np.where(turns == NONE, 0, self.turn_starts[turns + 1] - starts)
        columns = np.arange(max(lengths.max(initial=0), 1))
        tokens = self.tokens.take(starts[..., None] + columns, mode="clip")
        return np.where(columns < lengths[..., None], tokens, PAD).astype(np.int64)

    def before(self, turns: NDArray, count: int) -> NDArray:
        """The last `count` turns before each one in its chat, oldest first, then NONE."""
        first = np.maximum(turns - count, self.chat_starts[self.chat_of(turns)])
        window = first[..., None] + np.arange(count)
        return np.where((window < turns[..., None]) & (turns[..., None] != NONE), window, NONE)


class ExemplarCache:
    """Retrieves a pair's exemplars when it is first trained on, with serving's own search."""

    def __init__(
        self,
        corpus: Corpus,
        search: PairSearch,
        usable: Iterable[int],
        count: int,
        query: QueryName,
    ) -> None:
        self.corpus, self.search, self.count, self.query = corpus, search, count, query
        usable = set(usable)
        starts = zip(corpus.keys.tolist(), corpus.chat_starts.tolist(), strict=False)
        self._starts = {key: start for key, start in starts if key in usable}
        self._found = np.full((len(corpus.is_reply), count), _UNKNOWN, np.int32)
        self._weights = np.zeros(self._found.shape, np.float32)

    def of(self, replies: NDArray) -> NDArray:
        """The turn numbers of each pair's exemplar replies, then NONE where there are too few."""
        if self.count:
            for turn in replies[self._found[replies, 0] == _UNKNOWN].tolist():
                self._found[turn] = NONE
                for place, use in enumerate(self._retrieve(turn)):
                    self._found[turn, place] = self._starts[use.chat] + use.position
                    self._weights[turn, place] = use.weight
        return self._found[replies].astype(np.int64)

    def weights(self, replies: NDArray) -> NDArray[np.float32]:
        """Those that `of` retrieved them with. Each pair's sum to 1."""
        weights = self._weights[replies]
        return weights / weights.sum(1, keepdims=True).clip(1e-30)

    def _retrieve(self, turn: int) -> list[WeightedUse]:
        number = self.corpus.chat_of(np.array(turn))
        key, position = int(self.corpus.keys[number]), turn - self.corpus.chat_starts[number]
        if not (chat := self.search.index.chat(key)):
            return []
        # Its own chat would give the answer away.
        retrieve = self.search.paper_exemplars if self.query == "paper" else self.search.exemplars
        uses = retrieve(chat.turns[:position], 10 * self.count, without_chat=key)
        return [use for use in uses if use.chat in self._starts][: self.count]
