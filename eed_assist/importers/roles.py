"""The words that exports use for who is speaking, and the agents that the user names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from eed_assist.importers.reading import BOT, DELETED, DRAFT, EVENT, FAILED, NOTE
from eed_assist.importers.vocabulary import any_of, bare, word_lists
from eed_assist.text import folded

_WORDS = word_lists("roles")
_LEFT_OUT = {
    "bot": BOT,
    "note": NOTE,
    "event": EVENT,
    "draft": DRAFT,
    "deleted": DELETED,
    "failed": FAILED,
}
_ROLES = {
    bare(word): _LEFT_OUT.get(key, key.removesuffix("_in_exports"))
    for key, words in _WORDS.items()
    if key != "note_words"
    for word in words
}
_INTERNAL = re.compile(rf"\b{any_of(_WORDS['note_words'])}\b")


@lru_cache(maxsize=4096)
def role_of(word: str) -> str | None:
    """The role, the reason to leave the message out, or None for an unknown word."""
    if role := _ROLES.get(bare(word).rstrip("0123456789")):
        return role
    words = word.casefold().replace("_", " ")
    if _INTERNAL.search(words) or bare(word).endswith(("internalnote", "privatenote")):
        return NOTE
    # "Agent (Ann)", "Ann [customer]", "agent:42"
    labelled = {_ROLES.get(bare(part)) for part in re.split(r"[(\[:]| - ", words)} - {None}
    if BOT in labelled or words.endswith(" bot"):
        return BOT
    return labelled.pop() if len(labelled) == 1 else None


class Agents:
    """The speakers that the user named: by name, address, account id or `@domain`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = {folded(unicodedata.normalize("NFC", name)) for name in names}

    def include(self, author: str | None, handle: str | None) -> bool:
        known = [folded(author or ""), folded(handle or "")]
        known += ["@" + name.rpartition("@")[2] for name in known if "@" in name]
        return any(name and name in self._names for name in known)
