"""One chat's own details, gathered turn by turn, and the slot that each mention becomes."""

import re
from collections.abc import Sequence
from functools import cached_property

from eed_assist.chat import Turn
from eed_assist.privacy.details import Span
from eed_assist.privacy.facts import (
    QUANTITIES,
    VENUE,
    Stance,
    contact_stance,
    frame,
    quantity_stance,
)
from eed_assist.privacy.hearing import hear
from eed_assist.privacy.labels import label_of
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.notes import WEEKDAYS, Note
from eed_assist.privacy.people import Edit, People
from eed_assist.privacy.quantities import same_moment
from eed_assist.privacy.slots import CONTACTS, IDS
from eed_assist.privacy.words import listed

# Whoever tells these, and however often, they are one customer's.
NEVER_FACTS = frozenset({"order_id", "account_id", "tracking_id", "iban", "detail", "birth"})

_ASKABLE = IDS | {"phone", "code"}
_RELATIVE_DAYS = WEEKDAYS | {"today", "tomorrow", "tonight"}
_CAPITALS = re.compile(r"\b[A-Z]{6,20}\b")
_HANDED_OVER = re.compile(r"(?:^|\b(?:is|it's|its|be|as|use|try)[\s:.]+)$", re.I)
_ABOUT_PHONE = re.compile("phone|电话")
_LINK_PART = re.compile(r"[\w-]{5,}")
_BIRTH = listed("birth born dob birthday")
_MIXED = re.compile(r"\d[A-Z]")
_TOPICS = ("username", "password", "code", "promo", "login")


def _by_shape(token: str, asked: Sequence[str]) -> str:
    """Which of the things that were asked for a bare value is."""
    if token.isdigit():
        order = ["postcode", "code"] if len(token) <= 5 else []
        order += ["order_id", "account_id", "tracking_id", "code", "reference"]
        order += ["phone"] if len(token) >= 7 else []
    elif token.islower():
        order = ["username", "account_id", "order_id", "code", "reference"]
    else:
        order = [
            "account_id",
            "order_id",
            "tracking_id",
            "username",
            "code",
            "postcode",
            "reference",
        ]
    return next((kind for kind in order if kind in asked), "")


def _token_kind(note: Note, span: Span, asked: Sequence[str], topic: str, previous: str) -> str:
    """The kind that the conversation gives a string which has no label."""
    token, brief = note.text[span.start : span.end], len(note.words) <= 4
    if len(token) < 3 or ("." in token and token[0].isdigit()):
        return ""
    before = note.rest[max(0, span.start - 80) : span.start]
    if note.agent and token.isdigit() and 7 <= len(token) <= 11:
        return "phone" if _ABOUT_PHONE.search(previous[-80:] + before) else ""
    if "address" in asked and len(token) == 5 and token.isdigit():
        return "postcode"
    if (brief or len(token) >= 5) and (kind := _by_shape(token, asked)):
        return kind
    if len(token) < 5 or not token.isalnum():
        return ""
    shouted = span.kind == "token" and (token.isupper() or (token.isdigit() and not note.words))
    if shouted and note.agent and topic in ("code", "promo"):
        return "code"
    unit = note.agent and before.endswith(("层", "楼"))  # a shop's number on its floor
    if shouted and not note.words and not unit and (not note.agent or _MIXED.search(token)):
        return "code" if note.agent else "reference"
    if topic and not token.isdigit() and _HANDED_OVER.search(before[-12:]):
        return "username" if topic in ("username", "login") else "code"
    return ""


class Case:
    """What a chat's messages show together."""

    def __init__(
        self, turns: Sequence[Turn], notes: Sequence[Note], lexicon: Lexicon, agent_name: str = ""
    ):
        self._lexicon = lexicon
        self._notes = notes
        self.people = People(lexicon)
        self.own: dict[str, str] = {}  # key -> kind, for values that only their setting gives away
        self.said: set[str] = set()  # keys so far
        self.claimed: set[str] = set()  # those that the customer brought up
        self.values: dict[str, dict[str, str]] = {}  # kind -> key -> text, the latest last
        self.moments: dict[str, list[tuple[str, str]]] = {"date": [], "time": [], "day": []}
        self.quoted = ("", "")  # key and text of the agent's latest amount
        self.given: set[str] = set()
        self.question: Note | None = None

        self.people.add(agent_name, "agent_name")
        authors = dict.fromkeys(
            (turn.author, turn.role == "agent") for turn in turns if turn.author
        )
        hear(self.people, notes, authors, " ".join(self._find_ids(notes)[:50]))

    def _find_ids(self, notes: Sequence[Note]) -> list[str]:
        """Note the values that a label or a question gives a kind. Returns any usernames."""
        handles, topic, previous = [], "", ""
        asked: Sequence[str] = ()
        for note in notes:
            if note.agent and (note.asks or "?" in note.rest):
                asked = note.asks
            if not note.words.isdisjoint(_TOPICS):
                topic = next(word for word in _TOPICS if word in note.words)
            wanted = () if note.agent else asked
            for span in note.spans:
                kind = span.kind
                if kind in ("token", "reference"):
                    kind = _token_kind(note, span, wanted, topic, previous) or kind
                elif kind == "date" and ("birth" in wanted or not _BIRTH.isdisjoint(note.words)):
                    self.own[span.key] = "birth"
                if kind in _ASKABLE and self.own.get(span.key, "reference") == "reference":
                    self.own[span.key] = kind
                if kind in ("email", "username") and not note.agent:
                    handles.append(span.key.partition("@")[0])
            if note.strange and not note.rest.islower():
                self._find_capitals(note, wanted)
            previous = note.rest
        return handles

    def _find_capitals(self, note: Note, asked: Sequence[str]) -> None:
        """Ids that happen to hold no digit."""
        for match in _CAPITALS.finditer(note.rest):
            word = match[0].lower()
            if word in note.strange:
                kind, clear = label_of(note.rest, *match.span())
                if not clear and len(word) < 9:
                    kind = ""
                if kind := kind or (_by_shape(match[0], asked) if len(word) >= 8 else ""):
                    self.people.kinds.setdefault(word, kind)
                    self.values.setdefault(kind, {})[word] = match[0]
                    if not note.agent:
                        self.given.add(kind)

    def kind_of(self, span: Span) -> str:
        """A span's kind in the light of the whole chat."""
        kind = span.kind
        if kind in ("token", "reference", "code", "date"):
            kind = self.own.get(span.key, kind)
        if self.people.kinds and not span.key.isdigit():
            if kind in ("token", "reference", "code") and self.people.within(span.key):
                return "username"
            if kind == "page" and self.people.within(span.key.partition("/")[2]):
                return "link"
        if kind == "page" and any(part in self.own for part in _LINK_PART.findall(span.key)):
            return "link"
        return kind

    def stance(self, note: Note, span: Span, kind: str) -> Stance:
        question = self.question if note.agent else None
        if kind in QUANTITIES:
            return quantity_stance(note, span, question)
        if kind in CONTACTS:
            return contact_stance(note, span, question, lambda: self._about_venue)
        return "neutral"

    @cached_property
    def _about_venue(self) -> bool:
        """Whether the chat is about places to go to, and not about a known customer's affairs."""
        known = "name" in self.people.values or not IDS.isdisjoint(self.values)
        return not known and any(VENUE.found(note.rest[:300].lower()) for note in self._notes)

    def edits(self, note: Note) -> list[Edit]:
        """Where a message, coming next, holds details. The case stays as it is."""
        return [
            (span.start, span.end, name)
            for span in note.spans
            if (name := self._slot(note, span, self.kind_of(span)))
        ]

    def _slot(self, note: Note, span: Span, kind: str) -> str:
        if kind in ("token", "page"):
            return ""
        if kind == "day":
            days = self.moments["day"]
            return "day" if note.agent and days and days[-1][0] == span.key else ""
        if self._is_fact(note, span, kind):
            return ""
        if kind == "birth":
            return "detail"
        if not note.agent:
            return kind
        if kind == "amount":
            return "quoted_amount" if span.key == self.quoted[0] else kind
        if kind in QUANTITIES:
            for name, (key, _) in zip(
                (kind, f"start_{kind}"), self.moments[kind][::-1], strict=False
            ):
                if same_moment(key, span.key):
                    return name
            return f"new_{kind}"
        held = self.values.get(kind, {})
        if span.key in held and (kind != "reference" or span.key == next(reversed(held))):
            return kind
        if kind in CONTACTS:
            own = not held and self.stance(note, span, kind) == "case"
            return kind if own else f"other_{kind}"
        fresh = held or kind == "reference" or not note.words.isdisjoint(("new", "replacement"))
        return "new_id" if kind in IDS and kind != "username" and fresh else kind

    def may_tell(self, note: Note, span: Span) -> bool:
        """Whether a reply's value is a team fact, and is not passed off as this customer's own."""
        return span.key in self._lexicon.facts and (
            self._is_fact(note, span, span.kind)
            or (span.kind in QUANTITIES and self.stance(note, span, span.kind) != "case")
        )

    def _is_fact(self, note: Note, span: Span, kind: str) -> bool:
        facts = self._lexicon.facts
        if span.key not in facts or kind in NEVER_FACTS:
            return False
        if kind not in QUANTITIES:
            return kind != "username" or not self.people.within(span.key)
        if f"{frame(note, span)} {span.key}" in facts:
            return True
        told = self.stance(note, span, kind)
        if kind == "amount" and told == "neutral":
            return note.agent and span.key not in self.claimed
        return told == "public"

    def advance(self, note: Note) -> None:
        """Take in the next message."""
        facts = self._lexicon.facts
        relative = not note.agent and not _RELATIVE_DAYS.isdisjoint(note.words)
        if relative and not any(span.kind == "date" for span in note.spans):
            self._name_moment("date", "", "")  # a date that cannot be written out
        for span in note.spans:
            kind, key, text = self.kind_of(span), span.key, note.text[span.start : span.end]
            if not note.agent and key not in self.said:
                self.claimed.add(key)
            self.said.add(key)
            if kind == "day":
                if not note.agent:
                    self._name_moment(kind, key, text)
            elif kind in self.moments:
                self._name_moment(kind, key, text)
            elif kind == "amount" and note.agent:
                self.quoted = key, text
            elif (kind in IDS or (kind in CONTACTS and not note.agent)) and key not in facts:
                self.values.setdefault(kind, {}).pop(key, None)
                self.values[kind][key] = text
            if not note.agent and kind not in ("token", "page", "birth"):
                self.given.add(kind)
        if not note.agent:
            self.question = note
            self.given.update(note.slots)

    def _name_moment(self, kind: str, key: str, text: str) -> None:
        moments = self.moments[kind]
        if key.startswith("00|"):  # "the 9th" is in the month that the chat is about
            months = [old for old, _ in moments if old[2:3] == "|" and old[:2] != "00"]
            if months and key[3:] >= months[-1][3:]:
                key = months[-1][:3] + key[3:]
        moments[:] = [old for old in moments[-3:] if not same_moment(old[0], key)] + [(key, text)]
