"""The typed gaps that stand for one customer's details, such as {order_id}."""

import re

# The customer's first name, whole name and family name; the agent; anyone else.
PEOPLE = frozenset({"name", "full_name", "surname", "agent_name", "person"})
# Numbers and strings that lead to one customer. `reference` is an id of no known kind.
IDS = frozenset(
    {"order_id", "account_id", "tracking_id", "reference", "username", "phone", "postcode", "code"}
)
# Values that are a team's fact in one sentence and one case's detail in the next.
QUANTITIES = frozenset({"amount", "date", "end_date", "time", "end_time"})
NAMES = (
    PEOPLE | IDS | QUANTITIES | {"email", "address", "link", "card", "iban", "password", "detail"}
)

SLOT = re.compile(r"\{(?<![${]\{)(" + "|".join(sorted(NAMES)) + r")\}")


def slot(name: str) -> str:
    return "{" + name + "}"
