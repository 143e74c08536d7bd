"""The masked history as token ids."""

from array import array
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from eed_assist.chat import Chat, pairs
from eed_assist.generation.tokenizer import PAD, Ids, Tokenizer, with_record_turns

PIECE_TURNS = 48  # a longer chat is cut into pieces, so that batches stay alike in size
NONE = -1


class Corpus:
    """The turns of all chats are numbered in one sequence. A million replies take about 100 MB."""

    def __init__(self, chats: Iterable[tuple[int, Chat]], tokenizer: Tokenizer, limit: int) -> None:
        keys, chat_starts, turn_starts = array("q"), array("q", [0]), array("q", [0])
        tokens, learned, positions = array("H"), bytearray(), array("i")
        for key, chat in chats:
            replies = {pair.position for pair in pairs(chat.turns) if pair.reply.text}
            for position, turn in with_record_turns(chat.turns):
                positions.append(NONE if position is None else position)
                tokens.extend(tokenizer.turn(turn.role, turn.text, limit))
                turn_starts.append(len(tokens))
                learned.append(position in replies)
            keys.append(key)
            chat_starts.append(len(learned))
        self.tokens = np.frombuffer(tokens, np.uint16)
        self.keys, self.chat_starts = np.array(keys), np.array(chat_starts)
        self.turn_starts = np.array(turn_starts)
        self._turns = dict(zip(keys, map(range, chat_starts, chat_starts[1:]), strict=True))
        self._positions = np.frombuffer(positions, np.int32)  # NONE for a turn made of a record
        self.has_records = bool((self._positions == NONE).any())
        self.is_reply = np.frombuffer(learned, np.bool_)

    def chat_of(self, turns: NDArray) -> NDArray:
        return self.chat_starts.searchsorted(turns, "right") - 1

    def places(self, turns: NDArray) -> list[tuple[int, int]]:
        """Each turn's chat key and position."""
        chats, positions = self.chat_of(turns), self._positions[turns]
        return list(zip(self.keys[chats].tolist(), positions.tolist(), strict=True))

    def turn(self, key: int, position: int) -> int:
        """The number of the turn at a position of a chat, or NONE if there is none."""
        later = self._turns.get(key, ())[position:]
        return next((turn for turn in later if self._positions[turn] == position), NONE)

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
