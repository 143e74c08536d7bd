"""Turning an export's own redaction marks, such as #NAME# and [PII], into slots."""

import re

from eed_assist.privacy.detectors.names import BEFORE_NAME
from eed_assist.privacy.languages import cue_words
from eed_assist.privacy.slots import slot
from eed_assist.privacy.words import words_of

_LABELS, _SELF = cue_words("redacted"), cue_words("introductions") | cue_words("presentations")
_SIGN_OFFS = cue_words("sign_offs")
_MARK = re.compile(
    r"#(?P<sure>[A-Z][A-Z_]{1,30})\d*#|█+|(?<![\w*-])(?:X{4,}|\*{4,})(?![\w*-])"
    r"|(?<![\w\\/])(?:\[{1,2}|<{1,2}|\{\{|__)(?P<label>[A-Za-z][A-Za-z _-]{1,30}?)[ _-]?\d*"
    r"(?:\]{1,2}(?!\()|>{1,2}|\}\}|__)"
)
_MARK_SIGN = re.compile(r"[#█*\[<_{X]")  # far quicker to look for
_SLOTS = {"email": "other_email", "phone": "other_phone", "address": "other_address", "url": "link"}
_NAMES = {"name", "firstname", "person", "customer"}


def with_slots(text: str, agent: bool) -> str:
    def replacement(match: re.Match[str]) -> str:
        words = words_of(match["sure"] or match["label"] or "")
        if match["label"] and _LABELS.isdisjoint(words):
            return match[0]  # a key or a button: [OK]
        if kind := next((_SLOTS[word] for word in words if word in _SLOTS), ""):
            return slot(kind)
        before = text[max(0, match.start() - 40) : match.start()]
        last = ["", "", *words_of(before)][-2:]
        signed = "\n" in before[-3:] and last[1] in _SIGN_OFFS
        if signed or " ".join(last) in _SELF or "agent" in words:
            return slot("agent_name" if agent else "name")
        if last[1] in BEFORE_NAME or (not _NAMES.isdisjoint(words) and before.endswith(", ")):
            return slot("name" if agent else "agent_name")
        return slot("detail" if _NAMES.isdisjoint(words) else "person")

    return _MARK.sub(replacement, text) if _MARK_SIGN.search(text) else text
