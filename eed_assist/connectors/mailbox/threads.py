"""Which mails a mailbox holds and which conversations they form, from their headers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec
from imapclient import IMAPClient
from msgspec.structs import replace

from eed_assist.chat import digest
from eed_assist.connectors.entries import LiveContext
from eed_assist.connectors.mailbox.bounces import read_report
from eed_assist.connectors.mailbox.imap import fetched, searched
from eed_assist.connectors.mailbox.reading import parsed
from eed_assist.connectors.mailbox.smtp import answered_key
from eed_assist.importers.formats.mail import is_delivery_report, mail_headers, mail_ids
from eed_assist.importers.mail.conversations import MailLinks, conversations, links_of
from eed_assist.importers.reading import Message, ParseContext
from eed_assist.importers.roles import Agents

_HEADERS = (
    "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID REFERENCES IN-REPLY-TO DATE FROM SENDER REPLY-TO SUBJECT "
    "RETURN-PATH TO CC BCC AUTO-SUBMITTED PRECEDENCE X-AUTOREPLY X-AUTORESPOND CONTENT-TYPE "
    "X-AUTO-RESPONSE-SUPPRESS X-FAILED-RECIPIENTS LIST-POST LIST-UNSUBSCRIBE X-ORIGINAL-FROM "
    "X-ORIGINAL-SENDER X-MAILFROM)]"
)
_OPENING = "BODY.PEEK[TEXT]<0.300>"  # it tells apart mails whose headers are all the same
_IDENTIFYING = ("message-id", "from", "reply-to", "to", "date", "subject")
_REPORT_BYTES = 100_000  # a report's enclosed headers come within these


class ScannedMail(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What a scan keeps of a mail.

    It holds hashes and no text, since it is stored between syncs.
    """

    key: int  # the same for a mail's copies, and different for mails that share a Message-ID
    received: float
    links: MailLinks
    answers: int = 0  # for a reply that this program sent: the key of the mail that it answers
    is_bounce: bool = False  # it reports that its parent could not be delivered


class FolderScan(msgspec.Struct, array_like=True):
    basis: int  # when this changes, so have the folder's UIDs, or who counts as staff
    mails: dict[int, ScannedMail] = {}  # by UID


class MailPlace(NamedTuple):
    folder: str
    uid: int
    mail: ScannedMail


class MailThread(NamedTuple):
    """One customer's conversation."""

    mails: list[ScannedMail]  # in the order in which they came
    places: list[MailPlace]  # a mail may lie in several folders
    is_first: bool  # it is the first of the conversations that share its oldest reference
    is_alone: bool  # no other conversation shares that reference
    former_ids: tuple[str, ...]  # its id before a customer wrote in it, and in release 0.2

    @property
    def stamp(self) -> str:
        """A hash that changes when a mail comes or goes, but not when one changes folder."""
        return f"{digest(*sorted(f'{mail.key} {mail.links.writer}' for mail in self.mails)):x}"


def scan(
    client: IMAPClient,
    folder: str,
    known: FolderScan | None,
    staff: Sequence[str],
    *,
    is_sent: bool,
    criteria: Sequence[Any] = (),
    on_new: Callable[[int, Message | None], object] = lambda key, head: None,
) -> FolderScan:
    """The mails that match. Only those that are not `known` have their headers fetched."""
    opened, agents = client.select_folder(folder, readonly=True), Agents(staff)
    basis = digest(str(opened[b"UIDVALIDITY"]), str(is_sent), *staff)
    old = known.mails if known and known.basis == basis else {}
    uids = searched(client, opened[b"EXISTS"], ["UNDELETED", "UNDRAFT", *criteria])
    mails, reports = {uid: old[uid] for uid in uids if uid in old}, []
    new = [uid for uid in uids if uid not in old]
    for uid, received, start in fetched(client, new, _HEADERS, _OPENING):
        data, _, opening = start.partition(b"\r\n\r\n")
        headers = mail_headers(data)
        key = digest(*(headers.get(name, "") for name in _IDENTIFYING), opening.hex())
        own, _ = mail_ids(headers)
        if not own:
            key = digest(str(key), str(received))
        head = parsed(data.rstrip() + b"\r\n\r\n-", LiveContext(), agents, is_sent=is_sent)
        links = links_of(head, agents) if head else MailLinks(key, key, 0)
        mails[uid] = ScannedMail(key, received.timestamp(), links, answered_key(own))
        reports += [uid] * is_delivery_report(headers)
        on_new(key, head)
    for uid, _, data in fetched(client, reports, f"BODY.PEEK[]<0.{_REPORT_BYTES}>"):
        report, links = read_report(data), mails[uid].links
        if report.about:
            links = replace(links, first=digest(report.about), parent=digest(report.about))
        mails[uid] = replace(mails[uid], links=links, is_bounce=report.failed)
    return FolderScan(basis, mails)


def threads(folders: Mapping[str, FolderScan]) -> dict[str, MailThread]:
    """The conversations by their ids. An id never passes from one customer to another."""
    places = defaultdict[int, list[MailPlace]](list)
    for name, folder in folders.items():
        for uid, mail in folder.mails.items():
            places[mail.key].append(MailPlace(name, uid, mail))
    mails = list(_in_order([min(copies, key=_fullest_first) for copies in places.values()]))
    roots = _roots({mail.links.own: mail.links.first for mail in reversed(mails)})
    trees = defaultdict[int, list[ScannedMail]](list)
    for mail in mails:
        trees[roots.get(mail.links.first, mail.links.first)].append(mail)
    found = {}
    for root, tree in trees.items():
        split = [[tree[at] for at in some] for some in conversations([m.links for m in tree])]
        for number, (name, own) in enumerate(zip(_ids(split), split, strict=True)):
            copies = [place for mail in own for place in places[mail.key]]
            ids = f"{own[0].key:x}", *[f"{root:x}"] * (not number)
            former = tuple(each for each in ids if each != name)
            found[name] = MailThread(own, copies, not number, len(split) == 1, former)
    return found


def _ids(split: list[list[ScannedMail]]) -> list[str]:
    """Conversations are named after their oldest reference and their customer.

    Where no customer has written, that is the only recipient. Failing that, the first mail's key
    is the name.
    """
    writers = [next((m.links for m in own if m.links.writer), None) for own in split]
    taken, ids = {links.writer for links in writers if links}, []
    for own, opening in zip(split, writers, strict=True):
        links = opening or own[0].links
        people = {links.writer} if opening else links.recipients - taken
        taken |= people
        named = len(people) == 1 and digest(str(links.first), *map(str, people))
        ids.append(f"{named or own[0].key:x}")
    return ids


def _fullest_first(place: MailPlace) -> tuple[bool, int]:
    """A sort key that puts first the copy of a mail that tells most.

    The copy in Sent shows that the team wrote it, and who was in Bcc.
    """
    return bool(place.mail.links.writer), -len(place.mail.links.recipients)


def _in_order(places: list[MailPlace]) -> Iterator[ScannedMail]:
    """The mails by arrival, but with this program's replies right after what they answer.

    A reply may be filed much later, and must not seem to answer a mail that came meanwhile.
    """
    keys, replies = {place.mail.key for place in places}, defaultdict[int, list[ScannedMail]](list)
    others: list[ScannedMail] = []
    # Times have whole seconds. Within one the team comes first, so that a customer keeps waiting.
    for *_, mail in sorted(places, key=lambda p: (p.mail.received, p.mail.links.writer > 0, p.uid)):
        (replies[mail.answers] if mail.answers in keys else others).append(mail)
    for mail in others:
        yield mail
        for reply in replies.pop(mail.key, ()):  # the mail may have had no id to refer to
            ties = replace(reply.links, first=mail.links.first, parent=mail.links.own)
            yield replace(reply, links=ties)
    for rest in replies.values():
        yield from rest


def _roots(above: dict[int, int]) -> dict[int, int]:
    """For each mail, the oldest one that its references lead to. References may run in a circle."""
    ends: dict[int, int] = {}
    for start in sorted(above):
        path: dict[int, None] = {}
        mail = start
        while mail in above and mail not in ends and mail not in path:
            path[mail] = None
            mail = above[mail]
        ends |= dict.fromkeys(path, ends.get(mail, mail))
    return ends


def downloaded(client: IMAPClient, thread: MailThread, size: int) -> dict[int, bytes]:
    """The first `size` bytes of each mail, by its key. Text comes before attachments."""
    by_folder = defaultdict[str, dict[int, int]](dict)
    for key, place in {place.mail.key: place for place in reversed(thread.places)}.items():
        by_folder[place.folder][place.uid] = key
    found = {}
    for folder, keys in by_folder.items():
        client.select_folder(folder, readonly=True)
        for uid, _, data in fetched(client, list(keys), f"BODY.PEEK[]<0.{size}>"):
            found[keys[uid]] = data
    return found


def thread_messages(
    thread: MailThread,
    data: Mapping[int, bytes],
    context: ParseContext,
    agents: Agents,
    sent_folders: Sequence[str],
) -> dict[int, Message]:
    """The downloaded mails that can be read, in order and by their keys."""
    sent = {place.mail.key for place in thread.places if place.folder in sent_folders}
    keys = (mail.key for mail in thread.mails if mail.key in data)
    read = {key: parsed(data[key], context, agents, is_sent=key in sent) for key in keys}
    return {key: message for key, message in read.items() if message}
