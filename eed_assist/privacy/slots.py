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

SLOT = re.compile(r"\{(?<![${]\{)(" + "|".join(sorted(NAMES)) + r")\}")


def slot(name: str) -> str:
    return "{" + name + "}"
