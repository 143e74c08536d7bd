"""Which chats each entry of a lexicon was learned from, so that it can be erased with them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.wording import SHARED_DETAIL, SHARED_WORD

# By field, the fewest chats that must be left for an entry to stay. One that lets text through
# needs as many as it took to learn it. One that masks text stays for as long as any chat shows it.
FEWEST_SOURCES = {
    "words": SHARED_WORD,
    "proper": SHARED_WORD,
    "facts": SHARED_DETAIL,
    "placed_facts": SHARED_DETAIL,
    "mentions": SHARED_WORD,
    "varying_places": 1,
    "confirming": 1,
    "names": 1,
    "personal": 1,
}


class Sources:
    """Chats are numbered in the order in which they were read."""

    def __init__(self) -> None:
        self._chats = {field: defaultdict[str, list[int]](list) for field in FEWEST_SOURCES}
        self._chats["proper"] = self._chats["words"]  # they are told apart only at the end

    def add(self, field: str, entries: Iterable[str], chat: int) -> None:
        chats = self._chats[field]
        for entry in entries:
            chats[entry].append(chat)

    def of(self, lexicon: Lexicon) -> Iterator[tuple[str, str, set[int]]]:
        """Each entry's field, text and chats."""
        for field, chats in self._chats.items():
            for entry in sorted(getattr(lexicon, field)):
                yield field, entry, set(chats[entry])


def without_entries(lexicon: Lexicon, dropped: Mapping[str, Collection[str]]) -> Lexicon:
    """The lexicon without some entries, which `dropped` lists by the lexicon's fields."""
    sets = {
        field: getattr(lexicon, field).difference(entries)
        for field, entries in dropped.items()
        if field != "personal"
    }
    gone = dropped.get("personal", ())
    personal = {word: kind for word, kind in lexicon.personal.items() if word not in gone}
    return replace(lexicon, personal=personal, **sets)
