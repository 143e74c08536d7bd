"""Putting values into a template's slots, and dropping a name that is not known."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from eed_assist.privacy.detectors.names import BEFORE_NAME, HONORIFIC, TITLES
from eed_assist.privacy.languages import cue_pattern, cue_words, languages
from eed_assist.privacy.slots import SLOT, slot

_CUSTOMER = ("name", "full_name", "surname")
TITLE = re.compile(rf"\b(?:{'|'.join(sorted(TITLES))})\b\.? ?$", re.I)
HONORIFIC_AFTER = re.compile(HONORIFIC)
_NEEDING, _NEEDING_END = (
    cue_words("needing_name"),
    re.compile(f"(?::|{cue_pattern('needing_name')})$"),
)
_GREETING = BEFORE_NAME | {"ok", "okay", "sorry", "sure", "great"}
_WITHOUT_NAME = {
    old: new for one in languages().values() for old, new in one.get("without_name", {}).items()
}
_SALUTATION = re.compile(rf"\b(?:{'|'.join(_WITHOUT_NAME)})$", re.I)
_LAST_WORD = re.compile(r"(\w+)[ :'\"]*$")
_PAUSE = tuple(",.!?;:，。！？、\n")


class _Placeholder(NamedTuple):
    name: str
    lead: str  # the comma and spaces before it, which go if it goes
    title: str
    honorific: str
    optional: bool
    opens: bool  # it begins a sentence
    after: str  # the text up to the next placeholder


def _parse(template: str) -> tuple[str, tuple[_Placeholder, ...]]:
    parts = SLOT.split(template)
    placeholders: list[_Placeholder] = []
    for at in range(len(parts) - 2, 0, -2):  # Backwards, as each takes text from before it.
        before, name, after = parts[at - 1 : at + 2]
        lead = title = honorific = ""
        optional = opens = False
        if name in _CUSTOMER or name == "agent_name":
            if name in _CUSTOMER and (match := TITLE.search(before[-12:])):
                before, title = before[: -len(match[0])], match[0]
            if name in _CUSTOMER and (match := HONORIFIC_AFTER.match(after)):
                after, honorific = after[match.end() :], match[0]
            head = before.rstrip(" ,，、-–—~^*/\n")
            before, lead = head, before[len(head) :]
            opens = head.endswith((".", "!", "?", "。", "！")) or (not head and at == 1)
            word = _LAST_WORD.search(head[-20:]) if not lead.strip() else None
            needed = (word and word[1].lower() in _NEEDING) or _NEEDING_END.search(head)
            closed = not after.strip() or after.lstrip(" ").startswith(_PAUSE)
            optional = not needed and not after.startswith(("'", "’"))
            if name == "agent_name":
                signs = lead.endswith(("^", "*", "~", "-")) or after.startswith("\n")
                optional = optional and (signs or not after.strip())
            elif opens:
                optional = optional and (closed or not re.match(r" (?:is|has|was|will)\b", after))
            elif word and word[1].isascii() and not closed:
                optional = optional and word[1].lower() in _GREETING
        placeholders.append(_Placeholder(name, lead, title, honorific, optional, opens, after))
        parts[at - 1] = before
    return parts[0], tuple(reversed(placeholders))


def fill(template: str, values: Mapping[str, str]) -> str:
    """The template with each slot filled, dropped or left open.

    A past customer's title says nothing of this one, so `values["titled"]` takes its place.
    """
    text, placeholders = _parse(template)
    for placeholder in placeholders:
        value, after = values.get(placeholder.name), placeholder.after
        if placeholder.title or placeholder.honorific:
            value = values.get("titled") or values.get("name")
        if value:
            if value.startswith("the ") and text.lower().endswith("the "):
                value = value[4:]
            text += placeholder.lead + value + after
        elif not placeholder.optional:
            opening = placeholder.lead + placeholder.title
            text += opening + slot(placeholder.name) + placeholder.honorific + after
        elif placeholder.opens and placeholder.name != "agent_name":
            rest = after.lstrip(" ,.!?:，。！、")
            text += (placeholder.lead if rest else "") + rest[:1].upper() + rest[1:]
        else:
            if placeholder.name != "agent_name":
                text = _SALUTATION.sub(lambda match: _WITHOUT_NAME[match[0].lower()], text)
            keeps_comma = "," in placeholder.lead and after[:1] == " " and after[1:2].isalpha()
            text += "," + after if keeps_comma else after
    return text if text.strip() else template
