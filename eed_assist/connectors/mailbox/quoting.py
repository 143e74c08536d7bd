"""Quoting the mail that a reply answers."""

from collections.abc import Sequence

from eed_assist.chat import Turn, parse_time
from eed_assist.connectors.entries import short_line
from eed_assist.connectors.tickets import TicketEntry
from eed_assist.privacy.secrets.certain import scrub
from eed_assist.privacy.secrets.possible import mask_possible_secrets
from eed_assist.privacy.slots import SLOT

_QUOTED_CHARS = 10_000  # about four pages; more would bury the reply


def subject_and_quote(subject: str, earlier: Sequence[Turn], mail: TicketEntry) -> tuple[str, str]:
    """A reply's subject and its quote of the mail, both without card numbers and passwords.

    The `earlier` turns help to find those. Only the mail's own words are quoted. What it quotes in
    turn may not be meant for those in Cc.
    """
    texts = subject, mail.text
    clean = mask_possible_secrets(scrub([*earlier, *(Turn("customer", text) for text in texts)]))
    subject, text = (_removed(turn.text, was) for turn, was in zip(clean[-2:], texts, strict=True))
    if not text.strip():
        return subject, ""
    time = parse_time(mail.time)
    when = f"On {time.astimezone():%a, %d %b %Y at %H:%M}, " if time else ""
    who = f"{short_line(mail.author)} <{short_line(mail.address)}>".strip()
    lines = (text[:_QUOTED_CHARS] + " […]" * (len(text) > _QUOTED_CHARS)).splitlines()
    return subject, "\n".join([f"{when}{who} wrote:", *(f"> {line}".rstrip() for line in lines)])


def _removed(masked: str, original: str) -> str:
    """A customer would take a slot such as {card} for a fault in a template."""
    return SLOT.sub(lambda slot: slot[0] if slot[0] in original else "[removed]", masked)
