"""The people of one chat, and where its messages name them."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from eed_assist.privacy.detectors.companies import company_words, could_be_a_company
from eed_assist.privacy.detectors.message import MessageAnalysis
from eed_assist.privacy.detectors.names import BEFORE_NAME, HONORIFIC, TITLES
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.slots import PEOPLE
from eed_assist.privacy.words import COMMON, GIVEN_NAMES, WORD, pieces, words_of

Edit = tuple[int, int, str]  # start, end, and the slot that takes the place

_UNSPACED = re.compile("[\u3040-\u9fff]|[가-힣]")
_JOINED = re.compile("([A-Z][a-z]{3,})([A-Z][a-z]{3,})")  # JaneAusten, but not DeShawn
_HONORIFIC = re.compile(HONORIFIC)
_BEFORE_NAME = BEFORE_NAME | {"ok", "okay", "sorry", "am"}
_OPENING_VERBS = cue_words("opening_verbs")


def natural(name: str) -> str:
    """A name in its usual letter case: "Ann Lee" for both "ann lee" and "ANN LEE"."""
    return " ".join(
        word.title() if word.islower() or (word.isupper() and len(word) > 2) else word
        for word in name.split()
    )


def _alike(word: str, name: str) -> bool:
    slips = 2 if len(name) >= 8 else 1
    return len(name) >= 5 and OSA.distance(word, name, score_cutoff=slips) <= slips


class People:
    """The words that stand for people in one chat, and the names to fill slots with."""

    def __init__(self, lexicon: Lexicon):
        self.lexicon = lexicon
        self.kinds: dict[str, str] = {}  # word in lower case -> slot
        self.unspaced: dict[str, str] = {}  # the same for names that are not words of their own
        self.values: dict[str, str] = {}  # slot -> text
        self.supplied: dict[str, list[str]] = {}  # slot -> the names that the customer gave
        self.cued: set[str] = set()  # the words that a cue showed beyond doubt
        self.company: set[str] = set()  # the words of the name that a shared mailbox writes under
        self.plain: set[str] = set()  # those of an agent's name that are only words in lower case

    def copy(self) -> "People":
        other = People(self.lexicon)
        other.kinds, other.unspaced = self.kinds.copy(), self.unspaced.copy()
        other.values = self.values.copy()
        other.company, other.plain = self.company, self.plain.copy()
        return other

    def add(self, name: str, kind: str) -> None:
        """Note a name as `kind`. The customer's ("name") is split into first name and surname."""
        if kind == "name" and (joined := _JOINED.fullmatch(name)):
            self.kinds.setdefault(name.lower(), "full_name")
            name = " ".join(joined.groups())
        if kind == "agent_name":
            name = " ".join(part for part in name.split() if not self._is_company(part))
            if could_be_a_company(words := words_of(name), self.lexicon):
                self.plain.update(set(words) - GIVEN_NAMES)
        parts = name.split()
        if not parts:
            return
        self.cued.update(WORD.findall(name.lower()))
        if _UNSPACED.match(name):
            self._add_unspaced(name, kind)
            return
        first = WORD.findall(parts[0].lower())
        known = self.values.get("name", "").lower()
        if kind == "name" and known in ("", parts[0].lower()) and "full_name" not in self.values:
            self.values["name"] = natural(parts[0])
            if len(parts) > 1:
                self.values["full_name"] = natural(name)
                self.values["surname"] = natural(" ".join(parts[1:]))
        elif kind in ("surname", "agent_name", "username"):
            self.values.setdefault(kind, name if kind == "username" else natural(name))
        for word in WORD.findall(name.lower()):
            self.kinds.setdefault(word, "surname" if kind == "name" and word not in first else kind)

    def _add_unspaced(self, name: str, kind: str) -> None:
        if kind == "name" and len(name) == 1:
            kind = "surname"
        self.unspaced.setdefault(name, kind)
        self.values.setdefault(kind, name)
        if kind == "name":
            self.values.setdefault("full_name", name)
            for part in name.split():
                self.unspaced.setdefault(part, "surname")
            self.unspaced.setdefault(name[0], "surname")  # masked only before an honorific
            self.values.setdefault("surname", name.split()[0] if " " in name else name[0])

    def suspect(self, words: Sequence[str], kind: str) -> None:
        """Mask words that may be a name, without ever greeting anyone by them."""
        for place, word in enumerate(words):
            known = self.unspaced if _UNSPACED.match(word) else self.kinds
            if kind != "agent_name" or not self._is_company(word):
                known.setdefault(word, "surname" if place and kind == "name" else kind)

    def add_mailbox(self, author: str, address: str) -> None:
        """Note the company's name, if agents write under it. It is then no agent's."""
        self.company |= company_words(author, address, self.lexicon)

    def _is_company(self, part: str) -> bool:
        """Whether a part of a name is the company's. An agent may share a given name with it."""
        named = part.lower() in GIVEN_NAMES
        return bool(self.company) and not named and self.company.issuperset(words_of(part))

    def add_author(self, author: str, agent: bool) -> None:
        """Note a helpdesk's author field, which may hold a name, a handle or just "Visitor 12"."""
        if "@" in author or any(map(str.isdigit, author)) or "_" in author:
            for word in WORD.findall(author.partition("@")[0].lower()):
                if len(word) > 2 and word not in self.lexicon.known:
                    self.kinds.setdefault(word, "agent_name" if agent else "name")
            return
        main, _, aside = author.partition("(")
        person = aside.rstrip(") ") if agent and self._is_company(main) else main  # Acme (Priya)
        surname, comma, first = person.partition(",")
        words = (f"{first} {surname}" if comma else surname).split()
        name = [word for word in words if word.lower().rstrip(".") not in COMMON]
        team = len(name) < len(words) and all(word.lower() in self.lexicon.known for word in name)
        if not (agent and team):  # "Acme Support" is nobody
            self.add(" ".join(name[:4]), "agent_name" if agent else "name")

    def add_variants(self, unknown: set[str]) -> None:
        """Note words that misspell a name or are built from one, and names from other chats."""
        for word in sorted(unknown - self.kinds.keys()):
            for name, kind in self.kinds.items():
                if kind in PEOPLE and name not in self.lexicon.ordinary:
                    if _alike(word, name) and not word.endswith(name):
                        self.kinds[word] = kind
                        break
                    if len(name) > 3 and name in word:
                        self.kinds[word] = "username"
                        break
            else:
                if self.lexicon.is_name(word):
                    self.kinds[word] = "person"
            # So many names mean a pasted list. Those found are still masked, but no more variants
            # are sought.
            if len(self.kinds) > 200:
                return

    def within(self, token: str) -> bool:
        """Whether a string with digits, or a link, is built from a name, as jdoe1 is."""
        letters = "".join(filter(str.isalpha, token))
        return any(
            name in letters and (len(name) > 3 or 0 <= len(letters) - len(name) <= 1 < len(name))
            for name in self.kinds
            if name not in self.lexicon.ordinary or len(letters) - len(name) <= 2
        )

    def edits(self, message: MessageAnalysis) -> Iterator[Edit]:
        """Where a message names these people."""
        for name, kind in sorted(self.unspaced.items(), key=lambda item: -len(item[0])):
            start = message.rest.find(name)
            while start >= 0:
                end = start + len(name)
                titled = _HONORIFIC.match(message.rest, end)
                if len(name) > 1 or titled or message.rest.endswith("姓", 0, start):
                    yield start, end, kind
                start = message.rest.find(name, end)
        if not self.kinds.keys().isdisjoint(message.words):
            yield from self._word_edits(pieces(message.rest))

    def _word_edits(self, parts: list[str]) -> Iterator[Edit]:
        kinds = [self.kinds.get(part.lower()) if at % 2 else None for at, part in enumerate(parts)]
        at, offset = 1, len(parts[0])
        while at < len(parts):
            last = at
            if kind := kinds[at]:
                while last + 2 < len(parts) and parts[last + 1] in (" ", "  ", "-", "'", "’"):
                    then = kinds[last + 2]
                    if then == "surname" and kind in ("name", "full_name"):
                        kind = "full_name"
                    elif then != kind or parts[last].lower() == parts[last + 2].lower():
                        break
                    last += 2
            end = offset + sum(map(len, parts[at : last + 1]))
            if kind and (last > at or self._is_name_here(parts, at)):
                yield offset, end, kind
            at, offset = last + 2, end + len(parts[last + 1])

    def _is_name_here(self, parts: list[str], at: int) -> bool:
        """Tells "Thanks, Bill" from "your bill", and "Hope, one moment" from "Hope that helps"."""
        word, gap, after = parts[at], parts[at - 1].strip(" "), parts[at + 1].strip(" ")
        low, before = word.lower(), parts[at - 2].lower() if at > 1 else ""
        plain = word in self.plain and self.kinds[low] == "agent_name"
        if low not in self.lexicon.ordinary and len(word) > 1 and not plain:
            return True
        if low in COMMON or len(word) == 1 or (low == "don" and after in ("'", "’")):
            return False
        closed = bool(after) or at + 2 == len(parts)
        if not before or (gap[-1:] in (".", "!", "?", "\n") and before not in TITLES):
            return closed
        if word[0].isupper():
            return closed or gap != "," or low not in _OPENING_VERBS
        introduced = (
            before in ("is", "s", "m") and at > 3 and parts[at - 4].lower() in ("name", "i")
        )
        return introduced or (closed and (gap == "," or before in _BEFORE_NAME))
