"""Keeping the draft's probable typos up to date, off the thread that types."""

from typing import TYPE_CHECKING

from eed_assist.desk.events import Event, Signal, WordReplaced
from eed_assist.desk.session import Session

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant
    from eed_assist.suggest.completion.spelling import Typo

CHECK_SECONDS = 0.15  # While typing goes on, the spelling is checked this often.
LAST_WORD_SECONDS = 0.8  # After a pause this long, the word being typed counts as finished.


class SpellingController:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._typos: tuple[Typo, ...] = ()
        session.listeners.append(self._follow)

    @property
    def typos(self) -> list["Typo"]:
        """The typos of the last check that are still in their places in the draft."""
        text = self._session.chat.draft.text
        return [
            typo
            for typo in self._typos
            if text.startswith(typo.word, typo.start)
            and not text[typo.end : typo.end + 1].isalpha()
        ]

    def fix_last(self) -> bool:
        """Correct the last typo. Going backwards leaves the others in their places."""
        if typos := self.typos:
            self._session.chat.count_keys()
            self._session.emit(WordReplaced(typos[-1].start, typos[-1].end, typos[-1].correction))
        return bool(typos)

    def _follow(self, event: Event) -> None:
        debouncer = self._session.debouncer
        if event is Signal.CHAT:
            self._typos = ()
        if event in (Signal.CHAT, Signal.DRAFT):
            if "spelling" not in debouncer.waiting:
                debouncer.start(CHECK_SECONDS, "spelling", lambda: self._check(finished=False))
            debouncer.start(LAST_WORD_SECONDS, "last word", lambda: self._check(finished=True))

    def _check(self, *, finished: bool) -> None:
        turns, draft = self._session.chat.turns, self._session.chat.draft

        def find(assistant: "Assistant") -> tuple["Typo", ...]:
            """A correction is offered wording too, so it must be shared."""
            typos = assistant.typos(turns, draft.text)
            return tuple(t for t in typos if not assistant.unshared(turns, t.correction.lower()))

        def show(typos: tuple["Typo", ...]) -> None:
            shown = {typo.word for typo in self._typos}
            typos = tuple(
                t for t in typos if finished or t.end < len(draft.text) or t.word in shown
            )
            if typos != self._typos:
                self._typos = typos
                self._session.emit(Signal.TYPOS)

        if draft.role == "agent" and draft.text:
            self._session.ask("spelling", find, show)
        else:
            show(())
