"""Claiming a mail on the server before answering it, so that two agents never both do.

A claim is an empty mail in Drafts. Every IMAP server numbers a folder's new mails in order, so the
claim with the lowest UID came first. Flags could not show that, since not all servers can test and
set one in a single step.
"""

import re
from collections.abc import Iterable
from email.utils import formatdate
from typing import NamedTuple

from imapclient import DRAFT, SEEN, IMAPClient

from eed_assist.chat import digest
from eed_assist.connectors.mailbox.imap import delete, fetched, searched
from eed_assist.importers.formats.mail import mail_headers, mail_ids

_DOMAIN = "claim.eed-assist.invalid"
_CLAIM_ID = re.compile(rf"<([0-9a-f]+)\.([0-9a-f]+)@{re.escape(_DOMAIN)}>".encode())
# So many drafts are fetched and looked at. A search by header would be quicker, but lags on some
# servers.
_NEWEST_DRAFTS = 200
_ID_FIELDS = "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID IN-REPLY-TO)]"


class Claim(NamedTuple):
    uid: int
    mail: int  # the key of the mail that is being answered
    reply: int  # a digest of the reply's Message-ID

    @property
    def entry_id(self) -> str:
        return f"claim-{self.reply:x}"


class DraftsFolder(NamedTuple):
    claims: list[Claim]  # oldest first
    answered: set[int]  # digests of the Message-IDs of the mails that a draft answers


def read_drafts(client: IMAPClient, folders: Iterable[str]) -> DraftsFolder:
    """Claims lie in the first of the `folders` for drafts."""
    claims, answered = [], set[int]()
    for folder in list(folders)[:1]:
        count = client.select_folder(folder, readonly=True)[b"EXISTS"]
        uids = searched(client, count, ["UNDELETED"])[-_NEWEST_DRAFTS:]
        for uid, _, data in fetched(client, uids, _ID_FIELDS, drafts=True):
            if named := _CLAIM_ID.search(data):
                claims.append(Claim(uid, int(named[1], 16), int(named[2], 16)))
            answered.update(map(digest, mail_ids(mail_headers(data))[1]))
    return DraftsFolder(sorted(claims), answered)


def add_claim(client: IMAPClient, folder: str, mail: int, reply: int) -> None:
    lines = (
        f"Message-ID: <{mail:x}.{reply:x}@{_DOMAIN}>",
        f"Date: {formatdate()}",
        "Subject: eed-assist is sending a reply",
        "",
        "This keeps a colleague from answering the same mail. It goes once the reply is filed.",
        "",
    )
    client.append(folder, "\r\n".join(lines), [SEEN, DRAFT])


def remove_claims(client: IMAPClient, folder: str, claims: Iterable[Claim]) -> None:
    if uids := [claim.uid for claim in claims]:
        client.select_folder(folder)
        delete(client, uids)
