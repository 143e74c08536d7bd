"""A customer's mail as an agent copies it from their mail program."""

from collections.abc import Sequence
from typing import NamedTuple

from eed_assist.chat import Turn
from eed_assist.importers.mail.cleaning import own_words
from eed_assist.importers.mail.header_blocks import header_field
from eed_assist.importers.mail.headings import heading_from
from eed_assist.importers.mail.participants import addresses
from eed_assist.importers.mail.quotes import own_passages
from eed_assist.importers.mail.signatures import signer
from eed_assist.importers.mail.thread import Thread
from eed_assist.importers.reading import Message, subject_line


class PastedMail(NamedTuple):
    text: str
    subject: str
    author: str | None
    address: str | None


def header_lines(lines: Sequence[str]) -> int:
    """How many lines at the top of a paste are a mail's headers. A subject may stand alone."""
    if (top := heading_from(lines, 0)) and top.kind == "header":
        return top.end
    return int(len(lines) > 1 and header_field(lines[0])[0] == "subject")


def read_pasted_mail(text: str, known: Sequence[Turn]) -> PastedMail:
    """A paste's own words, and what its headers or signature say. A chat message stays as it is."""
    lines = text.strip().split("\n")
    end = header_lines(lines)
    fields = dict(map(header_field, lines[:end]))
    sender = fields.get("from", "")
    name = sender.replace("[", "<").partition("<")[0].strip('" ')
    author = name if name and "@" not in name else None

    thread = Thread()
    for turn in known:
        thread.add(turn.role, turn.author, turn.text, turn.text)
    body = "\n".join(lines[end:]).strip()
    # The signature is cut, so the name in it has to come along as the author.
    passages = own_passages(body, thread, "customer")
    author = author or next(filter(None, map(signer, passages[:1] + passages[1:][-1:])), None)
    words = own_words(Message("customer", body, author=author), thread)
    address = next(iter(addresses(sender.replace("mailto:", "").replace("]", ""))), None)
    return PastedMail(words or text.strip(), subject_line(fields.get("subject")), author, address)
