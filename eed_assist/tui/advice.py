"""Asking the assistant, and showing its answers only while they still fit."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from eed_assist.chat import Turn
from eed_assist.desk.chats import LiveChat
from eed_assist.suggest.results import Answer
from eed_assist.text import printable

if TYPE_CHECKING:
    from eed_assist.suggest.assistant import Assistant
    from eed_assist.tui.screens.desk import DeskScreen

T = TypeVar("T")

COMPLETE_SECONDS = 0.03  # a key's echo is drawn first
NARROW_SECONDS = 0.45  # the suggestions hold still during a burst of typing
_SILENCE = (Turn("customer", ""),)  # what a greeting answers


class Advice:
    def __init__(self, screen: "DeskScreen") -> None:
        self._screen = screen
        self._asked = 0
        self._narrowed_by = ""
        self._greeted = False  # the last question was for a greeting

    def ask(self, name: str, job: Callable[["Assistant"], T], then: Callable[[T], object]) -> None:
        """Ask in the background. The result is dropped if the chat has changed or is hidden."""
        screen = self._screen
        chat, turns = screen.chat, screen.chat.turns

        def answered(result: T) -> None:
            if screen.chat is chat and chat.turns is turns:
                then(result)
                screen.follow_composer()

        screen.adviser.ask(name, job, screen.soon(answered))

    def suggest(self) -> None:
        screen = self._screen
        self._greeted = greeting = self._greeting
        turns = _SILENCE if greeting else screen.chat.turns
        draft, without = self._narrowing, screen.chat.without
        self._asked = asked = self._asked + 1
        self._narrowed_by = draft
        screen.suggestions.display = bool(turns or screen.samples)

        def show(answer: Answer) -> None:
            if asked != self._asked:
                return
            if answer != screen.suggestions.answer or not answer.suggestions:
                why = "No past reply reads like your draft." if draft else "Nothing to suggest."
                nothing = "" if answer.suggestions or answer.notice else why
                screen.suggestions.show(answer, None if screen.chat.draft.text else 0, nothing)
            if not greeting:
                screen.exemplars.show(answer, len(without))

        if turns:
            self.ask("suggest", lambda it: it.suggest(turns, draft=draft, without=without), show)
        elif screen.samples:
            screen.suggestions.show_samples(screen.samples)

    def follow_draft(self) -> None:
        debouncer = self._screen.debouncer
        if self._greeting != self._greeted:
            self._screen.suggestions.show(Answer(), None)
            self.suggest()
        debouncer.start(COMPLETE_SECONDS, "complete", self._complete)
        if not self._screen.chat.draft.via:
            debouncer.start(NARROW_SECONDS, "narrow", self._narrow)

    def find_name(self, chat: LiveChat) -> None:
        screen, turns = self._screen, chat.turns

        def found(name: str | None) -> None:
            if chat.turns is turns and chat.name != name:
                chat.name = name
                screen.show_names()

        if turns:
            screen.adviser.ask(chat.id, lambda it: it.customer_name(turns), screen.soon(found))
        else:
            found(None)

    @property
    def _greeting(self) -> bool:
        """The agent is about to speak first."""
        chat = self._screen.chat
        return not chat.turns and chat.draft.role == "agent"

    @property
    def _narrowing(self) -> str:
        """What was typed. A suggestion that is being edited leaves the others as they were."""
        draft = self._screen.chat.draft
        return draft.text if draft.role == "agent" and not draft.via else ""

    def _narrow(self) -> None:
        if self._narrowing != self._narrowed_by and not self._screen.chat.draft.via:
            self.suggest()

    def _complete(self) -> None:
        screen = self._screen
        turns, draft = screen.chat.turns, screen.chat.draft

        def show(ghost: str) -> None:
            if screen.chat.draft.text == draft.text and screen.chat.draft.role == "agent":
                screen.composer.offer(draft.text, printable(ghost))

        if draft.role == "agent" and draft.text.strip() and draft.text != draft.basis:
            self.ask("complete", lambda assistant: assistant.complete(turns, draft.text), show)
        else:
            screen.composer.offer(draft.text, "")
