"""Turning a conversation's gathered messages into turns: each one once, in order, with its role."""

from collections import Counter
from collections.abc import Mapping, Sequence

from eed_assist.chat import Role, Turn, parse_time
from eed_assist.importers.mail.cleaning import MailCleaner
from eed_assist.importers.mail.participants import credit_relayed, mark_internal
from eed_assist.importers.reading import NO_TEXT, Message
from eed_assist.importers.roles import Agents

UNSURE = "messages whose author may be an agent or a customer (name agents with --agent)"


def ordered(messages: list[Message], in_order: bool) -> list[Message]:
    """Oldest first, and each once: overlapping pages of an export repeat messages."""
    if any(message.id for message in messages):
        messages = list({_identity(m) if m.id else at: m for at, m in enumerate(messages)}.values())
    if in_order:
        return messages
    if all(message.position is not None for message in messages):
        return sorted(messages, key=lambda message: message.position or 0)
    times = [time for message in messages if (time := parse_time(message.time))]
    if len(times) < len(messages) or times == sorted(times):
        return messages
    places = range(len(messages))
    # If the export lists the newest message first, messages with equal times are reversed too.
    newest_first = times == sorted(times, reverse=True)
    return [
        messages[at]
        for at in sorted(places[::-1] if newest_first else places, key=times.__getitem__)
    ]


def _identity(message: Message) -> tuple[object, ...]:
    """What makes two messages the same. Two people's mails may share an id and a short text."""
    return message.id, message.text, message.to is not None and (message.handle, message.reply_to)


def turns_of(
    messages: Sequence[Message],
    agents: Agents,
    known_roles: Mapping[str, str],
    cleaner: MailCleaner,
    left_out: Counter[str],
) -> tuple[Turn, ...]:
    credit_relayed(messages, agents)
    for message in messages:
        if message.role in ("speaker", "unsure"):
            unnamed = (
                "customer"
                if message.role == "speaker"
                else known_roles.get(message.handle or "", UNSURE)
            )
            message.role = "agent" if agents.include(message.author, message.handle) else unnamed
    mark_internal(messages, agents)
    turns = []
    # Notes are cleaned along with the rest, since a reply may quote them.
    for it, text in zip(messages, cleaner.clean(messages), strict=True):
        if it.role not in ("customer", "agent"):
            left_out[it.role] += 1
        elif not text:
            left_out[NO_TEXT] += 1
        else:
            role: Role = "agent" if it.role == "agent" else "customer"
            about = it.time, it.author, it.outcome, it.via, it.keys, it.id, it.handle
            turns.append(Turn(role, text, *about, adapted=it.adapted, record=it.record))
    return tuple(turns)
