"""From a conversation's gathered messages to its turns: once each, in order, with their roles."""

from collections import Counter
from collections.abc import Sequence

from eed_assist.chat import Turn
from eed_assist.importers.reading import NOTE, Message
from eed_assist.importers.roles import Agents
from eed_assist.store.staging import moment

UNSURE = "messages whose author may be an agent or a customer (name agents with --agent)"


def ordered(messages: list[Message], in_order: bool) -> list[Message]:
    """Oldest first, and each once: overlapping pages of an export repeat messages."""
    if any(message.id for message in messages):
        messages = list(
            {(m.id, m.text) if m.id else at: m for at, m in enumerate(messages)}.values()
        )
    if in_order:
        return messages
    if all(message.position is not None for message in messages):
        return sorted(messages, key=lambda message: message.position or 0)
    times = [time for message in messages if (time := moment(message.time))]
    if len(times) < len(messages) or times == sorted(times):
        return messages
    places = range(len(messages))
    # In a list that runs newest first, so do the messages of one minute.
    newest_first = times == sorted(times, reverse=True)
    return [
        messages[at]
        for at in sorted(places[::-1] if newest_first else places, key=times.__getitem__)
    ]


def turns_of(
    messages: Sequence[Message], agents: Agents, staff: set[str], left_out: Counter[str]
) -> tuple[Turn, ...]:
    turns = []
    customer = None  # in a mail thread, the address of whoever wrote in
    for message in messages:
        role = message.role
        if role in ("speaker", "unsure"):
            known = role == "unsure" and message.handle in staff
            if known or agents.include(message.author, message.handle):
                role = "agent"
            elif role == "unsure":
                left_out[UNSURE] += 1
                continue
        if message.to:
            if role != "agent":
                customer = customer or message.handle
            if _among_colleagues(message, customer, agents):
                left_out[NOTE] += 1
                continue
        turns.append(
            Turn(
                "agent" if role == "agent" else "customer",
                message.text,
                message.time,
                message.author,
                message.outcome,
                message.via,
                message.keys,
                message.id,
                message.handle,
            )
        )
    return tuple(turns)


def _among_colleagues(mail: Message, customer: str | None, agents: Agents) -> bool:
    """A mail that the customer neither wrote nor received is an internal note."""
    if customer:
        return customer != mail.handle and customer not in (mail.to or ())
    return all(agents.include(None, address) for address in mail.to or ())
