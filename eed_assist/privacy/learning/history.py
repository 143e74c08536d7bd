"""Learning a lexicon from a history: its ordinary words, its facts and its personal words."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from eed_assist.chat import Chat
from eed_assist.privacy.customers import witness_of
from eed_assist.privacy.detectors.names import BEFORE_NAME
from eed_assist.privacy.learning.facts import FactCounts
from eed_assist.privacy.learning.personal import with_personal_words
from eed_assist.privacy.learning.sources import Sources
from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.masker import MaskedChat, Masker
from eed_assist.privacy.secrets.possible import possible_secrets
from eed_assist.privacy.slots import PEOPLE
from eed_assist.privacy.wording import SHARED_DETAIL, SHARED_WORD
from eed_assist.privacy.words import AMBIGUOUS_NAMES, COMMON, GIVEN_NAMES, pieces, words_of

# Learning reads no more than these many characters, which bounds its time, its memory and the
# lexicon's size. The store gives chats in the order of their hashed keys, so it is a fair sample.
_FIRST_LOOK = 2_000_000
_PERSONAL_SAMPLE = 3_000_000  # Personal words are learned from this many characters.
_SAMPLE = 20_000_000  # Names and facts are learned from this many.

# A word is ordinary if at least this share of the chats with it have it in lower case.
LOWER_CASE_SHARE = 0.25
# A capitalised word is a name if cues mark it as one at least this many times for each other use.
CUED_SHARE = 0.25

_NOT_PROSE = re.compile(r"[\d@/_]")
_BEFORE_NAME = BEFORE_NAME | {"m", "regards"}


def _size(chat: Chat) -> int:
    return sum(len(turn.text) + 10 for turn in chat.turns)


def _sample(chats: Iterable[Chat], characters: int) -> Iterator[Chat]:
    for chat in chats:
        yield chat
        if (characters := characters - _size(chat)) < 0:
            return


def _vocabulary(chats: Counter[str], lower: Counter[str], words: Iterable[str]) -> Lexicon:
    """Sort words by whether they are often written in lower case."""
    learned = set(words) - COMMON
    ordinary = frozenset(word for word in learned if lower[word] >= LOWER_CASE_SHARE * chats[word])
    return Lexicon(ordinary, frozenset(learned - ordinary))


def _in_lower_case(text: str) -> set[str]:
    return set(pieces(text)[1::2])  # a capitalised word matches no key of the counts


def _brought_up(text: str) -> set[str]:
    """A reply's words, but for those in ids and addresses, or after a greeting or a title."""
    if _NOT_PROSE.search(text):
        text = " ".join(part for part in text.split() if not _NOT_PROSE.search(part))
    words = words_of(text)
    if _BEFORE_NAME.isdisjoint(words):
        return set(words)
    return {word for before, word in pairwise(["", *words]) if before not in _BEFORE_NAME}


def _first_look(chats: Iterable[Chat]) -> Lexicon:
    """The words that agents bring up themselves. A name, however common, is not one of them."""
    seen: Counter[str] = Counter()
    lower: Counter[str] = Counter()
    offered: Counter[str] = Counter()
    for chat in chats:
        heard: set[str] = set()
        own: set[str] = set()
        for turn in chat.turns:
            if turn.role == "agent":
                own |= _brought_up(turn.text) - heard
            else:
                heard.update(words_of(turn.text))
        seen.update(heard | own)
        offered.update(own)
        lower.update(_in_lower_case("\n".join(turn.text for turn in chat.turns)))
    enough = {word for word, count in offered.items() if count >= max(2, 0.1 * seen[word])}
    # Proper nouns are left to the second reading. If they were known now, the detectors would take
    # an agent's name for a product's.
    return Lexicon(_vocabulary(seen, lower, enough - GIVEN_NAMES).words)


class _WordCounts:
    """In how many chats each word stands as a word, and as a name."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.words: Counter[str] = Counter()
        self.lower: Counter[str] = Counter()
        self.names: Counter[str] = Counter()
        # This counts the chats in which it names someone other than an agent.
        self.customers: Counter[str] = Counter()
        self.by_customers: Counter[str] = Counter()

    def add(self, chat: MaskedChat, number: int) -> None:
        people, messages = chat.entities.people, chat.messages
        kinds = people.kinds
        names = {word for word in people.cued if kinds.get(word) in PEOPLE}
        names |= {word for word, kind in kinds.items() if kind in ("name", "surname")}
        # The company signs and is greeted as a person is, but agents also write of it.
        spoken_of = {
            word
            for message in messages
            for mention in message.mentions
            for word in mention.words
            if message.agent and mention.pattern in ("none", "set_off")
        }
        company = {word for word in spoken_of - GIVEN_NAMES if kinds.get(word) == "agent_name"}
        lower = _in_lower_case("\n".join(m.rest for m in messages))
        company |= {word for word in people.plain & lower if kinds.get(word) == "agent_name"}
        uncued = GIVEN_NAMES.intersection(kinds) - names
        words = set().union(*(m.words for m in messages)) - (kinds.keys() - company - uncued)
        self.words.update(words)
        self.lower.update(words & lower)
        self.names.update(names - company)
        self.customers.update(word for word in names if kinds[word] != "agent_name")
        asked = set().union(*(m.words for m in messages if not m.agent))
        self.by_customers.update(words & asked & GIVEN_NAMES)
        self._sources.add("words", words - COMMON, number)
        self._sources.add("names", map(fingerprint, names - company), number)

    def _is_name(self, word: str) -> bool:
        cued, others = self.names[word], self.words[word]
        if others and self.lower[word] >= LOWER_CASE_SHARE * others:
            return cued >= others
        if word in GIVEN_NAMES or others < SHARED_DETAIL:
            return cued >= CUED_SHARE * others
        return self.customers[word] >= CUED_SHARE * others  # the company signs every mail

    def _never_cued(self, word: str) -> bool:
        return self.words[word] >= SHARED_DETAIL and not self.names[word]

    def lexicon(self) -> Lexicon:
        names = {word for word in self.names if self._is_name(word)} - AMBIGUOUS_NAMES
        # A product or a company may bear a given name. Then customers write it too, or no cue does.
        common = {
            word
            for word, count in self.words.items()
            if count >= SHARED_WORD
            and (word not in GIVEN_NAMES or self.by_customers[word] > 1 or self._never_cued(word))
        }
        recurring = (word for word in names - COMMON if self.names[word] >= 2 and len(word) > 2)
        return replace(
            _vocabulary(self.words, self.lower, common - names),
            names=frozenset(map(fingerprint, recurring)),
        )


def learn(chats: Callable[[], Iterable[Chat]], sources: Sources | None = None) -> Lexicon:
    """Read the history twice: for a first idea of its words, then for its names and facts."""
    sources = sources or Sources()
    masker = Masker(_first_look(_sample(chats(), _FIRST_LOOK)))
    words, facts, seen = _WordCounts(sources), FactCounts(sources), Counter[int]()
    sample, room = [], _PERSONAL_SAMPLE
    for number, chat in enumerate(_sample(chats(), _SAMPLE)):
        masked = masker.read(chat.turns)
        if (room := room - _size(chat)) >= 0:
            keys = {span.key for message in masked.messages for span in message.spans}
            sample.append((chat.turns, masked.turns, keys.union(masked.entities.people.kinds)))
        words.add(masked, number)
        customer, month = masked.identifiers[0], (chat.time or "")[:7]
        witness = witness_of(customer, seen[customer])
        facts.add(masked.messages, masked.entities, witness, month, number)
        facts.add_doubtful(possible_secrets(chat.turns), witness, number)
        seen[customer] += 1
    lexicon = facts.added_to(words.lexicon())
    # Some of what was masked has turned out to be a fact, or no name.
    masker, unmasked = Masker(lexicon), lexicon.proper | lexicon.facts
    masked_again = [
        turns if unmasked.isdisjoint(found) else masker.mask(original)
        for original, turns, found in sample
    ]
    originals = [original for original, _, _ in sample]
    return with_personal_words(lexicon, masked_again, originals, sources)
