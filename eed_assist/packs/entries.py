"""Turning an agent's chats and rules into what may go to the lead: masked, and with no record."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import groupby

from msgspec.structs import replace
from sqlite_utils import Database

from eed_assist.chat import Chat, Turn
from eed_assist.errors import UserError
from eed_assist.packs.screening import rule_masker, shown_texts, shown_values
from eed_assist.privacy.fields.in_view import with_records_as_slots
from eed_assist.privacy.masker import Masker
from eed_assist.privacy.pseudonyms import Pseudonym
from eed_assist.privacy.slots import slot
from eed_assist.privacy.tokens import words_in
from eed_assist.privacy.wording import SharedWording
from eed_assist.retrieval.index import Index
from eed_assist.store.erased_terms import searched_texts, term_for
from eed_assist.store.live import Offer
from eed_assist.store.proposals import Proposal
from eed_assist.store.rules import Rule, all_rules
from eed_assist.store.staging import own_stored_chats
from eed_assist.store.usage import edited_offer
from eed_assist.suggest.rules.rulebook import Rulebook

_LONGEST_DETAIL = 4  # words, as in a full name or a phone number in groups
_EDGES = "\"'“”‘’()<>[].,;:!?"


class EntryMaker:
    """`salt` is the lead's."""

    def __init__(self, db: Database, index: Index, salt: str) -> None:
        self._db, self._index, self._salt = db, index, salt
        self._rules, metadata = all_rules(db), index.metadata
        self._known = shown_values(db, index)
        lexicon = dataclasses.replace(index.lexicon, facts=index.lexicon.facts | self._known)
        self._masker = Masker(lexicon, metadata.hide, metadata.keep)
        trusted = *metadata.keep, *Rulebook(self._rules).approved_texts
        self._wording = SharedWording(index.customers_told, trusted)

    def masked_chat(self, chat: Chat) -> Chat:
        """The chat with a pseudonym for its customer. Only the agent's own replies keep a name."""
        subject, texts = self._masked_texts(chat)
        turns = [
            replace(turn, text=text, address=None, record=None, state=())
            for turn, text in zip(chat.turns, texts, strict=True)
        ]
        turns = [turn if turn.outcome else replace(turn, author=None) for turn in turns]
        masked = replace(chat, turns=tuple(turns), subject=subject)
        details = sorted({*self._hashes(_taken_out(chat, masked))})
        first = next(place for place, turn in enumerate(turns) if turn.role == "customer")
        identifiers = self._masker.read(chat.turns).identifiers
        turns[first] = replace(turns[first], address=Pseudonym(identifiers, details).address)
        return replace(masked, turns=tuple(turns))

    def edited_from(self, chat: Chat, masked: Chat) -> dict[str, Offer]:
        """By the time of each edited reply, its suggestion, masked as if that had been sent."""
        found = {}
        for place, (turn, sent) in enumerate(zip(chat.turns, masked.turns, strict=True)):
            if turn.time and (offer := edited_offer(self._db, chat.key, turn)):
                turns = (
                    *chat.turns[:place],
                    replace(turn, text=offer.text),
                    *chat.turns[place + 1 :],
                )
                text = self._masked_texts(replace(chat, turns=turns))[1][place]
                if offer.source != "article":
                    text = self._without_unshared(text, sent.text)
                found[turn.time] = replace(offer, text=text)
        return found

    def proposals(self, rules: Sequence[Rule], agent: str) -> tuple[Proposal, ...]:
        """A detail becomes a slot and holds nothing back, since the lead reads each proposal."""
        mask = rule_masker(
            self._rules,
            self._index.lexicon,
            lambda: (stored.chat for stored in own_stored_chats(self._db)),
            self._shown,
            self._known,
        )
        today = date.today().isoformat()
        masked = (mask(rule).rule for rule in rules)
        return tuple(Proposal(r.kind, r.text, r.replacement, r.title, agent, today) for r in masked)

    def _shown(self) -> Iterator[Chat]:
        """What masking lets through, also in the chats that are still open and not yet indexed."""
        yield from shown_texts(self._db, self._index)
        for chat in (stored.chat for stored in own_stored_chats(self._db)):
            if not self._index.chat(chat.key):
                yield Chat(chat.id, tuple(Turn("agent", t) for t in self._masked_texts(chat)[1]))

    def _masked_texts(self, chat: Chat) -> tuple[str, list[str]]:
        """The subject and each message. They are masked together, as one may echo another."""
        subject = [Turn("customer", chat.subject)] if chat.subject else []
        turns, _ = with_records_as_slots([*subject, *chat.turns], self._index.metadata.fields)
        texts = [turn.text for turn in self._masker.mask(turns)]
        return "".join(texts[: len(subject)]), texts[len(subject) :]

    def _without_unshared(self, suggestion: str, sent: str) -> str:
        """The words that the agent took out of a one-off may be another customer's."""
        for start, end in reversed(self._wording.unshared(suggestion, words_in(sent))):
            suggestion = suggestion[:start] + slot("detail") + suggestion[end:]
        return suggestion

    def _hashes(self, texts: Iterator[str]) -> Iterator[int]:
        for text in set(texts):
            with suppress(UserError):  # it is too short for `forget` to look for
                yield from term_for(text, self._salt).hashes


def _taken_out(chat: Chat, masked: Chat) -> Iterator[str]:
    """The words and short phrases of a chat that its masked form lacks."""
    shown = {word for _, text in searched_texts(masked) for word in text.split()}
    for _, text in searched_texts(chat):
        for is_shown, run in groupby(text.split(), shown.__contains__):
            words = [] if is_shown else list(run)
            for start, word in enumerate(words):
                yield from re.findall(r"\w+", word)
                for end in range(start + 1, min(start + _LONGEST_DETAIL, len(words)) + 1):
                    yield " ".join(words[start:end]).strip(_EDGES)
