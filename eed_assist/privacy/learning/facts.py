"""Learning which sums, dates, ids and contact details are the team's own, and no customer's.

A value's "place" is the wording around it in its sentence (see `variation.place_of`).
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from eed_assist.privacy.detectors.doubts import EASILY_MISREAD, neighbours
from eed_assist.privacy.detectors.message import MessageAnalysis
from eed_assist.privacy.detectors.sums_and_dates import styles_of
from eed_assist.privacy.entities import NEVER_FACTS, UNMASKED, ChatEntities
from eed_assist.privacy.learning.sources import Sources
from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.variation import (
    VARYING_VALUES,
    ValueMention,
    customers_by_value,
    explained_values,
    place_of,
)
from eed_assist.privacy.wording import SHARED_DETAIL, SHARED_WORD

# A value that has more than this share of the mentions in its place does not vary with the
# customer.
USUAL = 0.4
# If this many different values follow the same two words, they vary with the customer, whatever
# else their sentences say.
CROWDED = 8
# So many turns before a value are searched for what explains it, such as a product for a price.
REASON_TURNS = 4
# A word shows that a customer means the value beside it if agents repeated at least this share of
# such values.
TAKEN_UP = 0.3
# At least this share of the customers who were told a fact must have been told it where it does not
# vary.
STEADY = 0.75


def _lead(place: str) -> str:
    """The last two words before a value, or characters where there are no spaces."""
    before = place.partition("\n")[0]
    return " ".join(before.split()[-2:]) if " " in before else before[-2:]


def _fixed_values(mentions: Sequence[ValueMention], varying_from: int) -> set[str]:
    """The values of one place that do not vary with the customer."""
    counts = customers_by_value(mentions)
    if len(counts) < varying_from:
        return set(counts)
    usual = {key for key, count in counts.items() if count > USUAL * counts.total()}
    return usual | explained_values(mentions) if max(counts.values()) >= SHARED_WORD else usual


class FactCounts:
    """A fact is a value that many customers were told, and did not bring themselves."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._places: defaultdict[str, list[ValueMention]] = defaultdict(list)
        self._leads: defaultdict[str, list[ValueMention]] = defaultdict(list)
        self._brought: Counter[str] = Counter()
        # This counts the times that a value was told to a customer who had written it first.
        self._confirmed: Counter[tuple[str, str]] = Counter()
        self._beside, self._beside_taken = Counter[str](), Counter[str]()
        self._doubtful: defaultdict[str, set[int]] = defaultdict(set)
        self._styles: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(
        self,
        messages: Sequence[MessageAnalysis],
        entities: ChatEntities,
        customer: int,
        month: str,
        chat: int,
    ) -> None:
        self._brought.update(entities.brought)
        self._add_neighbours(messages, entities, chat)
        for at, message in enumerate(messages):
            for span in message.spans if message.agent else ():
                kind, key = entities.kind_of(span), span.key
                if kind in ("date", "time"):
                    text = message.text[span.start : span.end]
                    self._styles[kind].update(styles_of(kind, key, text))
                if kind in NEVER_FACTS or kind in UNMASKED:
                    continue
                place = place_of(message.rest, span.start, span.end)
                self._sources.add("placed_facts", [fingerprint(place, key)], chat)
                if key in entities.brought:
                    self._confirmed[place, key] += 1
                    continue
                # The month can explain a value too, since a new price is told from some day on.
                reasons = [
                    month,
                    *(one.rest for one in messages[max(0, at - REASON_TURNS) : at + 1]),
                ]
                self._sources.add("facts", [key], chat)
                self._sources.add("varying_places", [fingerprint(place)], chat)
                mention = ValueMention(key, customer, reasons)
                self._places[place].append(mention)
                self._leads[f"{kind} {_lead(place)}"].append(mention)

    def _add_neighbours(
        self, messages: Sequence[MessageAnalysis], entities: ChatEntities, chat: int
    ) -> None:
        """Count the words beside customers' values, and beside those that agents repeated."""
        taken = {span.key for message in messages if message.agent for span in message.spans}
        for message in (message for message in messages if not message.agent):
            for span in (span for span in message.spans if span.kind in EASILY_MISREAD):
                keys = {fingerprint(span.kind, word) for word in ("", *neighbours(message, span))}
                self._beside.update(keys)
                if span.key in taken:
                    self._beside_taken.update(keys)
                    self._sources.add("confirming", keys, chat)

    def add_doubtful(self, secrets: Iterable[str], customer: int, chat: int) -> None:
        """Count texts that look like passwords, to learn which of them many customers have.

        One that many customers' chats hold is no password.
        """
        for text in secrets:
            self._doubtful[text].add(customer)
            self._sources.add("facts", [text], chat)

    def added_to(self, lexicon: Lexicon) -> Lexicon:
        placed, varying, unsteady = set(), set(), set()
        for place, mentions in self._places.items():
            counts = customers_by_value(mentions)
            if len(counts) >= VARYING_VALUES:
                varying.add(fingerprint(place))
            fixed = _fixed_values(mentions, VARYING_VALUES)
            unsteady |= {one[:2] for one in mentions if one.value not in fixed}
            placed |= {
                fingerprint(place, key)
                for key in fixed
                if counts[key] >= max(SHARED_WORD, SHARED_DETAIL - self._confirmed[place, key])
            }
        told: defaultdict[str, set[int]] = defaultdict(set)
        for mentions in self._leads.values():
            fixed = _fixed_values(mentions, CROWDED)
            unsteady |= {one[:2] for one in mentions if one.value not in fixed}
            for key, customer, _ in mentions:
                told[key].add(customer)
        facts = (
            key
            for key, customers in told.items()
            if sum((key, customer) not in unsteady for customer in customers)
            >= max(SHARED_DETAIL, STEADY * len(customers), self._brought[key])
        )
        harmless = (text for text, seen in self._doubtful.items() if len(seen) >= SHARED_DETAIL)
        styles = {
            kind: min(counts, key=lambda style: (-counts[style], len(style), style))
            for kind, counts in self._styles.items()
            if counts
        }
        return replace(
            lexicon,
            facts=frozenset((*facts, *harmless)),
            styles=styles,
            confirming=frozenset(
                key for key, n in self._beside_taken.items() if n >= TAKEN_UP * self._beside[key]
            ),
            placed_facts=frozenset(placed),
            varying_places=frozenset(varying),
        )
