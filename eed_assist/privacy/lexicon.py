"""What a team's history shows to be ordinary words, team facts and customers' own values."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property, lru_cache

import msgspec

from eed_assist.chat import digest
from eed_assist.errors import UserError
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON


@lru_cache(maxsize=50_000)
def fingerprint(*parts: str) -> str:
    """A hash that stands for a word or a place, so that the lexicon holds nobody's name as text."""
    return f"{digest('lexicon', *parts):x}"


@dataclass(frozen=True)
class Lexicon:
    words: frozenset[str] = frozenset()  # written in lower case in several chats
    proper: frozenset[str] = frozenset()  # the company, products, places: capitalised, not people
    facts: frozenset[str] = frozenset()  # keys of the prices, numbers and addresses told to many
    styles: dict[str, str] = field(default_factory=dict)  # how agents write a "date" and a "time"
    # The rest are fingerprints.
    placed_facts: frozenset[str] = frozenset()  # a place in a sentence, with the fact told there
    varying_places: frozenset[str] = frozenset()  # where customers are told different values
    mentions: frozenset[str] = frozenset()  # a word, with what several customers named after it
    # A kind of value, with a word that stood beside customers' values which agents then repeated.
    confirming: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()  # words that several chats showed to be people's names
    personal: dict[str, str] = field(default_factory=dict)  # words that vary, with their slots

    @cached_property
    def ordinary(self) -> frozenset[str]:
        return self.words | COMMON | AMBIGUOUS_NAMES

    @cached_property
    def known(self) -> frozenset[str]:
        return self.ordinary | self.proper

    def is_name(self, word: str) -> bool:
        return fingerprint(word) in self.names

    def for_pack(self) -> "Lexicon":
        """The lexicon without the hashes against which a guess about a customer could be tested."""
        return replace(self, names=frozenset(), personal={})

    def dumps(self) -> bytes:
        return msgspec.json.encode(self, order="sorted")

    @classmethod
    def loads(cls, data: bytes) -> "Lexicon":
        try:
            return msgspec.json.decode(data, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UserError(
                f"The list of team facts is damaged ({error}): run `eed-assist reindex --full`, "
                "or ask for a new pack."
            ) from error

    def merged(self, other: "Lexicon") -> "Lexicon":
        """What either history shows. Where their styles differ, this one's hold."""
        both = {f.name: getattr(other, f.name) | getattr(self, f.name) for f in fields(self)}
        return Lexicon(**both | {"proper": both["proper"] - both["words"]})
