"""Telling when chats are one customer's, or copies of one chat, so that they count once."""

from collections.abc import Iterator, Sequence

import msgspec

from eed_assist.chat import Turn, digest
from eed_assist.privacy.words import COMMON, words_of
from eed_assist.text import folded

# An address with more chats than this is a form's or a whole company's, so each so many count once.
CHATS_PER_WITNESS = 10
OPENING_BYTES = 16


def witness_of(customer: int, chats_before: int) -> int:
    """Who a customer's next chat counts as."""
    return customer ^ chats_before // CHATS_PER_WITNESS


def numbered(turns: Sequence[Turn], customer: int) -> tuple[Turn, ...]:
    """A masked chat that carries its customer's number, so that it counts as it did at home."""
    return *(msgspec.structs.replace(turn, address=str(customer)) for turn in turns[:1]), *turns[1:]


def number_of(turns: Sequence[Turn]) -> int | None:
    number = turns[0].address if turns else None
    return int(number) if number and number.isdecimal() else None


def customer_of(turns: Sequence[Turn], known_as: str = "") -> int:
    """A number that a customer's chats share. `known_as` is what the chat's text calls them."""
    first = next((turn for turn in turns if turn.role == "customer"), None)
    if first and first.address:
        return digest("customer", first.address.casefold())
    author = first.author if first and first.author else ""
    # A first name alone, or "Website visitor", is many people's.
    unique = any(map(str.isdigit, author)) or len(set(words_of(author)) - COMMON) > 1
    if name := (author if unique else known_as):
        return digest("customer", folded(name))
    # A copy that was exported earlier is shorter, but starts alike at the same minute.
    if first and first.time:
        return digest("chat", first.time[:16], folded(first.text))
    return digest("chat", *_opening(turns))


def _opening(turns: Sequence[Turn]) -> Iterator[str]:
    """A chat's messages up to the first answer to more than a greeting, which a copy has too."""
    asked = 0
    for turn in turns:
        yield folded(turn.text)
        if turn.role == "customer":
            asked += len(turn.text.encode())
        elif asked >= OPENING_BYTES:
            return
