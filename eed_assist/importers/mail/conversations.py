"""Splitting a thread of mails into conversations, each with one customer.

References alone do not give a conversation: many customers answer one circular, and some programs
give every mail the same Message-ID. Files and a live mailbox are split by the same rules.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import msgspec

from eed_assist.chat import digest
from eed_assist.importers.mail.participants import is_unattended, outside_writer
from eed_assist.importers.reading import BOT, Message
from eed_assist.importers.roles import Agents


class MailLinks(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """How a mail is tied to others.

    The fields are hashes, since a sync stores them between runs.
    """

    own: int  # its Message-ID
    first: int  # the oldest mail that it refers to, or itself
    parent: int  # the mail that it answers, or 0
    writer: int = 0  # 0 for the team and for programs
    name: int = 0  # the writer's name, if the mail gives one
    recipients: frozenset[int] = frozenset()  # those outside the team


def links_of(mail: Message, agents: Agents) -> MailLinks:
    own = digest(mail.id or "")
    first, parent = map(digest, mail.refers_to) if mail.refers_to else (own, 0)
    outside = frozenset(digest(to) for to in mail.to or () if not agents.include(None, to))
    if mail.role == BOT or not (writer := outside_writer(mail, agents)):
        return MailLinks(own, first, parent, recipients=outside)
    # A contact form sends each mail for another customer.
    if is_unattended(writer):
        writer += f" {mail.time}"
    name = digest(mail.author) if mail.author and writer == mail.handle else 0
    return MailLinks(own, first, parent, digest(writer), name, outside)


@dataclass(eq=False)
class _Party:
    """The mails and people of one conversation so far."""

    places: list[int] = field(default_factory=list)
    writers: set[int] = field(default_factory=set)
    names: set[int] = field(default_factory=set)
    addressed: set[int] = field(default_factory=set)


class _Splitter:
    def __init__(self) -> None:
        self.parties: list[_Party] = []
        self._by_writer: dict[int, _Party] = {}
        self._by_id = defaultdict[int, list[tuple[_Party, MailLinks]]](list)
        # A mail that the team sends before any customer has written may be a circular, and its
        # audience may be customers who have nothing to do with each other.
        self._circulars: set[MailLinks] = set()
        self._audience: set[int] = set()

    def add(self, place: int, mail: MailLinks) -> None:
        if not (party := self._party_for(mail)):
            self.parties.append(party := _Party())
        party.places.append(place)
        party.addressed |= mail.recipients
        self._by_id[mail.own].append((party, mail))
        if mail.writer:
            self._by_writer[mail.writer] = party
            party.writers.add(mail.writer)
            party.names.update(filter(None, [mail.name]))
        elif not party.writers:
            self._circulars.add(mail)
            self._audience |= mail.recipients

    def _party_for(self, mail: MailLinks) -> _Party | None:
        people = {mail.writer} if mail.writer else mail.recipients
        parents = self._by_id.get(mail.parent) or self._by_id.get(mail.parent and mail.first, [])
        if len(people) > 1 and parents and all(each in self._circulars for _, each in parents):
            # A follow-up to a circular is a circular too, and no reply to a customer who answered
            # the first.
            return None
        if known := [self._by_writer[each] for each in sorted(people) if each in self._by_writer]:
            return next((party for party, _ in parents if party in known), known[0])
        if len({party for party, _ in parents}) > 1:  # several mails have the parent's id
            parents = [(party, parent) for party, parent in parents if people & party.addressed]
        return next((party for party, parent in parents if self._admits(party, parent, mail)), None)

    def _admits(self, party: _Party, parent: MailLinks, mail: MailLinks) -> bool:
        """Whether a mail belongs with its parent, though it is not from or to a known writer."""
        if not party.writers:
            return True
        if parent in self._circulars or mail.writer in self._audience:
            return False
        # Whoever answers the team's mail to one person is that person, at another address.
        is_personal = not parent.writer and len(parent.recipients) == 1
        is_known = mail.writer in party.addressed or mail.name in party.names
        return not mail.writer or is_personal or is_known


def conversations(mails: Sequence[MailLinks]) -> list[list[int]]:
    """Split a thread, given oldest first. Each conversation is a list of indexes into `mails`."""
    splitter = _Splitter()
    for place in parents_first(mails):
        splitter.add(place, mails[place])
    return [party.places for party in splitter.parties]


def parents_first(mails: Sequence[MailLinks]) -> Iterator[int]:
    """The mails' indexes in order, except that no answer comes before the mail that it answers.

    Senders' clocks differ, so the dates alone do not ensure that.
    """
    awaited = {mail.own for mail in mails}
    waiting = defaultdict[int, list[int]](list)
    for place, mail in enumerate(mails):
        if mail.parent in awaited and mail.parent != mail.own:
            waiting[mail.parent].append(place)
            continue
        ready = [place]
        for each in ready:
            yield each
            awaited.discard(mails[each].own)
            ready += waiting.pop(mails[each].own, ())
    # What is left are mails that refer to each other in a circle.
    yield from sorted(chain.from_iterable(waiting.values()))


def conversation_id(opening: Message, thread_id: str) -> str:
    """The id of a conversation that is not its thread's first, which has the thread's own."""
    if opening.id and opening.id != thread_id:
        return opening.id
    return f"{thread_id}/{digest(opening.handle or '', opening.time or ''):x}"


def split_thread(
    thread_id: str, mails: list[Message], agents: Agents
) -> Iterator[tuple[str, list[Message]]]:
    """Each conversation's id and mails. Empty mails, kept only to link others, are left out."""
    found = conversations([links_of(mail, agents) for mail in mails]) if mails[1:] else []
    for number, places in enumerate(found or [list(range(len(mails)))]):
        chat_id = conversation_id(mails[places[0]], thread_id) if number else thread_id
        yield chat_id, [mails[place] for place in places if mails[place].text]
