"""All that is worked out once for a chat as it stands, for suggestions and completions."""

from bisect import bisect_left
from collections.abc import Sequence, Set
from functools import cached_property

from eed_assist.chat import Turn
from eed_assist.generation.generator import Decoded, Generator, Writing
from eed_assist.privacy.masker import Reading
from eed_assist.privacy.slots import NAMES, slot
from eed_assist.retrieval.ngrams import NgramTable, words
from eed_assist.suggest.exemplars import PastPair, past_pair
from eed_assist.suggest.next_words import NextWords
from eed_assist.suggest.pool import Library, Pool

PHRASEBOOK_REPLIES = 300
SAVED_WEIGHT = 0.003


class Situation:
    def __init__(
        self,
        turns: Sequence[Turn],
        reading: Reading,
        library: Library,
        generator: Generator | None,
        without: Set[int],
    ) -> None:
        self.turns, self.reading, self.library = turns, reading, library
        self.generator, self.without = generator, without
        self.context = reading.turns

    @cached_property
    def pool(self) -> Pool:
        return self.library.pool(self.context, self.generator, self.without)

    @cached_property
    def model_exemplars(self) -> list[PastPair]:
        """The past pairs that the model reads, found as they were in training."""
        if not self.generator or not (count := self.generator.manifest.exemplars):
            return []
        library, pool = self.library, self.pool
        places: dict[int, tuple[int, int] | None] = {}
        if self.generator.manifest.query == "paper":
            hits = library.index.similar(self.context, 10 * count, "paper")
            for reply, chat, position in zip(hits.replies, hits.chats, hits.positions, strict=True):
                places.setdefault(reply, (chat, position))
        else:
            places = dict.fromkeys(entry.reply.id for entry in pool.entries[: 2 * count])
        found: list[PastPair] = []
        for reply, place in places.items():
            if reply not in self.without and (pair := past_pair(library, pool, reply, place)):
                found.append(pair)
            if len(found) == count:
                break
        return found

    @cached_property
    def writing(self) -> Writing | None:
        """The model, ready to write a reply here."""
        if not self.generator or len(self.model_exemplars) < min(
            self.generator.manifest.exemplars, 1
        ):
            return None
        exemplars = [(pair.context, pair.reply) for pair in self.model_exemplars]
        return self.generator.begin(self.context, exemplars)

    @cached_property
    def decoded(self) -> list[Decoded]:
        return self.writing.replies() if self.writing else []

    @cached_property
    def next_words(self) -> NextWords:
        """How the likeliest replies, all replies and the model go on from a draft."""
        ranking = self.pool.ranking
        likeliest = self.library.leading(ranking, PHRASEBOOK_REPLIES, self.pool.language)
        replies = [(entry.offered, ranking[entry.reply.id]) for entry in likeliest if entry.offered]
        replies += [(text, SAVED_WEIGHT) for text in self.library.rules.saved]
        return NextWords(self.library.index.ngrams, NgramTable.of(replies), self.writing)

    @cached_property
    def filled_slots(self) -> dict[str, str]:
        """The history's words that are slots with a value here, as they would be typed."""
        book, filled = self.library.index.ngrams, {}
        for name in NAMES:
            # Between signs that no sentence has, a slot is neither dropped nor reworded.
            value = self.reading.fill(f"|{slot(name)}|").strip("|")
            for space in "", " ":
                if value and "{" not in value and space + slot(name) in book.numbers:
                    filled[space + slot(name)] = space + value
        return filled

    @cached_property
    def _chat_words(self) -> list[str]:
        said = (word for turn in self.context[-20:] for word in words(" " + turn.text[:2000]))
        return sorted({word for word in said if len(word) > 3 and word[1:].isalpha()})

    def chat_words(self, start: str) -> list[str]:
        """The current chat's words that begin with `start`."""
        known = self._chat_words
        return known[bisect_left(known, start) : bisect_left(known, start + "\U0010ffff")]
