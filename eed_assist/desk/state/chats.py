"""One chat on the desk: its turns, its draft, and the changes that can be undone."""

import glob
import re
import secrets
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Literal

import msgspec
from msgspec.structs import replace
from rapidfuzz.distance import Indel

from eed_assist.chat import MAX_MESSAGE_CHARS, Outcome, Source, Turn
from eed_assist.desk.state.framing import body_span, framed
from eed_assist.desk.state.marks import after_edit, remaining
from eed_assist.desk.state.merging import merge, unseen_part
from eed_assist.desk.state.transcript import OTHER, read_transcript
from eed_assist.errors import UserError
from eed_assist.importers.mail.pastes import read_pasted_mail
from eed_assist.privacy.slots import SLOT, UNANSWERED
from eed_assist.store.live import Draft, Offer, live_key
from eed_assist.suggest.results import Frame, Suggestion
from eed_assist.text import UNSPACED, folded, printable

ReplyMode = Literal["copy", "send", "note"]

MAX_TURNS = 2_000
_UNDO_STEPS = 50  # So many changes to a chat can be undone.
_WORD = re.compile(rf"\s*(?:[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+)")
# A reply counts as typed if its similarity to its suggestion, from 0 to 1, is below this.
_REWRITTEN = 0.4


class _UndoStep(msgspec.Struct):
    what: str
    turns: tuple[Turn, ...]
    draft: Draft | None


def _new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"


def now() -> str:
    """Local time, so that `stats` counts a reply on the agent's own day."""
    return datetime.now().astimezone().isoformat(timespec="microseconds")


def first_word(text: str) -> str:
    """The start of a completion, up to the end of its first word."""
    match = _WORD.match(text)
    return match[0] if match else text


def cleaned(text: str) -> str:
    """Text from outside, fit to be shown and kept."""
    if len(text) > MAX_MESSAGE_CHARS:
        raise UserError(
            f"That is {len(text):,} characters and the limit is {MAX_MESSAGE_CHARS:,}: "
            "paste only the last messages."
        )
    return printable(text)


@dataclass(eq=False)
class LiveChat:
    id: str = field(default_factory=_new_id)
    turns: tuple[Turn, ...] = ()
    draft: Draft = field(default_factory=lambda: Draft(role="customer"))  # who starts a chat
    name: str | None = None  # the customer's, once the assistant has found it
    number: int = 1  # among the open chats whose titles look alike
    reminder: str = ""  # shown for as long as the draft lasts
    without: frozenset[int] = frozenset()  # exemplars ruled out for the next reply
    offers: dict[str, tuple[Offer, ...]] = field(default_factory=dict)  # by the reply's time
    pasted_subject: str = ""  # of the mail that began the chat
    usual_frame: Frame | None = None  # for a mail, once the assistant has answered
    sent_unshared: tuple[str, ...] = ()  # the marked words of the last reply
    record: dict[str, str] | None = None  # the customer's, which is kept with each reply
    _replaced: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the marks of each text
    _steps: deque[_UndoStep] = field(default_factory=lambda: deque(maxlen=_UNDO_STEPS))

    @property
    def key(self) -> int:
        return live_key(self.id)

    @property
    def blank(self) -> bool:
        return not (self.turns or self.draft.text)

    @property
    def mode(self) -> ReplyMode:
        """What becomes of the agent's draft."""
        return "copy"

    @property
    def subject(self) -> str:
        return self.pasted_subject if self.turns else ""

    @property
    def frame(self) -> Frame | None:
        """The greeting and closing of the draft, if that is a reply to a mail."""
        replying = self.turns and self.draft.role == "agent" and not self.draft.note
        return self.usual_frame if replying else None

    @property
    def composer_text(self) -> str:
        """What the composer shows.

        An untouched greeting and closing are shown, but are no draft.
        """
        return self.draft.text or framed("", self.frame)

    @property
    def body_span(self) -> tuple[int, int]:
        return body_span(self.composer_text, self.frame)

    @property
    def body(self) -> str:
        """The draft without its greeting and closing."""
        return self.composer_text[slice(*self.body_span)]

    @property
    def waiting_since(self) -> str | None:
        """When the customer's first unanswered message came; None if there is none."""
        unanswered = list(takewhile(lambda turn: turn.role == "customer", reversed(self.turns)))
        return unanswered[-1].time or "" if unanswered else None

    @property
    def title(self) -> str:
        """The customer's name, else how they began, so that it does not change as they write."""
        return self.name or self.opening

    @property
    def opening(self) -> str:
        said = next((turn.text for turn in self.turns if turn.role == "customer"), "New chat")
        return " ".join((self.subject or said)[:80].split())

    @property
    def suffix(self) -> str:
        return f" ({self.number})" if self.number > 1 else ""

    @property
    def addressee(self) -> str | None:
        return self.name and self.name + self.suffix

    @property
    def unshared(self) -> tuple[str, ...]:
        """A one-off's own words that the draft still holds."""
        return remaining(self.draft.text, self.draft.unshared)

    def paste(self, text: str, agent_name: str = "") -> int:
        """Add a customer's message, or what is new in a transcript. Returns the turns added."""
        before, subject = self.turns, ""
        if pasted := read_transcript(text, before, agent_name):
            self._check_length(len(pasted))
            time = now()
            turns = merge(before, [replace(turn, time=time) for turn in pasted])
        else:
            mail = read_pasted_mail(unseen_part(before, text), before)
            if not mail.text or (before and folded(before[-1].text) == folded(mail.text)):
                return 0
            turn = Turn("customer", mail.text, now(), mail.author, address=mail.address)
            turns, subject = (*before, turn), mail.subject
        if [turn.text for turn in turns] != [turn.text for turn in before]:
            self._change("paste", turns)
        if not before:
            self.pasted_subject = subject
        return len(turns) - len(before)

    def clear_draft(self) -> None:
        self.draft, self.reminder = Draft(role="agent" if self.turns else "customer"), ""
        self._replaced.clear()

    def write(self, text: str) -> None:
        """Follow the composer. A draft that was emptied no longer stems from a suggestion."""
        if not text:
            self._replace_draft("", None)
            return
        unshared = after_edit(self.draft.text, text, self.draft.unshared)
        self.draft = replace(self.draft, text=text, unshared=unshared)
        self.mark(self._replaced.get(text, ()))

    def _replace_draft(self, text: str, via: Source | None) -> None:
        """The old text's marks go with it, and come back if the agent undoes this."""
        self._replaced[self.draft.text] = self.draft.unshared
        self.draft = replace(self.draft, text=text, basis=text, via=via, unshared=(), adapted=False)
        self.reminder = ""

    def write_body(self, body: str) -> None:
        """Make it the draft, in the frame if there is one."""
        self.draft = replace(self.draft, text=body and framed(body, self.frame))

    def count_keys(self, keys: int = 1) -> None:
        self.draft = replace(self.draft, keys=self.draft.keys + keys)

    def start_from(self, text: str, source: Source) -> None:
        self._replace_draft(text, source)
        self.draft = replace(self.draft, role="agent")

    def note_insertion(self, before: Draft, text: str, source: Source) -> None:
        """Note that an offered text was inserted.

        A draft made only of such texts still counts as accepted, since it holds no new wording.
        """
        basis = self.draft.text if before.text == before.basis else f"{before.basis} {text}"
        self.draft = replace(
            self.draft, basis=basis.strip(), via=before.via or source, adapted=True
        )

    def mark(self, phrases: Iterable[str]) -> None:
        """Mark a one-off's words wherever the draft holds them."""
        unshared = dict.fromkeys((*self.draft.unshared, *phrases))
        self.draft = replace(self.draft, unshared=tuple(unshared))

    def switch_draft(self) -> None:
        self.draft = Draft(self.draft.text, OTHER[self.draft.role], unshared=self.draft.unshared)

    def accept(self, suggestion: Suggestion, author: str, offered: Sequence[Suggestion]) -> Turn:
        """Send a suggestion as it stands. Undoing it brings back what had been typed."""
        typed = self.draft
        self._check_length(len(self.turns) + 1)
        self.start_from(suggestion.text, suggestion.source)
        return self.reply(author, offered, typed)

    def add_message(self) -> None:
        """Take the draft as the customer's words."""
        turn = Turn("customer", self.draft.text.strip(), now())
        self._change("message", (*self.turns, turn), self.draft)

    def reply(self, author: str, offered: Sequence[Suggestion], typed: Draft | None = None) -> Turn:
        """Take the draft as the agent's reply, noting how it came about and what was on offer."""
        text = self.draft.text.strip()
        outcome, via = _how_written(text, self.draft)
        turn = Turn("agent", text, time := now(), author or None, outcome, via, self.draft.keys)
        if outcome == "accepted" and (self.draft.adapted or text != self.draft.basis.strip()):
            turn = replace(turn, adapted=True)
        unshared = self.unshared
        turn = replace(turn, record=self.record)
        self._change("reply", (*self.turns, turn), typed or self.draft)
        self.sent_unshared = unshared
        self.offers[time] = tuple(Offer(each.text, each.source, each.chats) for each in offered)
        return turn

    def rewrite(self, place: int, text: str) -> None:
        turn = self.turns[place]
        if text != turn.text:
            self._put("edit", place, turn.reworded(text))

    def switch_side(self, place: int) -> None:
        self._put("change of side", place, _switched(self.turns[place]))

    def switch_speakers(self) -> None:
        """Swap the sides of all that was pasted, for a transcript read the wrong way round."""
        turns = tuple(turn if turn.outcome else _switched(turn, turn.author) for turn in self.turns)
        self._change("change of sides", turns)

    def delete(self, place: int) -> None:
        self._put("deletion", place)

    def undo(self) -> str | None:
        """Take back the last change, and say what it was."""
        if not self._steps:
            return None
        step = self._steps.pop()
        self.turns, self.without = step.turns, frozenset()
        if step.draft and step.draft.text:
            text = f"{step.draft.text} {self.draft.text}" if self.draft.text else step.draft.text
            self.draft = replace(step.draft, text=text)
        elif not self.draft.text:
            self.clear_draft()
        return step.what

    def _put(self, what: str, place: int, *turns: Turn) -> None:
        self._change(what, (*self.turns[:place], *turns, *self.turns[place + 1 :]))

    def _change(self, what: str, turns: tuple[Turn, ...], used: Draft | None = None) -> None:
        self._check_length(len(turns))
        self._steps.append(_UndoStep(what, self.turns, used))
        if not self.turns:  # what is left of a mail that was undone or moved
            self.pasted_subject, self.usual_frame = "", None
        self.turns, self.without = turns, frozenset()
        if used or not self.draft.text:
            self.clear_draft()

    @staticmethod
    def _check_length(turns: int) -> None:
        if turns > MAX_TURNS:
            raise UserError(f"A chat holds at most {MAX_TURNS:,} messages: go on in a new chat.")


def _switched(turn: Turn, author: str | None = None) -> Turn:
    return Turn(OTHER[turn.role], turn.text, turn.time, author)


def _how_written(text: str, draft: Draft) -> tuple[Outcome, Source | None]:
    if not draft.via:
        return "typed", None
    around_slots = SLOT.split(draft.basis.strip())[::2]
    # A whole answer written into a slot is new evidence, unlike a name or a number.
    filled_in = fnmatchcase(text, "*".join(map(glob.escape, around_slots)))
    if filled_in and not UNANSWERED.search(draft.basis):
        return "accepted", draft.via
    if Indel.normalized_similarity(draft.basis, text, score_cutoff=_REWRITTEN):
        return "edited", draft.via
    return "typed", None
