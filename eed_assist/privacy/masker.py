"""Turning a chat's own details into slots."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cached_property, lru_cache

from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.privacy.customers import identifiers_of
from eed_assist.privacy.detectors.message import MessageAnalysis, analyse_message
from eed_assist.privacy.detectors.name_resolution import agent_means
from eed_assist.privacy.detectors.numbers import long_number, phone_key
from eed_assist.privacy.detectors.people import Edit, People
from eed_assist.privacy.detectors.redactions import with_slots
from eed_assist.privacy.detectors.values import KnownNumbers
from eed_assist.privacy.entities import ChatEntities
from eed_assist.privacy.fields.in_view import NO_RECORD, RecordInView
from eed_assist.privacy.filling.slot_values import SlotValues
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.mentions import personal_stretches
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.privacy.secrets.possible import mask_possible_secrets
from eed_assist.privacy.slots import NAMES, slot
from eed_assist.privacy.tokens import words_in

# Raise it when the same chats would be masked differently: indexes are then built again.
VERSION = 9

_PIECE = re.compile(r"[A-Za-z]+|\d+|\w")


def hide_pattern(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern, re.I)
    except (re.error, OverflowError, RecursionError) as error:
        raise UserError(
            f"{pattern!r} is not a regular expression ({error}): correct it, "
            "or put a backslash before each sign that stands for itself."
        ) from error
    if compiled.search(""):
        raise UserError(f"{pattern!r} matches empty text: make it match at least one character.")
    return compiled


class Masker:
    """`hide` holds regular expressions for further details, and `keep` phrases that are facts."""

    def __init__(self, lexicon: Lexicon, hide: Iterable[str] = (), keep: Iterable[str] = ()):
        self.lexicon = lexicon
        self._hide = [hide_pattern(pattern) for pattern in hide]
        self._keep = list(keep)
        self.analysed = lru_cache(maxsize=2048)(self._analyse)

    def mask(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        """A finished chat with its details as slots, and without its authors."""
        return self.without_personal_words(self.read(turns).turns)

    def read(
        self,
        turns: Sequence[Turn],
        agent_name: str = "",
        unsure: int = 0,
        record: RecordInView = NO_RECORD,
    ) -> "MaskedChat":
        """Mask a chat that is going on.

        No value in its first `unsure` turns fills a slot unasked.
        """
        return MaskedChat(self, turns, agent_name, unsure, record)

    def without_secrets(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        """Mask sure and possible secrets, except for texts that many customers' chats hold."""
        return mask_possible_secrets(scrub(turns), but=self.lexicon.facts)

    def without_personal_words(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        """The last step of `mask`.

        The current chat skips it, since the search needs those words.
        """
        if not self.lexicon.personal:
            return tuple(turns)
        replies = (turn.text for turn in turns if turn.role == "agent")
        found = (
            text[a:b] for text in replies for a, b, _ in personal_stretches(text, self.lexicon)
        )
        echoed = {word for value in found for word in value.split()}
        return tuple(
            turn.anonymous(
                self.personal_masked(turn.text, set() if turn.role == "agent" else echoed)
            )
            for turn in turns
        )

    def personal_masked(self, text: str, echoed: Set[str] = frozenset()) -> str:
        return self.apply(text, list(personal_stretches(text, self.lexicon, echoed)))

    def _analyse(self, text: str, agent: bool) -> MessageAnalysis:
        return analyse_message(with_slots(text, agent), agent, self.lexicon, self._hide)

    def with_repeats(self, message: MessageAnalysis, known: KnownNumbers) -> MessageAnalysis:
        """A message that is read again if it spells a `known` number in a way that hid it."""
        if known and message.spans and known.missed(message.text, message.spans):
            return analyse_message(message.text, message.agent, self.lexicon, self._hide, known)
        return message

    @cached_property
    def _kept_numbers(self) -> set[str]:
        return {phone_key(phrase) for phrase in self._keep if long_number(phrase)}

    @cached_property
    def _kept_with(self) -> dict[str, list[str]]:
        phrases = defaultdict(list)
        for phrase in map(str.lower, self._keep):
            for piece in set(_PIECE.findall(phrase)):
                phrases[piece].append(phrase)
        return phrases

    def _kept(self, text: str, start: int, end: int) -> bool:
        """Whether a stretch lies within a phrase that is to be kept, or spells such a number."""
        if long_number(text[start:end]) and phone_key(text[start:end]) in self._kept_numbers:
            return True
        piece = _PIECE.search(text[start:end].lower())
        return any(
            phrase in text[max(0, end - len(phrase)) : start + len(phrase)].lower()
            for phrase in self._kept_with.get(piece[0] if piece else "", ())
            if len(phrase) >= end - start
        )

    def apply(self, text: str, edits: list[Edit]) -> str:
        parts: list[str] = []
        done = 0
        for start, end, name in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done and not (self._keep and self._kept(text, start, end)):
                # After a dollar sign or a brace, a slot would read as code.
                lead = text[done:start]
                parts += lead, " " * lead.endswith(("$", "{")), slot(name)
                done = end
        return "".join(parts) + text[done:]


class MaskedChat:
    """A chat's masked turns, and the values that its slots stand for."""

    def __init__(
        self,
        masker: Masker,
        turns: Sequence[Turn],
        agent_name: str = "",
        unsure: int = 0,
        record: RecordInView = NO_RECORD,
    ):
        self._masker, self._agent_name, self._original = masker, agent_name, turns
        self._unsure, self.record = unsure, record
        turns = masker.without_secrets(turns)
        alone = [masker.analysed(t.text, t.role == "agent") for t in turns]
        self._numbers = KnownNumbers(span for message in alone for span in message.spans)
        self.messages = [masker.with_repeats(message, self._numbers) for message in alone]
        self.entities = entities = ChatEntities(turns, self.messages, masker.lexicon, agent_name)
        named = entities.people.kinds or entities.people.unspaced
        masked = []
        for turn, message in zip(turns, self.messages, strict=True):
            edits = entities.edits(message) if message.spans else []
            if named:
                edits += entities.people.edits(message)
            masked.append(turn.anonymous(masker.apply(message.text, edits)))
            entities.advance(message)
        self.turns: tuple[Turn, ...] = tuple(masked)

    @property
    def name(self) -> str | None:
        """The customer's name, as fully as it is known."""
        values = self.entities.people.values
        return values.get("full_name") or values.get("name") or values.get("surname")

    @property
    def identifiers(self) -> list[int]:
        """Hashes of who the customer is. Their other chats, and copies of this one, share some."""
        values, name = self.entities.values, self.entities.people.values.get("full_name", "")
        contacts = [*values.get("email", ()), *values.get("phone", ())]
        return identifiers_of(self._original, name, contacts)

    @cached_property
    def given(self) -> frozenset[str]:
        """The slots whose values the customer has supplied."""
        people = self.entities.people
        given = self.entities.given | people.supplied.keys()
        if "name" in given and "full_name" in people.values:
            given |= {"full_name", "surname"}
        return NAMES & given - {"agent_name"}

    @cached_property
    def slots(self) -> SlotValues:
        lexicon, name = self._masker.lexicon, self._agent_name
        return SlotValues(self.messages, self.entities, lexicon, name, self._unsure, self.record)

    @cached_property
    def words(self) -> frozenset[str]:
        """The words of this chat. A reply may repeat them even if no other customer shares them."""
        return frozenset[str]().union(*(words_in(message.text) for message in self.messages))

    def fill(self, template: str) -> str:
        """The template with this chat's values. A slot stays open unless its value is certain."""
        return self.slots.fill(template) if "{" in template else template

    def mask(self, text: str) -> str:
        """An agent's next reply in this chat, or the start of one, with its details as slots."""
        masker, text = self._masker, self.record.slotted(text)
        message = masker.analysed(masker.without_secrets([Turn("agent", text)])[0].text, True)
        message = masker.with_repeats(message, self._numbers)
        edits = self.entities.edits(message) + list(self._people_with(message).edits(message))
        text = masker.apply(message.text, edits)
        return masker.personal_masked(text) if masker.lexicon.personal else text

    def _people_with(self, message: MessageAnalysis) -> People:
        """The chat's people and any that a reply adds. Its last word may be only half typed."""
        people = self.entities.people
        if message.mentions:
            people = people.copy()
            for mention in message.mentions:
                if not mention.last and (kind := agent_means(mention, people.lexicon)):
                    people.add(mention.text, kind)
        return people
