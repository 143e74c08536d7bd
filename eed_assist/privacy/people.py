"""Who is who in a chat, from the clues of all its messages."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import OSA

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.names import GREETINGS, TITLES, Clue, find_clues
from eed_assist.privacy.notes import Note
from eed_assist.privacy.slots import PEOPLE
from eed_assist.privacy.words import COMMON, TWO_WAY, WORD, listed, pieces

Edit = tuple[int, int, str]  # start, end, and the slot that takes the place

_UNSPACED = re.compile("[\u3040-\u9fff]|[가-힣]")
_WHICH = listed("where which city location destination restaurant hotel brand movie song")
_DEALINGS = listed("meeting meet money transfer send pay payment bucks dollars gift")
_BEFORE_NAME = {phrase.split()[-1] for phrase in GREETINGS} | TITLES | listed("ok okay sorry am")
_ASKS = ("name", "person", "answer")
_PATIENCE = 6  # how many of the customer's messages may pass before the name that was asked for


def natural(name: str) -> str:
    """A name with the capitals that its owner left out, or without those they shouted."""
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
        self._lexicon = lexicon
        self.kinds: dict[str, str] = {}  # word in lower case -> slot
        self.unspaced: dict[str, str] = {}  # the same for names that are not words of their own
        self.values: dict[str, str] = {}  # slot -> text
        self.given: set[str] = set()

    def copy(self) -> "People":
        other = People(self._lexicon)
        other.kinds, other.unspaced = self.kinds.copy(), self.unspaced.copy()
        other.values = self.values.copy()
        return other

    def add(self, name: str, kind: str) -> None:
        """Note a name as `kind`. The customer's ("name") is split into first name and surname."""
        parts = name.split()
        if not parts:
            return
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
            for part in name.split() if " " in name else ():
                self.unspaced.setdefault(part, "surname")
            self.unspaced.setdefault(name[0], "surname")  # masked only before an honorific
            self.values.setdefault("surname", name.split()[0] if " " in name else name[0])

    def _add_author(self, author: str, agent: bool) -> None:
        """Note a helpdesk's author field, which may hold a name, a handle or just "Visitor 12"."""
        if "@" in author or any(map(str.isdigit, author)) or "_" in author:
            for word in WORD.findall(author.partition("@")[0].lower()):
                if len(word) > 2 and word not in self._lexicon.known:
                    self.kinds.setdefault(word, "agent_name" if agent else "name")
            return
        surname, comma, first = author.partition("(")[0].partition(",")
        words = (f"{first} {surname}" if comma else surname).split()
        name = [word for word in words if word.lower().rstrip(".") not in COMMON]
        team = len(name) < len(words) and all(word.lower() in self._lexicon.known for word in name)
        if not (agent and team):  # "Acme Support" is nobody
            self.add(" ".join(name[:4]), "agent_name" if agent else "name")

    def listen(
        self, notes: Sequence[Note], authors: Iterable[tuple[str, bool]], handles: Iterable[str]
    ) -> None:
        """Weigh a chat's clues, the most trusted first: the first name found is the one to fill.

        `authors` says of each whether it is an agent. `handles` are e-mail addresses and usernames.
        """
        weak = self._hear_customer(notes)
        for author, agent in authors:
            self._add_author(author[:200], agent)
        for note in notes:
            for clue in note.clues if note.agent else ():
                if kind := self.agent_means(clue):
                    typed = any(not n.agent and clue.words[0] in n.words for n in notes[:50])
                    self._take(clue, kind, note, sure=typed or clue.sign != "addressed")
                else:
                    weak.append((note, clue))
        if weak:
            self._second_thoughts(weak, " ".join(handles))
        self._add_variants(set().union(*[note.strange for note in notes]))

    def _hear_customer(self, notes: Sequence[Note]) -> list[tuple[Note, Clue]]:
        """Take the customer's strong clues, and return the others."""
        asked, patience, previous = "", 0, None
        weak: list[tuple[Note, Clue]] = []
        for note in notes:
            if note.agent:
                if note.asks and (wanted := [ask for ask in note.asks if ask in _ASKS]):
                    asked, patience = wanted[0], _PATIENCE if wanted[0] == "name" else 1
                previous = note
                continue
            if note.slots and not (PEOPLE | {"detail"}).isdisjoint(note.slots):
                patience = 0
            # An answer gets a close look even if every word of it is known.
            clues = note.clues or (find_clues(note.rest, self._lexicon) if patience else ())
            for clue in clues:
                kind = self._customer_means(note, clue, asked if patience else "", previous)
                if kind in (asked, "detail") and kind:
                    patience = 0
                if kind:
                    self._take(clue, kind, note)
                else:
                    weak.append((note, clue))
            patience = max(0, patience - 1)
        return weak

    def _take(self, clue: Clue, kind: str, note: Note, sure: bool = True) -> None:
        if kind == "name" and len(clue.words) == 1 and clue.words[0] in self.kinds:
            return
        # "thanks verymuch" is masked in case it is a name, but nobody is greeted with it.
        if not sure or (clue.sign == "greeted" and not clue.capital):
            for word in clue.words:
                known = self.unspaced if _UNSPACED.match(word) else self.kinds
                known.setdefault(word, kind)
            return
        self.add(clue.text, kind)
        if not note.agent:
            if kind == "person" and self.kinds.get(clue.words[0]) == kind:
                self.values[kind] = natural(clue.text)
            self.given.add(kind)
            if kind == "name" and "full_name" in self.values:
                self.given |= {"full_name", "surname"}

    def _either_means(self, clue: Clue, speaker: str, listener: str) -> str:
        sign, rare = clue.sign, clue.strange and clue.words[0] not in TWO_WAY
        proper = clue.words[0] not in self._lexicon.words or clue.words[0] in TWO_WAY
        if sign == "introduced" and (proper or clue.capital or clue.closed):
            return speaker
        if sign == "presented" and clue.strange:
            titled = clue.capital and natural(clue.text.lower()) == clue.text
            whole = rare and len(clue.words) == 2 and not clue.words[0].endswith(("ing", "ed", "ly"))
            return speaker if (titled and (clue.closed or rare)) or whole else ""
        if sign == "signed" and clue.capital and proper:
            return speaker
        if sign == "greeted" and (
            (clue.closed and (clue.capital or clue.strange)) or (rare and clue.capital)
        ):
            return listener
        if sign == "related" and clue.capital and proper:
            return "person"
        if sign == "username" and rare and len(clue.words) == 1:
            return "username"
        return "detail" if sign == "answer" and clue.closed and (rare or clue.capital) else ""

    def agent_means(self, clue: Clue) -> str:
        """The slot that a clue in an agent's message stands for, if the clue is enough alone."""
        if clue.sign == "titled" and (clue.capital or (clue.strange and clue.closed)):
            return "surname" if len(clue.words) == 1 else "name"
        if clue.sign == "told" and (clue.capital or clue.strange):
            return "name"
        if clue.sign == "addressed" and clue.strange and clue.capital and clue.closed:
            return "name" if clue.text.istitle() and len(clue.words) == 1 else ""
        return self._either_means(clue, "agent_name", "name")

    def _customer_means(self, note: Note, clue: Clue, asked: str, previous: Note | None) -> str:
        direct = previous is not None and asked in previous.asks
        proper = not any(w in self._lexicon.words and w not in TWO_WAY for w in clue.words)
        rare = clue.strange and not TWO_WAY.issuperset(clue.words)
        if asked and clue.sign not in ("introduced", "related", "username", "answer", "doctor"):
            several, placed = len(clue.words) > 1, clue.sign not in ("none", "recipient")
            if (
                (rare and several and (clue.capital or placed))
                or (direct and clue.sign == "alone" and (proper or clue.text.istitle()))
                or (direct and placed and proper and clue.capital and (clue.closed or several))
                or (direct and placed and rare and clue.closed)
            ) and not (clue.text.isupper() and not several and len(clue.text) > 7):
                if clue.sign != "greeted" or several:
                    return "detail" if asked == "answer" else asked
        offered = clue.sign == "alone" or (clue.sign == "set_off" and len(note.words) <= 5)
        if offered and rare and len(clue.words) == 2 and clue.closed and clue.text.istitle():
            if "name" not in self.values and not (previous and previous.words & _WHICH):
                return "name"
        if clue.sign == "titled" and clue.capital:
            return "person"
        if clue.sign == "recipient" and clue.capital and clue.strange and len(clue.words) <= 2:
            return "person" if not _DEALINGS.isdisjoint(note.words) else ""
        return self._either_means(clue, "name", "agent_name")

    def _second_thoughts(self, weak: list[tuple[Note, Clue]], handles: str) -> None:
        """Clues that are too weak alone, and that something else in the chat bears out."""
        names = self._lexicon.names
        addressed = {
            clue.words[0]
            for note, clue in weak
            if note.agent and clue.sign in ("greeted", "addressed")
        }
        for note, clue in weak:
            first, several = clue.words[0], len(clue.words) > 1
            if not clue.strange or len(clue.words) > 3 or clue.sign == "doctor":
                continue
            if self.kinds.get(first) == "name" or self.kinds.get(clue.words[-1]) == "surname":
                unsure = "name" not in self.values or (several and "full_name" not in self.values)
                if unsure and not note.agent and first not in TWO_WAY:
                    self.add(clue.text, "name")
            elif first in self.kinds or (first in TWO_WAY and not several):
                continue
            elif (
                first in names
                or (handles and (clue.capital or several) and len(first) > 3 and first in handles)
                or (first in addressed and not note.agent and clue.sign in ("presented", "alone"))
                or (first in addressed and not note.agent and several and clue.sign != "none")
                or (clue.sign == "presented" and clue.closed and note.words & GREETINGS)
            ):
                spoken_to = clue.sign in ("greeted", "addressed")
                own = spoken_to if note.agent else "name" not in self.values and several
                own = own or (first not in names and "name" not in self.values)
                speaker = "agent_name" if note.agent and clue.sign == "presented" else "name"
                self._take(clue, speaker if own else "person", note)

    def _add_variants(self, strange: set[str]) -> None:
        """Note words that misspell a name or are built from one, and names from other chats."""
        if not self.kinds and self._lexicon.names.isdisjoint(strange):
            return
        for word in sorted(strange - self.kinds.keys()):
            for name, kind in self.kinds.items():
                if kind in PEOPLE and name not in self._lexicon.ordinary:
                    if _alike(word, name):
                        self.kinds[word] = kind
                        break
                    if len(name) > 3 and name in word:
                        self.kinds[word] = "username"
                        break
            else:
                if word in self._lexicon.names:
                    self.kinds[word] = "person"
            if len(self.kinds) > 200:  # a list of people; each of them is still masked
                return

    def within(self, token: str) -> bool:
        """Whether a string with digits, or a link, is built from a name, as jdoe1 is."""
        letters = "".join(filter(str.isalpha, token))
        return any(
            name in letters and (len(name) > 3 or 0 <= len(letters) - len(name) <= 1 < len(name))
            for name in self.kinds
            if name not in self._lexicon.ordinary or len(letters) - len(name) <= 2
        )

    def edits(self, note: Note) -> Iterator[Edit]:
        """Where a message names these people."""
        for name, kind in sorted(self.unspaced.items(), key=lambda item: -len(item[0])):
            start = note.rest.find(name)
            while start >= 0:
                end = start + len(name)
                titled = note.rest.startswith(("先生", "女士", "小姐", "様", "さん"), end)
                if len(name) > 1 or titled or note.rest.endswith("姓", 0, start):
                    yield start, end, kind
                start = note.rest.find(name, end)
        if not self.kinds.keys().isdisjoint(note.words):
            yield from self._word_edits(pieces(note.rest))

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
        if before in ("dr", "doctor") and self.kinds[low] in ("name", "person"):
            return False
        if low not in self._lexicon.ordinary and len(word) > 1:
            return True
        if low in COMMON or len(word) == 1 or (low == "don" and after in ("'", "’")):
            return False
        closed = bool(after) or at + 2 == len(parts)
        if not before or (gap[-1:] in (".", "!", "?", "\n") and before not in TITLES):
            return closed
        if word[0].isupper():
            return closed or gap != "," or word.lower() not in ("hope", "will", "may")
        introduced = before in ("is", "s", "m") and at > 3 and parts[at - 4].lower() in ("name", "i")
        return introduced or (closed and (gap == "," or before in _BEFORE_NAME))
