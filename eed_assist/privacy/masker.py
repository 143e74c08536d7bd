"""Turning a chat's own details into slots, and filling slots from the current chat."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from eed_assist.chat import Turn
from eed_assist.errors import UserError
from eed_assist.privacy.case import Case
from eed_assist.privacy.filling import HONORIFIC_AFTER, TITLE, fill
from eed_assist.privacy.hearing import agent_means
from eed_assist.privacy.learning import learn
from eed_assist.privacy.lexicon import Lexicon
from eed_assist.privacy.notes import Note, Notebook, take_note
from eed_assist.privacy.people import Edit, People
from eed_assist.privacy.quantities import same_moment, written
from eed_assist.privacy.secrets import scrub, secrets_in
from eed_assist.privacy.slots import NAMES, UNFILLED, slot

__all__ = ["VERSION", "Lexicon", "Masker", "Reading", "hide_pattern", "learn"]

# Raise it when the same chats would be masked differently: indexes are then built again.
VERSION = 5

_PIECE = re.compile(r"[A-Za-z]+|\d+|\w")


def hide_pattern(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern, re.I)
    except (re.error, OverflowError, RecursionError) as error:
        raise UserError(
            f"{pattern!r} is not a regular expression ({error}): correct it, "
            "or put a backslash before each sign that stands for itself."
        ) from error
    if compiled.search(""):
        raise UserError(f"{pattern!r} matches empty text: make it match at least one character.")
    return compiled


class Masker:
    """`hide` holds regular expressions for further details, and `keep` phrases that are facts."""

    def __init__(self, lexicon: Lexicon, hide: Iterable[str] = (), keep: Iterable[str] = ()):
        self.lexicon = lexicon
        self._hide = [hide_pattern(pattern) for pattern in hide]
        self._notebook = Notebook(lexicon, self._hide)
        self._keep = list(keep)
        self._kept_with: defaultdict[str, list[str]] = defaultdict(list)
        for phrase in map(str.lower, self._keep):
            for piece in set(_PIECE.findall(phrase)):
                self._kept_with[piece].append(phrase)

    def mask(self, turns: Sequence[Turn]) -> tuple[Turn, ...]:
        """A finished chat with its details as slots, and without its authors."""
        return Reading(self, turns).turns

    def read(self, turns: Sequence[Turn], agent_name: str = "") -> "Reading":
        return Reading(self, turns, agent_name)

    @cached_property
    def _kept_keys(self) -> frozenset[str]:
        return frozenset(span.key for text in self._keep for span in self._note(text).spans)

    def _note(self, text: str) -> Note:
        return take_note(text, True, self.lexicon, self._hide)

    def _kept(self, text: str, start: int, end: int) -> bool:
        """Whether a stretch lies within a phrase that is to be kept."""
        piece = _PIECE.search(text[start:end].lower())
        return any(
            phrase in text[max(0, end - len(phrase)) : start + len(phrase)].lower()
            for phrase in self._kept_with.get(piece[0] if piece else "", ())
            if len(phrase) >= end - start
        )

    def _apply(self, text: str, edits: list[Edit]) -> str:
        parts: list[str] = []
        done = 0
        for start, end, name in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= done and not (self._keep and self._kept(text, start, end)):
                # After a dollar sign or a brace, a slot would read as code.
                lead = text[done:start]
                parts += lead, " " * lead.endswith(("$", "{")), slot(name)
                done = end
        return "".join(parts) + text[done:]


class Reading:
    """The current chat: its masked turns, and what may be said in it."""

    def __init__(self, masker: Masker, turns: Sequence[Turn], agent_name: str = ""):
        self._masker = masker
        self._agent_name = agent_name
        turns = scrub(turns)
        self._notes = masker._notebook.notes(turns)
        self._case = case = Case(turns, self._notes, masker.lexicon, agent_name)
        named = case.people.kinds or case.people.unspaced
        masked = []
        for turn, note in zip(turns, self._notes, strict=True):
            edits = case.edits(note) if note.spans else []
            if named:
                edits += case.people.edits(note)
            masked.append(turn.anonymous(masker._apply(turn.text, edits) if edits else turn.text))
            case.advance(note)
        self.turns: tuple[Turn, ...] = tuple(masked)

    @property
    def name(self) -> str | None:
        """The customer's name, as fully as it is known."""
        values = self._case.people.values
        return values.get("full_name") or values.get("name") or values.get("surname")

    @cached_property
    def given(self) -> frozenset[str]:
        """The slots whose values the customer has supplied."""
        return NAMES & (self._case.given | self._case.people.given) - {"agent_name"}

    @cached_property
    def _values(self) -> dict[str, str]:
        case = self._case
        values = {
            kind: next(reversed(texts.values()))
            for kind, texts in case.values.items()
            if len(texts) == 1 or kind == "reference"
        }
        values |= case.people.values
        values["agent_name"] = self._agent_name or values.get("agent_name", "")
        values["quoted_amount"] = case.quoted[1]
        values["titled"] = self._titled()
        for kind in ("date", "time"):
            style = self._masker.lexicon.styles.get(kind, "")
            latest = reversed(case.moments[kind])
            for name, (key, text) in zip((kind, f"start_{kind}"), latest, strict=False):
                values[name] = written(kind, key, text, style)
        if case.moments["day"]:
            values["day"] = case.moments["day"][-1][0].capitalize()
        return {name: value for name, value in values.items() if name not in UNFILLED}

    def _titled(self) -> str:
        """The customer's title and name, if the agent has used them in this chat."""
        for note in self._notes:
            for clue in note.clues:
                if note.agent and clue.sign == "titled":
                    before, _, after = note.text.partition(clue.text)
                    title, honorific = TITLE.search(before[-12:]), HONORIFIC_AFTER.match(after)
                    return (
                        (title[0] if title else "")
                        + clue.text
                        + (honorific[0] if honorific else "")
                    )
        return ""

    def fill(self, template: str) -> str:
        """The template with this chat's values. A slot stays open if its value is not clear."""
        return fill(template, self._values) if "{" in template else template

    def mask(self, text: str) -> str:
        """An agent's next reply in this chat, or the start of one, with its details as slots."""
        text = scrub([Turn("agent", text)])[0].text
        note = self._masker._note(text)
        edits = self._case.edits(note) + list(self._people_with(note).edits(note))
        return self._masker._apply(text, edits) if edits else text

    def _people_with(self, note: Note) -> People:
        """The chat's people and any that a reply adds. Its last word may be only half typed."""
        people = self._case.people
        if note.clues:
            people = people.copy()
            for clue in note.clues:
                if not clue.last and (kind := agent_means(note, clue, people.lexicon)):
                    people.add(clue.text, kind)
        return people

    @cached_property
    def _words(self) -> set[str]:
        return set(self._case.people.kinds).union(*(note.words for note in self._notes))

    def allows(self, text: str, *, written: bool = False) -> bool:
        """Whether each detail in a text stands in this chat or is a team fact.

        A harmless link or number must also be one that agents have used, unless the text is
        `written`: by a person, as a past reply is, and not by a model.
        """
        masker, case = self._masker, self._case
        note = masker._note(text)
        for secret in secrets_in(text):
            start = text.find(secret)
            if not masker._kept(text, start, start + len(secret)):
                return False
        for span in note.spans:
            key, harmless = span.key, span.kind in ("token", "page")
            if span.kind == "day" or key in case.said or case.may_tell(note, span):
                continue
            if harmless and (written or key in masker.lexicon.plain or len(key) == 1):
                continue
            if span.kind == "date" and any(same_moment(key, said) for said in case.said):
                continue
            if key not in masker._kept_keys:
                return False
        for clue in note.clues:
            if agent_means(note, clue, masker.lexicon) and not self._words.issuperset(clue.words):
                start = text.find(clue.text)
                unspaced = clue.text in case.people.unspaced
                if not unspaced and not masker._kept(text, start, start + len(clue.text)):
                    return False
        return True
