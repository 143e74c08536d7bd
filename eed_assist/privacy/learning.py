"""Learning from a history which words are ordinary and which values are team facts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from eed_assist.chat import Chat
from eed_assist.privacy.case import NEVER_FACTS, Case
from eed_assist.privacy.facts import QUANTITIES, frame, is_price_band
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.names import GREETINGS, TITLES
from eed_assist.privacy.notes import Note, Notebook
from eed_assist.privacy.quantities import styles_of
from eed_assist.privacy.slots import PEOPLE
from eed_assist.privacy.words import COMMON, TWO_WAY, pieces, words_of

# A fact is told to this many customers, and an ordinary word stands in this many chats.
SEVERAL = 3
# Learning reads no more than these many characters, which bounds its time, its memory and the
# lexicon's size. The store gives chats in the order of their hashed keys, so it is a fair sample.
_FIRST_LOOK = 2_000_000
_SAMPLE = 20_000_000

_NOT_PROSE = re.compile(r"[\d@/_]")
_BEFORE_NAME = {phrase.split()[-1] for phrase in GREETINGS} | TITLES | {"m", "regards"}


def _sample(chats: Iterable[Chat], characters: int) -> Iterator[Chat]:
    for chat in chats:
        yield chat
        characters -= sum(len(turn.text) + 10 for turn in chat.turns)
        if characters < 0:
            return


def _vocabulary(chats: Counter[str], lower: Counter[str], words: Iterable[str]) -> Lexicon:
    """Sort words by whether they are often written in lower case."""
    learned = set(words) - COMMON
    ordinary = frozenset(word for word in learned if lower[word] >= 0.25 * chats[word])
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
    enough = (word for word, count in offered.items() if count >= max(2, 0.1 * seen[word]))
    return _vocabulary(seen, lower, enough)


class _Tally:
    """Counts of chats, and of different customers, for each word and value."""

    def __init__(self, lexicon: Lexicon):
        self.notebook = Notebook(lexicon)
        self.lexicon = lexicon
        self.words: Counter[str] = Counter()
        self.lower: Counter[str] = Counter()
        self.names: Counter[str] = Counter()
        self.told: defaultdict[str, set[str]] = defaultdict(set)  # key -> a few of its customers
        self.public: set[str] = set()
        self.owned: Counter[str] = Counter()
        self.offered: Counter[str] = Counter()
        self.frames: Counter[tuple[str, str]] = Counter()
        self.framed: Counter[tuple[str, str, str]] = Counter()
        self.plain: Counter[str] = Counter()
        self.styles: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, chat: Chat) -> None:
        notes = self.notebook.notes(chat.turns)
        case = Case(chat.turns, notes, self.lexicon)
        people = case.people
        author = next((turn.author for turn in chat.turns if turn.role == "customer"), None)
        customer = people.values.get("full_name") or author or f"{chat.source} {chat.id}"
        for note in notes:
            if note.spans:
                self._add_values(note, case, customer)
            case.advance(note)
        words = set().union(*(note.words for note in notes)) - people.kinds.keys()
        self.words.update(words)
        self.lower.update(words & _in_lower_case("\n".join(note.rest for note in notes)))
        self.names.update(word for word, kind in people.kinds.items() if kind in PEOPLE)

    def _add_values(self, note: Note, case: Case, customer: str) -> None:
        for span in note.spans:
            kind, key = case.kind_of(span), span.key
            if kind == "day" or (key in case.said and not note.agent):
                continue
            if not note.agent:
                if kind not in QUANTITIES and kind not in ("token", "page"):
                    self.owned[key] += 1
                continue
            if kind in ("date", "time"):
                self.styles[kind].update(styles_of(kind, key, note.text[span.start : span.end]))
            if kind in ("token", "page"):
                self.plain[key] += key not in case.said
                continue
            words = frame(note, span) if kind in QUANTITIES else ""
            self.frames[kind, words] += 1
            if key in case.said and not is_price_band(note, span):
                continue
            told = case.stance(note, span, kind)
            handle = kind == "username" and note.text[span.start - 1 : span.start] == "@"
            if kind in NEVER_FACTS or (kind == "username" and not handle) or told == "case":
                self.owned[key] += kind not in QUANTITIES
                continue
            self.offered[key] += 1
            if kind in QUANTITIES:
                self.framed[kind, words, key] += 1
            if told == "public":
                self.public.add(key)
            if kind not in ("date", "time") and len(self.told[key]) < SEVERAL:
                self.told[key].add(customer)

    def result(self) -> Lexicon:
        names = {word for word, count in self.names.items() if count >= self.words[word]} - TWO_WAY
        common = (word for word, count in self.words.items() if count >= SEVERAL)
        vocabulary = _vocabulary(self.words, self.lower, set(common) - names)
        many = {key for key, customers in self.told.items() if len(customers) >= SEVERAL}
        facts = {key for key in many | self.public if self.offered[key] > self.owned[key]}
        for (kind, words, key), count in self.framed.items():
            usual = count >= max(SEVERAL, 0.5 * self.frames[kind, words])
            if usual and words and vocabulary.known.issuperset(words.split()):
                facts |= {key, f"{words} {key}"}
        plain = (
            key
            for key, count in self.plain.items()
            if count >= (1 if len(key) <= 4 or "." in key else 2)
        )
        return Lexicon(
            vocabulary.words,
            vocabulary.proper,
            frozenset(facts),
            frozenset(plain),
            {
                kind: min(counts, key=lambda style: (-counts[style], len(style), style))
                for kind, counts in self.styles.items()
                if counts
            },
            frozenset(word for word in names - COMMON if self.names[word] >= 2 and len(word) > 2),
        )


def learn(chats: Callable[[], Iterable[Chat]]) -> Lexicon:
    """Read the history twice: for a first idea of its words, then for its names and facts."""
    tally = _Tally(_first_look(_sample(chats(), _FIRST_LOOK)))
    for chat in _sample(chats(), _SAMPLE):
        tally.add(chat)
    return tally.result()
