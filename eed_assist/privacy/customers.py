"""Telling when chats are one customer's, or copies of one chat, so that they count once.

An identifier is a hash of an address, a phone number or a full name. A witness is a group of chats
that counts as one customer. Chats are joined this readily only for counting, where a wrong join
does no harm beyond making a wording seem rarer.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from eed_assist.chat import Turn, digest
from eed_assist.privacy.pseudonyms import pseudonym_of
from eed_assist.privacy.words import COMMON, words_of
from eed_assist.text import UNSPACED, folded

# An identifier with more chats than this is probably a contact form's or a whole company's. Every
# ten of its chats then count as one customer.
CHATS_PER_WITNESS = 10
OPENING_BYTES = 16  # Once the customer has written this much, they have said more than a greeting.

_NUMBER = re.compile(r"(\d+)(?:/(\d+))?")
_PHONE = re.compile(r"(?:\w+:)?[\d\s()+./-]{7,}")  # also "whatsapp:+44 7700 900123"
# Only the last digits are compared, since they are the same with a country code and without.
_PHONE_DIGITS = 9
_UNSPACED_NAME = re.compile(f"[{UNSPACED}가-힣] ?[{UNSPACED}가-힣]{{1,3}}")


class Customer(NamedTuple):
    """Whose chat it is.

    A pack holds no identifiers, only the witness that the lead's home found.
    """

    identifiers: Sequence[int] = ()
    pack_witness: int | None = None
    # How many packs the chat had come through before this one. Chats from different homes may be
    # one customer's, so each group is counted apart.
    pack_group: int = 0


def witness_of(identifier: int, chats_before: int) -> int:
    """The witness of an identifier's next chat: the same for each ten in a row."""
    return identifier ^ chats_before // CHATS_PER_WITNESS


def witnesses_to_join(
    chats_before: Mapping[int, int], witnesses_with: Callable[[int], Iterable[int]]
) -> list[int]:
    """The witnesses that a new chat shows to be one. The chat and the others join the first.

    `chats_before` has, for each of the chat's identifiers, the number of earlier chats with it.
    An identifier that has ten chats already joins no more, or a form would join all its users.
    """
    personal = (each for each, chats in chats_before.items() if 0 < chats < CHATS_PER_WITNESS)
    found = {witness for each in personal for witness in witnesses_with(each)}
    return sorted(found) or [witness_of(*max(chats_before.items(), key=lambda item: item[1]))]


def numbered(turns: Sequence[Turn], witness: int, group: int = 0) -> tuple[Turn, ...]:
    """A masked chat with its witness's number on it, so that a pack counts it as the lead's home
    did.
    """
    number = f"{witness}/{group}" if group else str(witness)
    return *(msgspec.structs.replace(turn, address=number) for turn in turns[:1]), *turns[1:]


def pack_customer(turns: Sequence[Turn]) -> Customer:
    """The customer of a chat that was `numbered`. For any other chat it has no witness."""
    found = _NUMBER.fullmatch(turns[0].address or "") if turns else None
    return Customer((), int(found[1]), int(found[2] or 0)) if found else Customer()


def identifiers_of(turns: Sequence[Turn], full_name: str, contacts: Iterable[str]) -> list[int]:
    """A chat's identifiers, of which there is at least one. The surest comes first.

    `full_name` and `contacts` are the customer's name and addresses as the chat's text gives them.
    """
    if carried := pseudonym_of(turns).identifiers:
        return list(dict.fromkeys(carried))
    asked = [turn for turn in turns if turn.role == "customer"]
    authors = [turn.author for turn in asked if turn.author and _is_one_person(turn.author)]
    given = [*(turn.address for turn in asked), *authors, full_name, *contacts]
    if texts := [_normalised(text) for text in dict.fromkeys(given) if text]:
        return [digest("customer", text) for text in dict.fromkeys(texts)]
    # A copy that was exported earlier is shorter, but starts alike at the same minute.
    if asked and asked[0].time:
        return [digest("chat", asked[0].time[:16], folded(asked[0].text))]
    return [digest("chat", *_opening(turns))]


def _is_one_person(author: str) -> bool:
    """Whether an author's name stands for one person.

    A first name or "Website visitor" does not.
    """
    several_words = len(set(words_of(author)) - COMMON) > 1
    return several_words or any(map(str.isdigit, author)) or bool(_UNSPACED_NAME.fullmatch(author))


def _normalised(text: str) -> str:
    """One spelling for a phone number, and for both "Raman, Priya" and "Priya Raman"."""
    if _PHONE.fullmatch(text) and (digits := re.sub(r"\D", "", text)):
        return digits[-_PHONE_DIGITS:]
    return " ".join(sorted(folded(text.replace(",", " ")).split()))


def _opening(turns: Sequence[Turn]) -> Iterator[str]:
    """A chat's messages up to the first answer to more than a greeting, which a copy has too."""
    asked = 0
    for turn in turns:
        yield folded(turn.text)
        if turn.role == "customer":
            asked += len(turn.text.encode())
        elif asked >= OPENING_BYTES:
            return
