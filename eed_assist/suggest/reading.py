"""Turning a caller's chat into a `SuggestionContext`: its limits, its record and its masks."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from msgspec.structs import replace

from eed_assist.chat import MAX_MESSAGE_CHARS, MAX_TURNS, Turn
from eed_assist.errors import UserError
from eed_assist.language.message import read_message
from eed_assist.privacy.abridging import abridged
from eed_assist.privacy.fields.in_view import with_records_as_slots
from eed_assist.privacy.fields.values import flat
from eed_assist.privacy.masker import MaskedChat, Masker
from eed_assist.records.choosing import RecordChoice
from eed_assist.suggest.catalog import ReplyCatalog
from eed_assist.suggest.context import SuggestionContext, searched_turns
from eed_assist.suggest.resources import Resources
from eed_assist.text import printable

TOO_LONG = f"A message may hold {MAX_MESSAGE_CHARS:,} characters: shorten this one."


class ChatReader:
    """It belongs to one state of the resources, and is made again when they change."""

    def __init__(self, resources: Resources, catalog: ReplyCatalog, lookup_seconds: float) -> None:
        self._resources, self._catalog, self._lookup_seconds = resources, catalog, lookup_seconds
        index = resources.index
        kept = (*index.metadata.keep, *catalog.rules.approved_texts)
        self._masker = Masker(index.lexicon, index.metadata.hide, kept)

    def record(self, turns: Sequence[Turn], given: Mapping[str, Any] | None = None) -> RecordChoice:
        """The record that the caller has `given`, or else the one that is found for the chat."""
        finder = self._resources.records
        if given is not None or not finder:
            return RecordChoice(fields=flat(given or {}))
        return finder.choice(_within_limits(turns), self._lookup_seconds)

    def masked(self, turns: Sequence[Turn]) -> MaskedChat:
        return self.context(turns, self.record(turns)).masked

    def template(self, turns: Sequence[Turn], text: str) -> str:
        """The chat is not abridged here: a detail that was not read would be saved as it stands."""
        whole = []
        for turn in _within_limits(turns):
            # A reply that was sent is in the chat, where its own prices would count as quoted.
            rest = turn.text.replace(text, "") if turn.role == "agent" else turn.text
            whole.append(replace(turn, text=checked(rest)))
        return self._mask(whole, self.record(turns)).mask(checked(text))

    def context(
        self, turns: Sequence[Turn], choice: RecordChoice, focus: str = "", **options: Any
    ) -> SuggestionContext:
        """With a `focus`, it is as if the customer had asked that alone, in the same chat."""
        turns, unsure = abridged(_within_limits(turns), self._masker.lexicon.known)
        masked = self._mask(turns, choice, unsure)
        searched = searched_turns(masked, self._catalog.articles)
        if focus:
            turns, masked = [Turn("customer", checked(focus))], copy(masked)
            searched = [Turn("customer", masked.mask(turns[0].text), state=masked.record.state)]
            masked.turns = tuple(searched)
        message = read_message(searched, turns)
        options |= {"sign_off": self._resources.sign_off, "one_paragraph": bool(focus)}
        return SuggestionContext(
            turns, masked, message, self._catalog, record_check=choice.check, **options
        )

    def _mask(self, turns: Sequence[Turn], choice: RecordChoice, unsure: int = 0) -> MaskedChat:
        usage = self._resources.index.metadata.fields
        slotted, record = with_records_as_slots(turns, usage, choice.fields)
        return self._masker.read(slotted, self._resources.agent_name, unsure, record)


def checked(text: str) -> str:
    """A draft or a query without control characters. One that is too long is refused."""
    if len(text) > MAX_MESSAGE_CHARS:
        raise UserError(TOO_LONG)
    return printable(text)


def _within_limits(turns: Sequence[Turn]) -> Sequence[Turn]:
    if len(turns) > MAX_TURNS:
        raise UserError(f"A chat may hold {MAX_TURNS:,} turns: pass the latest ones.")
    if any(len(turn.text) > MAX_MESSAGE_CHARS for turn in turns):
        raise UserError(TOO_LONG)
    return turns
