"""What a team's history shows to be ordinary words and team facts."""

from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from eed_assist.errors import UserError
from eed_assist.privacy.words import COMMON, TWO_WAY


class _Stored(msgspec.Struct):
    words: list[str]
    proper: list[str]
    facts: list[str]
    plain: list[str]
    styles: dict[str, str]


@dataclass(frozen=True)
class Lexicon:
    """It lists what may be shown, never what may not, so it can travel with the masked history."""

    words: frozenset[str] = frozenset()  # written in lower case in several chats
    proper: frozenset[str] = frozenset()  # products and places: common, capitalised, and not people
    facts: frozenset[str] = frozenset()  # keys of the prices, numbers and addresses told to many
    plain: frozenset[str] = frozenset()  # keys of the harmless links and numbers that agents wrote
    styles: dict[str, str] = field(default_factory=dict)  # how agents write a "date" and a "time"
    # Words that several chats showed to be people's names. `dumps` leaves them out, so they serve
    # only while the history that they were learned from is being masked.
    names: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    @cached_property
    def ordinary(self) -> frozenset[str]:
        return self.words | COMMON | TWO_WAY

    @cached_property
    def known(self) -> frozenset[str]:
        return self.ordinary | self.proper

    def dumps(self) -> bytes:
        words, proper, facts, plain = map(sorted, (self.words, self.proper, self.facts, self.plain))
        return msgspec.json.encode(
            _Stored(words, proper, facts, plain, self.styles), order="sorted"
        )

    @classmethod
    def loads(cls, data: bytes) -> "Lexicon":
        try:
            stored = msgspec.json.decode(data, type=_Stored)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UserError(
                f"The list of team facts is damaged ({error}): run `eed-assist reindex --full`, "
                "or ask for a new pack."
            ) from error
        return cls(
            frozenset(stored.words),
            frozenset(stored.proper),
            frozenset(stored.facts),
            frozenset(stored.plain),
            stored.styles,
        )

    def merged(self, other: "Lexicon") -> "Lexicon":
        """What either history shows. Where their styles differ, this one's hold."""
        words = self.words | other.words
        return Lexicon(
            words,
            (self.proper | other.proper) - words,
            self.facts | other.facts,
            self.plain | other.plain,
            other.styles | self.styles,
            (self.names | other.names) - words - self.proper - other.proper,
        )
