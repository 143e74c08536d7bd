"""Turning a chat's own details into slots, and filling slots from the current chat."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import msgspec

from eed_assist.chat import Chat, Turn
from eed_assist.privacy.secrets import scrub
from eed_assist.privacy.slots import SLOT, slot

VERSION = 1

_DETAIL = re.compile(
    r"(?P<email>\b[\w.+-]{1,64}@[\w-]+\.[\w.-]*\w)|(?P<reference>\b(?=\w{6})[A-Za-z]*\d\w*)"
)
_NAME = re.compile(r"(?:[Mm]y name is|^(?=\w+ \w+$)) ?([A-Z][a-z]+) ([A-Z][a-z]+)")


class Lexicon(msgspec.Struct, frozen=True):
    """What was learned from the history."""

    facts: tuple[str, ...] = ()

    def dumps(self) -> bytes:
        return msgspec.json.encode(self)

    @classmethod
    def loads(cls, data: bytes) -> "Lexicon":
        return msgspec.json.decode(data, type=cls)

    def merged(self, other: "Lexicon") -> "Lexicon":
        return Lexicon(tuple(sorted({*self.facts, *other.facts})))


def learn(chats: Callable[[], Iterable[Chat]]) -> Lexicon:
    counts: Counter[str] = Counter()
    for chat in chats():
        said = {(t.role, m[0]) for t in chat.turns for m in _DETAIL.finditer(t.text)}
        counts.update(value for _, value in said if ("customer", value) not in said)
    return Lexicon(tuple(sorted(value for value, count in counts.items() if count >= 3)))


class Masker:
    def __init__(self, lexicon: Lexicon, hide: Iterable[str] = (), keep: Iterable[str] = ()):
        self.facts = {*lexicon.facts, *(m[0] for text in keep for m in _DETAIL.finditer(text))}
        self.hide = [re.compile(pattern) for pattern in hide]

    def mask(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        return self.read(turns).turns

    def read(self, turns: Sequence[Turn], agent_name: str = "") -> "Reading":
        return Reading(self, scrub(turns), agent_name)


class Reading:
    def __init__(self, masker: Masker, turns: Sequence[Turn], agent_name: str):
        self._masker = masker
        self._said = "\n".join(turn.text for turn in turns)
        self._values = {"agent_name": agent_name} if agent_name else {}
        for turn in turns:
            if turn.role == "customer" and (match := _NAME.search(turn.text)):
                full = f"{match[1]} {match[2]}"
                self._values |= {"full_name": full, "name": match[1], "surname": match[2]}
                break
        self.name: str | None = self._values.get("name")
        self.given = frozenset(self._values) - {"agent_name"}
        self.turns = tuple(
            msgspec.structs.replace(turn, text=self.mask(turn.text), author=None) for turn in turns
        )

    def mask(self, text: str) -> str:
        for pattern in self._masker.hide:
            text = pattern.sub("{detail}", text)
        facts = self._masker.facts
        text = _DETAIL.sub(lambda m: m[0] if m[0] in facts else slot(m.lastgroup or ""), text)
        for kind, value in self._values.items():
            text = re.sub(rf"(?i)\b{re.escape(value)}\b", slot(kind), text)
        return text

    def fill(self, template: str) -> str:
        return SLOT.sub(lambda match: self._values.get(match[1], match[0]), template)

    def allows(self, text: str) -> bool:
        return all(m[0] in self._masker.facts or m[0] in self._said for m in _DETAIL.finditer(text))
