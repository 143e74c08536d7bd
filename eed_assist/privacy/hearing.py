"""Weighing a chat's clues to tell who is who. The first name found is the one to fill with."""

from collections.abc import Iterable, Sequence

from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.names import GREETINGS, Clue, find_clues
from eed_assist.privacy.notes import Note
from eed_assist.privacy.people import People, natural
from eed_assist.privacy.slots import IDS, PEOPLE
from eed_assist.privacy.words import TWO_WAY, VERBS, listed

Heard = tuple[Note, Clue]

_ASKS = ("name", "person", "answer")
_PATIENCE = 6  # how many of the customer's messages may pass before the name that was asked for
_WHICH = listed("where which city location destination restaurant hotel brand movie song")
_DEALINGS = listed("meeting meet money transfer send pay payment bucks dollars gift")
_RECORDS = listed("""
    account order orders parcel package delivered shipped addressed file card refund refunded
    invoice updated cancelled canceled subscription profile record records billing ticket
""")
_SIGNING = listed("signed holder cardholder registered behalf")
_OUTINGS = listed("tickets hotel restaurant event concert game movie song album flight bus")


def hear(
    people: People, notes: Sequence[Note], authors: Iterable[tuple[str, bool]], handles: str
) -> None:
    """`authors` says of each whether it is an agent. `handles` holds e-mails and usernames."""
    weak = _hear_customer(people, notes)
    for author, agent in authors:
        people.add_author(author[:200], agent)
    spoken = [(note, clue) for note in notes if note.agent for clue in note.clues]
    typed = {word for note in notes if not note.agent for c in note.clues for word in c.words}
    for note, clue in spoken:
        kind = agent_means(note, clue, people.lexicon)
        trusted = clue.words[0] in typed or (clue.capital and clue.sign != "addressed")
        if kind and trusted and clue.words[0] not in people.kinds:
            people.add(clue.text, kind)
        elif kind:
            people.suspect(clue.words, people.kinds.get(clue.words[0], kind))
        weak.append((note, clue))
    if weak:
        _second_thoughts(people, weak, handles)
    people.add_variants(set().union(*[note.strange for note in notes]))
    for note, clue in weak:
        if len(clue.words) > 1 and (kind := _rest_of_name(people, note, clue)):
            people.suspect(clue.words, kind)


def _rest_of_name(people: People, note: Note, clue: Clue) -> str:
    """The slot for a run of words that holds half a name, or that a customer gives with an id."""
    whole = _whole_name(clue, people.lexicon)
    if whole:
        for word in clue.words:
            if people.kinds.get(word) in ("name", "person"):
                return people.kinds[word]
    if note.agent or not _rare(clue) or not clue.closed or "full_name" in people.values:
        return ""
    identifies = any(span.kind in IDS or span.kind in ("email", "phone") for span in note.spans)
    placed = clue.sign == "filed" or (whole and len(note.words) <= 8)
    return "name" if identifies and placed else ""


def _supplied(people: People, clue: Clue, kind: str) -> None:
    """Note a name that the customer wrote."""
    if kind == "name" and len(clue.words) == 1 and people.kinds.get(clue.words[0]) == "surname":
        return
    people.add(clue.text, kind)
    people.given.add(kind)
    if kind == "person" and people.kinds.get(clue.words[0]) == kind:
        people.values[kind] = natural(clue.text)
    if kind == "name" and "full_name" in people.values:
        people.given |= {"full_name", "surname"}


def _hear_customer(people: People, notes: Sequence[Note]) -> list[Heard]:
    """Take the customer's strong clues, and return the others."""
    asked, patience, previous = "", 0, None
    weak: list[Heard] = []
    for note in notes:
        if note.agent:
            if note.asks and (wanted := [ask for ask in note.asks if ask in _ASKS]):
                asked, patience = wanted[0], _PATIENCE if wanted[0] == "name" else 1
            previous = note
            continue
        if note.slots and not (PEOPLE | {"detail"}).isdisjoint(note.slots):
            patience = 0
        # An answer gets a close look even if every word of it is known.
        for clue in note.clues or (find_clues(note.rest, people.lexicon) if patience else ()):
            direct = previous is not None and asked in previous.asks
            if patience and _answers(clue, direct, people.lexicon):
                _supplied(people, clue, "detail" if asked == "answer" else asked)
                patience = 0
                continue
            kind = _customer_means(people, note, clue, previous)
            if kind and (clue.capital or clue.sign not in ("greeted", "presented")):
                _supplied(people, clue, kind)
                patience *= kind not in (asked, "detail")
                continue
            if kind:  # "thanks verymuch" and "i am sory abot" look just the same
                people.suspect(clue.words, kind)
            weak.append((note, clue))
        patience = max(0, patience - 1)
    return weak


def _proper(clue: Clue, lexicon: Lexicon) -> bool:
    return not any(word in lexicon.words and word not in TWO_WAY for word in clue.words)


def _rare(clue: Clue) -> bool:
    return clue.strange and not TWO_WAY.issuperset(clue.words)


def _whole_name(clue: Clue, lexicon: Lexicon) -> bool:
    """Whether it has the shape of a full name. A surname may well be a known word."""
    first, *others = clue.words
    opens = first not in lexicon.known or (_rare(clue) and first not in VERBS)
    return opens and len(others) in (1, 2) and clue.text.istitle() and clue.sign != "doctor"


def _answers(clue: Clue, direct: bool, lexicon: Lexicon) -> bool:
    """Whether a clue is the name that was asked for, in the last message (`direct`) or before."""
    several, placed = len(clue.words) > 1, clue.sign not in ("none", "recipient", "filed")
    if clue.sign in ("introduced", "related", "username", "answer", "doctor", "titled"):
        return False
    if not several and (clue.sign == "greeted" or (clue.text.isupper() and len(clue.text) > 7)):
        return False
    if _rare(clue) and several and (clue.capital or placed):
        return True
    if len(clue.words) > 2 and lexicon.known.issuperset(clue.words):  # a hotel's, say
        return False
    proper = _proper(clue, lexicon)
    return direct and (
        (clue.sign == "alone" and (proper or clue.text.istitle()))
        or (placed and proper and clue.capital and (clue.closed or several))
        or (placed and clue.strange and clue.closed)
    )


def _customer_means(people: People, note: Note, clue: Clue, previous: Note | None) -> str:
    brief = len(note.words) <= 5 and note.rest.isascii()
    offered = clue.sign == "alone" or (clue.sign == "set_off" and brief)
    if offered and _rare(clue) and len(clue.words) > 1 and clue.closed and clue.text.istitle():
        place = previous is not None and not _WHICH.isdisjoint(previous.words)
        return "" if place or "name" in people.values else "name"
    if clue.sign == "titled" and clue.capital:
        return "person"
    if clue.sign == "filed" and _whole_name(clue, people.lexicon):
        return "name"
    if clue.sign == "presented" and clue.closed and _whole_name(clue, people.lexicon):
        return "name"
    if (
        clue.sign in ("recipient", "filed")
        and clue.capital
        and clue.strange
        and len(clue.words) <= 2
    ):
        return "" if _DEALINGS.isdisjoint(note.words) else "person"
    return _either_means(clue, people.lexicon, "name", "agent_name")


def agent_means(note: Note, clue: Clue, lexicon: Lexicon) -> str:
    """The slot that a clue in an agent's message stands for, if the clue is enough alone."""
    sign, several = clue.sign, len(clue.words) > 1
    if sign == "titled" and (clue.capital or (clue.strange and clue.closed)):
        return "name" if several else "surname"
    if sign == "told" and (clue.capital or clue.closed) and clue.strange:
        return "name"
    if sign == "addressed" and clue.strange and clue.closed and clue.text.istitle():
        adverb = len(clue.text) > 7 and clue.text.endswith(("ly", "ing", "ed"))
        return "" if adverb or (several and _RECORDS.isdisjoint(note.words)) else "name"
    if sign == "filed" and clue.closed and _whole_name(clue, lexicon):
        return "person"
    if sign in ("recipient", "filed", "set_off") and _rare(clue) and clue.text.istitle():
        on_record = len(clue.words) in (2, 3) and not _RECORDS.isdisjoint(note.words)
        signed = sign != "set_off" and not _SIGNING.isdisjoint(note.words)
        return "person" if (on_record or signed) and _OUTINGS.isdisjoint(note.words) else ""
    return _either_means(clue, lexicon, "agent_name", "name")


def _either_means(clue: Clue, lexicon: Lexicon, speaker: str, listener: str) -> str:
    sign, first = clue.sign, clue.words[0]
    rare = clue.strange and first not in TWO_WAY
    proper = first not in lexicon.words or first in TWO_WAY
    if sign == "introduced":
        return speaker if proper or clue.capital or clue.closed else ""
    if sign == "presented" and clue.strange:
        if clue.capital and natural(clue.text.lower()) == clue.text:
            return speaker if clue.closed or rare else ""
        whole = rare and len(clue.words) == 2 and not first.endswith(("ing", "ed", "ly"))
        return speaker if whole and (clue.closed or speaker == "name") else ""
    if sign == "greeted":
        sure = (clue.capital or clue.strange) if clue.closed else rare and clue.capital
        return listener if sure else ""
    if sign in ("signed", "related") and clue.capital and proper:
        return speaker if sign == "signed" else "person"
    if sign == "username" and rare and len(clue.words) == 1:
        return "username"
    return "detail" if sign == "answer" and clue.closed and (rare or clue.capital) else ""


def _second_thoughts(people: People, weak: list[Heard], handles: str) -> None:
    """Clues that are too weak alone, and that something else in the chat bears out."""
    names, kinds, values = people.lexicon.names, people.kinds, people.values
    spoken_to = ("greeted", "addressed")
    addressed = {clue.words[0] for note, clue in weak if note.agent and clue.sign in spoken_to}
    for note, clue in weak:
        first, several = clue.words[0], len(clue.words) > 1
        if not clue.strange or len(clue.words) > 3 or clue.sign == "doctor":
            continue
        echoed = not note.agent and first in addressed and clue.sign != "greeted"
        if kinds.get(first) == "name" or kinds.get(clue.words[-1]) == "surname":
            if first in TWO_WAY and not clue.capital:
                continue
            fuller = "name" not in values or (several and "full_name" not in values)
            if fuller and (echoed or (several and clue.capital and not note.agent)):
                people.add(clue.text, "name")
            elif clue.text.istitle() or (not note.agent and clue.sign != "none"):
                people.suspect(clue.words, "name")
        elif first in kinds or (first in TWO_WAY and not several):
            continue
        elif first in names:
            own = clue.sign in spoken_to if note.agent else several and "name" not in values
            whole = clue.capital or names.issuperset(clue.words)
            people.add(clue.text if whole else first, "name" if own else "person")
        elif clue.sign == "presented" and clue.closed and not GREETINGS.isdisjoint(note.words):
            people.add(clue.text, "agent_name" if note.agent else "name")
        elif (len(first) > 3 and (clue.capital or several) and first in handles) or (
            echoed and (clue.sign in ("presented", "alone") or (several and clue.sign != "none"))
        ):
            people.add(clue.text, "person" if "name" in values else "name")
