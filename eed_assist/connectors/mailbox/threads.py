"""Which mails a mailbox holds and how they hang together, from their headers alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec
from imapclient import IMAPClient

from eed_assist.chat import digest
from eed_assist.connectors.mailbox.imap import fetched
from eed_assist.importers.formats.mail import mail_ids

_HEADERS = (
    "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID REFERENCES IN-REPLY-TO DATE FROM SENDER REPLY-TO "
    "RETURN-PATH TO CC BCC AUTO-SUBMITTED PRECEDENCE X-AUTOREPLY X-AUTORESPOND CONTENT-TYPE "
    "LIST-POST LIST-UNSUBSCRIBE X-ORIGINAL-FROM X-ORIGINAL-SENDER X-MAILFROM)]"
)


class MailLinks(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Digests of Message-IDs, since they are kept between syncs and may hold a name."""

    own: int
    first: int  # the oldest mail that it refers to, or itself
    parent: int  # the one that it answers, or 0
    received: float


class FolderScan(msgspec.Struct, array_like=True):
    validity: int  # when this changes, so have the folder's UIDs
    mails: dict[int, MailLinks] = {}  # by UID


class MailPlace(NamedTuple):
    folder: str
    uid: int
    links: MailLinks


def scan(
    client: IMAPClient,
    folder: str,
    known: FolderScan | None,
    criteria: list[Any],
    on_new: Callable[[MailPlace, bytes], object] = lambda place, headers: None,
) -> FolderScan:
    """The mails that match. Only those that are not `known` have their headers fetched."""
    validity = client.select_folder(folder, readonly=True)[b"UIDVALIDITY"]
    old = known.mails if known and known.validity == validity else {}
    uids = client.search(["UNDELETED", "UNDRAFT", *criteria])
    mails = {uid: old[uid] for uid in uids if uid in old}
    for uid, received, headers in fetched(client, [u for u in uids if u not in old], _HEADERS):
        own, earlier = mail_ids(headers)
        ids = [digest(each) for each in (*earlier, own or f"{received} {headers!r}")]
        mails[uid] = MailLinks(ids[-1], ids[0], ids[-2] if earlier else 0, received.timestamp())
        on_new(MailPlace(folder, uid, mails[uid]), headers)
    return FolderScan(validity, mails)


def threads(folders: dict[str, FolderScan]) -> dict[str, list[MailPlace]]:
    """Each thread's mails in every folder, in the order in which they came."""
    places = [MailPlace(name, *mail) for name, f in folders.items() for mail in f.mails.items()]
    by_id = {place.links.own: place.links for place in places}
    roots = _chains({own: links.first for own, links in by_id.items()})
    depths = _chains({own: links.parent for own, links in by_id.items()})
    found = defaultdict[str, list[MailPlace]](list)
    # Arrival times have whole seconds, so within one a reply comes after what it answers.
    for place in sorted(places, key=lambda p: (p.links.received, depths[p.links.own][1])):
        found[f"{roots[place.links.own][0]:x}"].append(place)
    return dict(found)


def thread_stamp(places: Iterable[MailPlace]) -> str:
    """The same when a mail is only moved to another folder."""
    return f"{digest(*sorted({str(place.links.own) for place in places})):x}"


def _chains(above: dict[int, int]) -> dict[int, tuple[int, int]]:
    """For each mail, where following `above` ends, and in how many steps. Links may form a ring."""
    ends: dict[int, tuple[int, int]] = {}
    for start in sorted(above):
        path: dict[int, None] = {}
        mail = start
        while mail in above and mail not in ends and mail not in path:
            path[mail] = None
            mail = above[mail]
        end, steps = ends.get(mail, (mail, 0))
        for each in reversed(path):
            steps += 1
            ends[each] = end, steps
    return ends
