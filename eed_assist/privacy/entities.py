"""One chat's own details, gathered turn by turn, and the slot that each of them becomes."""

import re
from collections.abc import Sequence

from eed_assist.chat import Turn
from eed_assist.privacy.detectors.claims import is_general
from eed_assist.privacy.detectors.labels import label_of
from eed_assist.privacy.detectors.message import MessageAnalysis
from eed_assist.privacy.detectors.name_resolution import resolve_names
from eed_assist.privacy.detectors.numbers import number_key
from eed_assist.privacy.detectors.people import Edit, People
from eed_assist.privacy.detectors.sums_and_dates import same_moment
from eed_assist.privacy.detectors.values import Span
from eed_assist.privacy.lexicon import Lexicon, fingerprint
from eed_assist.privacy.slots import CONTACTS, IDS
from eed_assist.privacy.variation import place_of
from eed_assist.sentences import sentences

# A value of these kinds is one person's, however many customers are told it.
NEVER_FACTS = frozenset({"detail", "birth", "agent_name", "day"})
UNMASKED = ("token", "page")

# The kinds of value that can be a price or an opening time, each with the slot that holds it.
_FIGURES = {"amount": "quoted_amount", "date": "date", "time": "time"}
_ASKABLE = IDS | {"phone", "code"}
_CAPITALS = re.compile(r"\b[A-Z]{6,20}\b")
_HANDED_OVER = re.compile(r"(?:^|\b(?:is|it's|its|be|as|use|try)[\s:.]+)$", re.I)
_DIGIT, _LETTER = re.compile(r"\d"), re.compile("[a-z]")
_LINK_PART = re.compile(r"[\w-]{5,}")
_BIRTH = frozenset({"birth", "born", "dob", "birthday"})
_TOPICS = ("username", "password", "code", "promo", "login")


def _by_shape(token: str, asked: Sequence[str]) -> str:
    """Which of the things that were asked for a bare value is."""
    if token.isdigit():
        order = ["postcode", "code"] if len(token) <= 5 else []
        order += ["order_id", "account_id", "tracking_id", "code", "reference"]
        order += ["phone"] if len(token) >= 7 else []
    else:
        order = ["username"] if token.islower() else []
        order += ["account_id", "order_id", "tracking_id", "username", "code"]
        order += ["postcode", "reference"]
    return next((kind for kind in order if kind in asked), "")


def _token_kind(message: MessageAnalysis, span: Span, asked: Sequence[str], topic: str) -> str:
    """The kind that the conversation gives a string which has no label."""
    token, brief = message.text[span.start : span.end], len(message.words) <= 4
    if len(token) < 3 or ("." in token and token[0].isdigit()):
        return ""
    if "address" in asked and len(token) == 5 and token.isdigit():
        return "postcode"
    if (brief or len(token) >= 5) and (kind := _by_shape(token, asked)):
        return kind
    if len(token) < 5 or not token.isalnum():
        return ""
    alone = not any(map(str.isalpha, message.rest))
    shouted = span.kind == "token" and (token.isupper() or (token.isdigit() and alone))
    if shouted and (alone or (message.agent and topic in ("code", "promo"))):
        return "code" if message.agent else "reference"
    before = message.rest[max(0, span.start - 12) : span.start]
    if topic and not token.isdigit() and _HANDED_OVER.search(before):
        return "username" if topic in ("username", "login") else "code"
    return ""


class ChatEntities:
    """What a chat's messages show together."""

    def __init__(
        self,
        turns: Sequence[Turn],
        messages: Sequence[MessageAnalysis],
        lexicon: Lexicon,
        agent_name: str = "",
    ):
        self._lexicon = lexicon
        self.people = People(lexicon)
        self._kinds: dict[str, str] = {}  # by key, for values that only their setting gives away
        self.brought: set[str] = set()  # keys of the values that the customer wrote first
        self._said: set[str] = set()
        self.values: dict[str, dict[str, str]] = {}  # slot -> key -> text, the latest last
        self.given: set[str] = set()  # the kinds that the customer supplied

        self.people.add(agent_name, "agent_name")
        for author, address in {(t.author, t.address) for t in turns if t.role == "agent"}:
            self.people.add_mailbox((author or "")[:200], address or "")
        authors = dict.fromkeys((t.author, t.role == "agent") for t in turns if t.author)
        handles = self._find_ids(messages)[:50]
        handles += {(t.address or "").partition("@")[0] for t in turns if t.role == "customer"}
        resolve_names(self.people, messages, [*authors], " ".join(handles).lower())

    def _find_ids(self, messages: Sequence[MessageAnalysis]) -> list[str]:
        """Note the values that a label or a question gives a kind. Returns any usernames."""
        handles, topic = [], ""
        asked: Sequence[str] = ()
        for message in messages:
            if message.agent and (message.asks or "?" in message.rest):
                asked = message.asks
            if not message.words.isdisjoint(_TOPICS):
                topic = next(word for word in _TOPICS if word in message.words)
            wanted = () if message.agent else asked
            labelled: dict[str, str] = {}  # by shape: in "order 4411 or 4412" both are orders
            for span in message.spans:
                kind, shape = span.kind, _LETTER.sub("a", _DIGIT.sub("0", span.key))
                if kind in ("token", "reference"):
                    kind = labelled.get(shape) or _token_kind(message, span, wanted, topic) or kind
                elif kind in IDS:
                    labelled[shape] = kind
                elif kind == "date" and ("birth" in wanted or not _BIRTH.isdisjoint(message.words)):
                    self._kinds[span.key] = "birth"
                if kind in _ASKABLE and self._kinds.get(span.key, "reference") == "reference":
                    self._kinds[span.key] = kind
                if kind in ("email", "username") and not message.agent:
                    handles.append(span.key.partition("@")[0])
            if message.unknown and not message.rest.islower():
                self._find_capitals(message, wanted)
        return handles

    def _find_capitals(self, message: MessageAnalysis, asked: Sequence[str]) -> None:
        """Ids that happen to hold no digit."""
        for match in _CAPITALS.finditer(message.rest):
            word = match[0].lower()
            if word in message.unknown:
                kind, clear = label_of(message.rest, *match.span())
                if not clear and len(word) < 9:
                    kind = ""
                if kind := kind or (_by_shape(match[0], asked) if len(word) >= 8 else ""):
                    self.people.kinds.setdefault(word, kind)
                    self.values.setdefault(kind, {})[word] = match[0]
                    if not message.agent:
                        self.given.add(kind)

    def kind_of(self, span: Span) -> str:
        """A span's kind in the light of the whole chat."""
        kind = span.kind
        if kind in ("token", "reference", "code", "date"):
            kind = self._kinds.get(span.key, kind)
        if self.people.kinds and not span.key.isdigit():
            if kind in ("token", "reference", "code") and self.people.within(span.key):
                return "username"
            if kind == "page" and self.people.within(span.key.partition("/")[2]):
                return "link"
        parts = _LINK_PART.findall(span.key) if kind == "page" else ()
        if any(number_key(part) in self._kinds for part in parts):
            return "link"
        return kind

    def edits(self, message: MessageAnalysis) -> list[Edit]:
        """Where the chat's next message holds details. Only `advance` remembers them."""
        return [
            (span.start, span.end, name)
            for span in message.spans
            if (name := self._slot(message, span, self.kind_of(span)))
        ]

    def _slot(self, message: MessageAnalysis, span: Span, kind: str) -> str:
        held = self.values.get("quoted_amount" if kind == "amount" else kind, {})
        if kind == "day":
            return "day" if message.agent and span.key in held else ""
        if kind in UNMASKED or self._is_fact(message, span, kind):
            return ""
        if self._is_general_figure(message, span, kind):
            return ""
        if kind == "birth":
            return "detail"
        if not message.agent:
            return kind
        if kind == "amount":
            return "quoted_amount" if span.key in held else kind
        if kind in ("date", "time"):
            if not any(same_moment(key, span.key) for key in held):
                return f"new_{kind}"
            return kind if same_moment(next(reversed(held)), span.key) else f"start_{kind}"
        if span.key in held:
            return kind
        if kind in CONTACTS:
            return f"other_{kind}"
        fresh = held or kind == "reference" or not message.words.isdisjoint(("new", "replacement"))
        return "new_id" if kind in IDS and kind != "username" and fresh else kind

    def _is_fact(self, message: MessageAnalysis, span: Span, kind: str) -> bool:
        lexicon = self._lexicon
        if kind in NEVER_FACTS:
            return False
        if not message.agent:
            return span.key in lexicon.facts
        place = place_of(message.rest, span.start, span.end)
        return fingerprint(place, span.key) in lexicon.placed_facts or (
            span.key in lexicon.facts and self._may_be_the_teams(message, span)
        )

    def _may_be_the_teams(self, message: MessageAnalysis, span: Span) -> bool:
        """Whether the customer did not bring a value, and values do not vary in its place."""
        place = fingerprint(place_of(message.rest, span.start, span.end))
        return span.key not in self.brought and place not in self._lexicon.varying_places

    def _is_general_figure(self, message: MessageAnalysis, span: Span, kind: str) -> bool:
        """Whether a sum, a date or a time stands in a sentence that could be said to anyone.

        It is kept however few customers were told it. The rule on shared wording still applies.
        """
        if kind not in _FIGURES or span.key in self.values.get(_FIGURES[kind], ()):
            return False
        if not (message.agent and self._may_be_the_teams(message, span)):
            return False
        sentence = next((one for one in sentences(message.text) if span.start < one.end()), None)
        if not sentence or not is_general(sentence[0]):
            return False
        beside = (one for one in message.spans if sentence.start() <= one.start < sentence.end())
        return all(self.kind_of(one) in (*_FIGURES, *UNMASKED, "day") for one in beside)

    def advance(self, message: MessageAnalysis) -> None:
        """Take in the next message."""
        for span in message.spans:
            kind, key = self.kind_of(span), span.key
            if not message.agent and key not in self._said:
                self.brought.add(key)
            self._said.add(key)
            if kind in UNMASKED or self._is_fact(message, span, kind):
                continue
            # A general date or time is forgotten. A general sum is remembered, since a later reply
            # may speak of the fee that was quoted.
            if kind != "amount" and self._is_general_figure(message, span, kind):
                continue
            if not message.agent:
                self.given.add(kind)
            if kind == "amount" and message.agent:
                kind = "quoted_amount"
            elif message.agent and (kind in CONTACTS or kind == "day"):
                continue
            held = self.values.setdefault(kind, {})
            if kind == "date":  # "the 9th" may be a date that was named in full
                key = next((old for old in list(held)[-8:] if same_moment(old, key)), key)
            held[key] = held.pop(key, message.text[span.start : span.end])
        if not message.agent:
            self.given.update(message.slots)
