"""A lossless subword tokenizer, learned from the team's masked text."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import tokenizers
from numpy.typing import NDArray
from tokenizers import Regex, decoders, models, pre_tokenizers, trainers

from eed_assist.chat import NEW_RECORD, Role, Turn
from eed_assist.text import UNSPACED

PAD, CUSTOMER, AGENT, END = range(4)
_SPECIAL = ["<pad>", "<customer>", "<agent>", "<end>"]
# No token crosses these pieces, so a slot can become one token and a word ends with a token.
_PIECES = (
    rf" ?\{{[\w.:]+\}}| ?[{UNSPACED}]+| ?[\p{{L}}\p{{M}}]+(?:['’]\p{{L}}+)?| ?\p{{N}}+| ?\S|\s"
)
Ids = NDArray[np.int64]


class Tokenizer:
    def __init__(self, saved: str) -> None:
        self._bpe = tokenizers.Tokenizer.from_str(saved)
        self._bpe.encode_special_tokens = True  # "<end>" in a chat is text; this is not saved
        self.size: int = self._bpe.get_vocab_size()
        self.encode = lru_cache(maxsize=4096)(self._encode)

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Tokenizer":
        bpe = tokenizers.Tokenizer(models.BPE())
        bpe.pre_tokenizer = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(_PIECES), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )
        bpe.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=3,
            special_tokens=_SPECIAL,
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        )
        bpe.train_from_iterator(texts, trainer)
        return cls(bpe.to_str())

    def dumps(self) -> str:
        return self._bpe.to_str()

    def _encode(self, text: str) -> list[int]:
        return self._bpe.encode(text, add_special_tokens=False).ids

    def first_tokens(self, words: list[str]) -> Ids:
        encoded = self._bpe.encode_batch_fast(words, add_special_tokens=False)
        return np.array([word.ids[0] for word in encoded], np.int64)

    def decode(self, ids: Sequence[int]) -> str:
        return self._bpe.decode(ids)

    def pieces(self) -> list[str]:
        """Each token's text; part of a character reads as U+FFFD."""
        return [self.decode([token]) for token in range(self.size)]

    def turn(self, role: Role, text: str, limit: int) -> list[int]:
        """A message between its speaker and END. One that is cut short has no END."""
        ids = self.encode(text[: 12 * limit])
        return [AGENT if role == "agent" else CUSTOMER, *ids, END][:limit]

    def turns(self, turns: Sequence[Turn], limit: int) -> Ids:
        return padded([self.turn(turn.role, turn.text, limit) for turn in turns])


def padded(rows: Sequence[Sequence[int] | NDArray]) -> Ids:
    table = np.full((len(rows), max(map(len, rows), default=1) or 1), PAD, np.int64)
    for place, row in enumerate(rows):
        table[place, : len(row)] = row
    return table


def with_record_turns(turns: Sequence[Turn]) -> Iterator[tuple[int | None, Turn]]:
    """What a model reads: each turn with its position, and a turn of its own for a new record.

    That turn holds the record's state and the names of its fields, and none of its other values.
    """
    for position, turn in enumerate(turns):
        yield position, turn
        if NEW_RECORD in turn.state:
            valued_first = sorted(turn.state[1:], key=lambda term: "=" not in term)
            yield None, Turn("customer", " ".join([NEW_RECORD, *valued_first]).replace("_", " "))
