"""A mail's own words: without what it quotes, its signature and its hard wrapping."""

import re
from collections.abc import Iterable, Iterator

from eed_assist.importers.mail.footers import Footers
from eed_assist.importers.mail.notices import is_app_footer
from eed_assist.importers.mail.quotes import own_passages
from eed_assist.importers.mail.shapes import QUOTE_MARK
from eed_assist.importers.mail.signatures import split_signature, trimmed
from eed_assist.importers.mail.thread import Thread
from eed_assist.importers.mail.wrapping import unwrapped
from eed_assist.importers.reading import Message

# These are removed: the placeholder for a picture, and the "<mailto:...>" that Outlook puts after
# an address.
_STAND_INS = re.compile(
    r"\[(?:cid|image):[^\[\]\n]{0,200}\]|(?<=\w)<(?:mailto|tel):[^<>\s]{1,200}>|[\ufffc\ufeff]"
)


class MailCleaner:
    """Give it every message to `observe`, and then each conversation to `clean`."""

    def __init__(self) -> None:
        self._footers = Footers()

    def observe(self, message: Message) -> None:
        if message.is_mail:
            self._footers.observe(_sender(message), message.text)

    def clean(self, messages: Iterable[Message]) -> Iterator[str]:
        """The own words of each message of a conversation; empty where it has none."""
        thread = Thread()
        for message in messages:
            text = message.text
            if message.is_mail:
                text = own_words(message, thread, self._footers)
            thread.add(message.role, message.author, message.text, text)
            yield text


def own_words(mail: Message, thread: Thread | None = None, footers: Footers | None = None) -> str:
    text, thread = mail.text, thread or Thread()
    if any(sign in text for sign in ("[", "<mailto:", "<tel:", "\ufffc", "\ufeff")):
        text = _STAND_INS.sub("", text)
    if "\n" not in text and ":" not in text and QUOTE_MARK not in text:
        return "" if is_app_footer(text.lower()) else text.strip()
    # A contact form's "From:" and "Subject:" lines stand above the message, not above a quote.
    is_form = mail.reply_to and mail.handle == mail.reply_to[1] and not thread.messages
    passages = (
        [text.replace(QUOTE_MARK, "").split("\n")]
        if is_form
        else own_passages(text, thread, mail.role)
    )
    kept: list[str] = []
    for passage in passages:
        lines = trimmed(passage)
        body, afterword = split_signature(lines, mail.author, alone=not kept)
        end = footers.start(_sender(mail), lines, thread, len(body)) if footers else len(lines)
        body, afterword = body[:end], afterword[: max(0, len(afterword) - (len(lines) - end))]
        if own := trimmed([*body, "", *afterword]):
            # A blank line next to a quote is kept, so that the passages around the quote stay
            # separate paragraphs.
            above, below = ([] if line.strip() else [""] for line in (passage[0], passage[-1]))
            kept += [*above, *own, *below]
    return "\n".join(unwrapped(kept)).strip()


def _sender(mail: Message) -> str:
    return mail.handle or mail.author or mail.role
