"""What a reply changes in the mailbox: a claim before it is sent, and a copy and a flag after."""

from imapclient import ANSWERED, SEEN, IMAPClient

from eed_assist.chat import digest
from eed_assist.connectors.mailbox.claims import Claim, add_claim, read_claims, remove_claims
from eed_assist.connectors.mailbox.folders import INBOX
from eed_assist.connectors.mailbox.imap import ImapSession
from eed_assist.connectors.mailbox.recent import RecentMail
from eed_assist.connectors.mailbox.smtp import ReplyMail
from eed_assist.connectors.protocol import HelpdeskError, Unreachable


class ReplyFiler:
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

    def file(self, mail: ReplyMail) -> None:
        """Flag the customer's mail, put the reply in Sent, and only then remove its claim."""
        self._imap.run(self._recent.refresh_if_changed)
        try:
            self._imap.run(lambda client: self._copy(client, mail))
        finally:  # a full mailbox takes no copy, but still takes a flag
            self._imap.run(lambda client: self._flag(client, mail))
        self._imap.run(lambda client: self._release(client, mail, with_earlier=True))

    def _claims(self, client: IMAPClient, mail: ReplyMail) -> list[Claim]:
        claims = read_claims(client, self._recent.folders.of("drafts"))
        return [claim for claim in claims if claim.mail == mail.answers]

    def _release(self, client: IMAPClient, mail: ReplyMail, *, with_earlier: bool) -> None:
        """A reply that went despite earlier claims ends those too: its agent was warned of them."""
        claims = self._claims(client, mail)
        if own := [claim for claim in claims if claim.reply == digest(mail.id)]:
            ended = [claim for claim in claims if claim.uid <= own[-1].uid] if with_earlier else own
            remove_claims(client, self._recent.folders.of("drafts")[0], ended)

    def _copy(self, client: IMAPClient, mail: ReplyMail) -> None:
        sent = self._recent.folders.to_write(client, "sent")
        client.select_folder(sent, readonly=True)
        if not client.search(["HEADER", "Message-ID", mail.id]):  # some servers file their own
            client.append(sent, mail.data, [SEEN])

    def _flag(self, client: IMAPClient, mail: ReplyMail) -> None:
        if uids := self._recent.inbox_uids(mail.answers):
            client.select_folder(INBOX)
            client.add_flags(uids, [ANSWERED])
