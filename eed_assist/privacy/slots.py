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
NAMED_CHARS = 90  # The slot for an unanswered question shows at most this many characters of it.

# A field of the customer's record, its style, and whether it is a date that must still lie ahead.
FIELD_SLOT = re.compile(
    r"\{record\.(?P<key>\w{1,60})(?::(?!coming)(?P<style>[a-z_]{1,30}))?(?P<coming>:coming)?\}"
)
_FIELD = r"record\.\w{1,60}(?::[a-z_]{1,30})?(?::coming)?"

# After a dollar sign or a brace it is code, but a field's sum may follow a dollar sign.
SLOT = re.compile(
    r"\{(?<!\{\{)(?:(?<!\$\{)|(?=record\.))("
    + "|".join([*sorted(NAMES), _UNANSWERED, _FIELD])
    + r")\}"
)
UNANSWERED = re.compile(rf"\{{{_UNANSWERED}\}}")


def slot(name: str) -> str:
    return "{" + name + "}"


def field_slot(key: str, style: str = "", coming: bool = False) -> str:
    return slot(":".join(filter(None, (f"record.{key}", style, "coming" * coming))))


def unanswered(question: str) -> str:
    """An open slot for the answer to a question. Of a long one it shows both ends."""
    words = " ".join(re.sub("[{}]", "", question).split()) or "?"
    if len(words) > NAMED_CHARS:
        half = NAMED_CHARS // 2
        words = f"{words[:half].rsplit(' ', 1)[0]} … {words[-half:].split(' ', 1)[-1]}"
    return slot(f"answer to “{words}”")
