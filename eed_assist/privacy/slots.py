"""The typed gaps that stand for one customer's details, such as {order_id}."""

import re

# The customer's first name, whole name and family name; the agent; anyone else.
PEOPLE = frozenset({"name", "full_name", "surname", "agent_name", "person"})
# What leads to one customer and holds for the whole chat. `reference` is an id of no known kind.
IDS = frozenset({"order_id", "account_id", "tracking_id", "reference", "username", "postcode"})
CONTACTS = frozenset({"email", "phone", "address"})
# A value that the chat had named, or (`start_`) the earlier of two.
MOMENTS = frozenset({"date", "start_date", "time", "start_time", "day"})
# What only the agent can know or may vouch for. These are never filled.
UNFILLED = frozenset(
    {"amount", "new_id", "new_date", "new_time", "other_email", "other_phone", "other_address"}
    | {"card", "iban", "password", "code", "link", "detail"}
)
# `mention` is something that customers name and replies repeat, such as a town or a pet.
NAMES = PEOPLE | IDS | CONTACTS | MOMENTS | UNFILLED | {"quoted_amount", "mention"}

_UNANSWERED = r"answer to “[^{}\n]{1,200}”"
NAMED_CHARS = 90  # of the question, in the slot that stands for its answer

SLOT = re.compile(r"\{(?<![${]\{)(" + "|".join([*sorted(NAMES), _UNANSWERED]) + r")\}")
UNANSWERED = re.compile(rf"\{{{_UNANSWERED}\}}")


def slot(name: str) -> str:
    return "{" + name + "}"


def unanswered(question: str) -> str:
    """An open slot for the answer to a question. Of a long one it shows both ends."""
    words = " ".join(re.sub("[{}]", "", question).split()) or "?"
    if len(words) > NAMED_CHARS:
        half = NAMED_CHARS // 2
        words = f"{words[:half].rsplit(' ', 1)[0]} … {words[-half:].split(' ', 1)[-1]}"
    return slot(f"answer to “{words}”")
