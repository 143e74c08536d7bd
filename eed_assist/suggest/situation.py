"""All that is worked out once for a chat as it stands, and shared by suggestions and completions."""

from collections.abc import Sequence, Set
from functools import cached_property

from eed_assist.chat import Turn
from eed_assist.generation.generator import Decoded, Generator, Writing
from eed_assist.privacy.masker import Reading
from eed_assist.retrieval.phrasebook import Phrasebook
from eed_assist.suggest.exemplars import PastPair, past_pair
from eed_assist.suggest.pool import Library, Pool

RECALLED = 200
PHRASEBOOK_REPLIES = 300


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
        recalled = self.generator.recall(self.context, RECALLED) if self.generator else {}
        return self.library.pool(self.context, recalled, self.without)

    @cached_property
    def model_exemplars(self) -> list[PastPair]:
        """The past pairs that the model reads, found as they were in training."""
        if not self.generator or not (count := self.generator.manifest.exemplars):
            return []
        library, pool = self.library, self.pool
        if self.generator.manifest.query == "paper":
            hits = library.index.similar(self.context, 10 * count, "paper")
            places = list(
                zip(hits.replies, zip(hits.chats, hits.positions, strict=True), strict=True)
            )
        else:
            places = [(entry.reply.id, None) for entry in pool.entries[: 2 * count]]  # type: ignore[misc]
        found: list[PastPair] = []
        for reply, place in places:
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
    def phrasebook(self) -> Phrasebook:
        """How the likeliest replies go on."""
        likeliest = zip(self.pool.entries[:PHRASEBOOK_REPLIES], self.pool.weights, strict=False)
        return Phrasebook.of((e.offered, weight) for e, weight in likeliest if e.offered)
