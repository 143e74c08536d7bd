"""What the agent changes in a mailbox: a reply's claim, copy and flags, a draft, and a move."""

from collections.abc import Collection

from imapclient import ANSWERED, DRAFT, SEEN, IMAPClient

from eed_assist.chat import digest
from eed_assist.connectors.mailbox.claims import Claim, add_claim, read_drafts, remove_claims
from eed_assist.connectors.mailbox.folders import INBOX, is_gmail
from eed_assist.connectors.mailbox.imap import ImapSession, move
from eed_assist.connectors.mailbox.recent import RecentMail
from eed_assist.connectors.mailbox.smtp import ReplyMail
from eed_assist.connectors.protocol import HelpdeskError, Unreachable


class MailFiler:
    """Each step can be repeated, and then changes nothing more."""

    def __init__(self, imap: ImapSession, recent: RecentMail) -> None:
        self._imap, self._recent = imap, recent

    def claim(self, mail: ReplyMail) -> list[Claim]:
        """Claim the mail that this one answers, and return the claims that came first."""

        def add(client: IMAPClient) -> None:
            self._recent.refresh_if_changed(client)
            folder = self._recent.folders.to_write(client, "drafts")
            add_claim(client, folder, mail.answers, digest(mail.id))

        try:
            self._imap.run(add)
        except Unreachable:
            raise
        except HelpdeskError:  # a full mailbox takes no claim, and must still be answered
            pass
        claims = self._imap.run(lambda client: self._claims(client, mail))
        own = [claim.uid for claim in claims if claim.reply == digest(mail.id)]
        return [claim for claim in claims if not own or claim.uid < own[0]]

    def withdraw(self, mail: ReplyMail) -> None:
        """Remove the claim of a reply that did not leave."""
        self._imap.run(lambda client: self._release(client, mail, with_earlier=False))

    def file(self, mail: ReplyMail, read: Collection[int]) -> None:
        """Flag the customer's mail, put the reply in Sent, and only then remove its claim.

        `read` holds the keys of the mails that the agent has seen.
        """
        self._imap.run(self._recent.refresh_if_changed)
        try:
            self._imap.run(lambda client: self._copy(client, mail, "sent", [SEEN]))
        finally:  # a full mailbox takes no copy, but still takes a flag
            self._imap.run(lambda client: self._flag(client, mail, read))
        self._imap.run(lambda client: self._release(client, mail, with_earlier=True))

    def save_draft(self, mail: ReplyMail) -> None:
        self._imap.run(self._recent.refresh_if_changed)
        self._imap.run(lambda client: self._copy(client, mail, "drafts", [SEEN, DRAFT]))

    def put_away(self, keys: Collection[int], role: str) -> None:
        """Mark some mails in INBOX as read, and move them to the folder with that role."""

        def put(client: IMAPClient) -> None:
            self._recent.refresh_if_changed(client)
            if uids := self._recent.inbox_uids(keys):
                folder = self._recent.folders.to_write(client, role)
                client.select_folder(INBOX)
                client.add_flags(uids, [SEEN])
                move(client, uids, folder)

        self._imap.run(put)

    def bring_back(self, keys: Collection[int]) -> None:
        """Undo `put_away`. The mails that are not answered are unread again."""

        def bring(client: IMAPClient) -> None:
            for role in ("archive", "junk"):
                self._recent.refresh_if_changed(client)
                for folder in self._recent.folders.of(role)[:1]:
                    self._bring_from(client, folder, keys)

        self._imap.run(bring)

    def _bring_from(self, client: IMAPClient, folder: str, keys: Collection[int]) -> None:
        missing = {key for key in keys if not self._recent.inbox_uids([key])}
        mails = self._recent.scan(client, folder).mails if missing else {}
        if uids := [uid for uid, mail in mails.items() if mail.key in missing]:
            client.select_folder(folder)
            flags = client.get_flags(uids)
            client.remove_flags([uid for uid in flags if ANSWERED not in flags[uid]], [SEEN])
            if is_gmail(client):  # its archive holds every mail, and a copy only adds a label
                client.copy(uids, INBOX)
            else:
                move(client, uids, INBOX)

    def _claims(self, client: IMAPClient, mail: ReplyMail) -> list[Claim]:
        claims = read_drafts(client, self._recent.folders.of("drafts")).claims
        return [claim for claim in claims if claim.mail == mail.answers]

    def _release(self, client: IMAPClient, mail: ReplyMail, *, with_earlier: bool) -> None:
        """Remove a reply's claim.

        `with_earlier` also removes the claims that came before it, for a reply that the agent sent
        although they were warned of those.
        """
        claims = self._claims(client, mail)
        if own := [claim for claim in claims if claim.reply == digest(mail.id)]:
            ended = [claim for claim in claims if claim.uid <= own[-1].uid] if with_earlier else own
            remove_claims(client, self._recent.folders.of("drafts")[0], ended)

    def _copy(self, client: IMAPClient, mail: ReplyMail, role: str, flags: list[bytes]) -> None:
        folder = self._recent.folders.to_write(client, role)
        client.select_folder(folder, readonly=True)
        if not client.search(["HEADER", "Message-ID", mail.id]):  # some servers file their own
            client.append(folder, mail.data, flags)

    def _flag(self, client: IMAPClient, mail: ReplyMail, read: Collection[int]) -> None:
        client.select_folder(INBOX)
        client.add_flags(self._recent.inbox_uids([mail.answers]), [ANSWERED])
        client.add_flags(self._recent.inbox_uids([mail.answers, *read]), [SEEN])
