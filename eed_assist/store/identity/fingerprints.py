"""A chat reduced to what tells it from other chats, with none of its text.

Stored chats are compared in this form too, so that an erased one is known by the same rules.
"""

import re
import zlib
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache
from typing import Annotated

import msgspec

from eed_assist.chat import Chat, Turn, digest, parse_time
from eed_assist.privacy.slots import SLOT
from eed_assist.store.identity.stock_wording import VALUE, WORD, distinctive
from eed_assist.text import folded

LIVE = "live"  # the source of chats written in the app, here or on another machine
PACK = "pack"  # the source of a pack's chats. Their id is the key that they have at the lead's
# What follows NO_IDS in a source stands for a file whose chats had no ids. What follows
# NAMESAKE sets a chat apart from another chat with the same id.
NO_IDS, NAMESAKE = "#", "~"
WORD_BITS = 256  # A message's words are kept as a Bloom filter with this many bits.
DAY = 24 * 60  # in minutes

_NAMESAKE_MARK = re.compile(rf"{NAMESAKE}[0-9a-f]{{8}}$")
_NO_IDS_MARK = re.compile(rf"{NO_IDS}[0-9a-f]{{10}}$")
_NAME = re.compile(r"(?<=[^\s.!?:] )[A-ZÀ-ÞА-Я][^\W\d]+|\d+")  # capitalised in mid-sentence
_ADDRESS = re.compile(r"\w@\w|\d{7}")
# A form or a system that writes for many customers.
_RELAY = re.compile(
    r"(?i)(?:no|not)[-_.]?reply.*@|^(?:(?:web|contact)?[-_.]?forms?|notifications?|mailer.*"
    r"|postmaster|website|wordpress|anonymous|guest|visitor)@"
)
_LONG_ID = 12  # A chat id with this many characters is unlikely to be given by two systems.
# A shorter message id is ignored, since many exports number each chat's messages from 1.
_SHORTEST_ID = 6
# A message with fewer characters could be guessed, so its hash is cut to 14 bits, which many texts
# fit.
_GUESSABLE = 40
# A line's start of this length is long enough to be rare, and shorter than the width at which mail
# is wrapped.
_PROBE_CHARS = range(20, 49)


# Minutes since 1970. The bounds refuse a pack whose times lie outside the years 1 to 9999.
Minute = Annotated[int, msgspec.Meta(ge=-1_035_593_280, le=4_223_371_679)]


class MessageMark(msgspec.Struct, frozen=True, array_like=True, gc=False):
    agent: bool
    text: int  # a hash
    size: int  # characters, or 0 if other chats hold the same message
    words: int  # a bit for each word, shared with many other words
    length: int  # in words
    names: int  # the same for names and numbers
    value: bool  # it holds a long number or an e-mail address
    masked: bool  # it holds a slot
    minute: Minute | None
    id: int  # a hash, or 0
    distinctive: bool  # it is more than stock wording


class Fingerprint(msgspec.Struct, frozen=True, array_like=True):
    name: int  # a hash of its source and id
    long_id: bool  # too long for two systems to give it by chance
    live: bool
    messages: tuple[MessageMark, ...]
    span: tuple[Minute, Minute] | None  # its first and last minute
    authors: frozenset[int]  # hashes of the customers' names
    addresses: frozenset[int]


def given_source(source: str) -> str:
    """The source as the file gave it."""
    return _NAMESAKE_MARK.sub("", source) if NAMESAKE in source else source


def idless_format(source: str) -> str | None:
    """The format's name, if the chat came from a file that gave it no id."""
    mark = NO_IDS in source and _NO_IDS_MARK.search(given_source(source))
    return source[: mark.start()] if mark else None


def given_key(chat: Chat) -> int:
    """The key that the chat has in any home where no other chat holds it."""
    if chat.source == PACK and re.fullmatch("[0-9a-f]{16}", chat.id):
        return int(chat.id, 16)
    return digest(given_source(chat.source), chat.id)


def salted(salt: str, value: object, bits: int = 32) -> int:
    return digest(salt, str(value)) >> (63 - bits)


def fingerprint(chat: Chat, salt: str = "", common: Container[str] = ()) -> Fingerprint:
    """`common` holds folded messages that are no evidence, since other chats hold them too."""
    times = [parse_time(turn.time) for turn in chat.turns]
    minutes = [int(time.timestamp()) // 60 if time else None for time in times]
    dated = [minute for minute in minutes if minute is not None]
    span = (min(dated), max(dated)) if dated else None
    if span and not any(minute % DAY for minute in dated):  # the file gave only days
        span, minutes = (span[0], span[1] + DAY - 1), [None] * len(minutes)
    customers = [turn for turn in chat.turns if turn.role == "customer"]
    given = {turn.address or "" for turn in customers}
    addresses = {each for each in given if _ADDRESS.search(each) and not _RELAY.search(each)}
    # In a pack, the address field holds the number of the chat's witness.
    if chat.source == PACK:
        addresses = set()
    messages = zip(chat.turns, minutes, distinctive(chat.turns), strict=True)
    return Fingerprint(
        salted(salt, given_key(chat), 48),
        len(chat.id) >= _LONG_ID and idless_format(chat.source) is None,
        chat.source == LIVE,
        tuple(_mark(*each, salt, common) for each in messages),
        span,
        _hashes(salt, {turn.author for turn in customers}),
        _hashes(salt, addresses),
    )


def _hashes(salt: str, texts: Iterable[str | None]) -> frozenset[int]:
    return frozenset(salted(salt, folded(text), 16 if salt else 63) for text in texts if text)


def _mark(
    turn: Turn, minute: int | None, is_distinctive: bool, salt: str, common: Container[str]
) -> MessageMark:
    text = folded(turn.text)
    bare = SLOT.sub("", turn.text) if "{" in text else turn.text
    own, words = text not in common, WORD.findall(bare.casefold())
    return MessageMark(
        turn.role == "agent",
        salted(salt, text, 14 if salt and len(text) < _GUESSABLE else 48),
        len(text) * own,
        _bits(salt, words),
        len(words),
        _bits(salt, _NAME.findall(bare)) * own,
        own and bool(VALUE.search(bare)),
        bare != turn.text,
        minute,
        salted(salt, turn.id, 48) if turn.id and len(turn.id) >= _SHORTEST_ID else 0,
        own and is_distinctive,
    )


def _bits(salt: str, words: Iterable[str]) -> int:
    return sum({_bit(salt, word) for word in words})


@lru_cache(maxsize=1 << 16)
def _bit(salt: str, word: str) -> int:
    return 1 << digest(salt, word) % WORD_BITS


def probes(turns: Iterable[Turn]) -> Iterator[str]:
    """The starts of lines, which find a chat's copies however they were pasted or wrapped."""
    for turn in turns:
        for line in turn.text.splitlines():
            if start := folded(line[:200])[: _PROBE_CHARS[-1]]:
                yield start


def word_triples(turns: Iterable[Turn]) -> set[int]:
    """Hashes that find a chat's copies even where every line has a masked part."""
    found = set[int]()
    for turn in turns:
        words = WORD.findall(turn.text[:1000].casefold())
        starts = range(max(1, len(words) - 2))
        found.update(zlib.crc32(" ".join(words[at : at + 3]).encode()) for at in starts)
    return found


def is_rare(probe: str) -> bool:
    return len(probe) in _PROBE_CHARS
