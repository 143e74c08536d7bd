"""The keys of a drafted reply's paragraphs."""

from collections.abc import Callable
from functools import partial

from eed_assist.errors import UserError
from eed_assist.tui.screens.desk import DeskScreen


class ParagraphActions:
    def __init__(self, screen: DeskScreen, send: Callable[[], None]) -> None:
        self._screen, self._send_draft = screen, send
        self._state = state = screen.controller.paragraphs
        self.handlers: dict[str, Callable[..., object]] = {
            "paragraphs": self._toggle,
            "paragraph_above": lambda: state.mark(state.marked - 1),
            "paragraph_below": lambda: state.mark(state.marked + 1),
            "paragraph_mark": state.mark,
            "paragraph_swap": state.swap,
            "paragraph_back": partial(state.swap, -1),
            "paragraph_drop": state.drop,
            "paragraph_add": state.add,
            "paragraph_edit": self._edit,
            "paragraph_send": self._send,
        }

    def _toggle(self) -> None:
        screen, state = self._screen, self._state
        if screen.scope == "paragraphs":
            return screen.go(screen.composer)
        if not screen.controller.chat.draft.text:
            screen.controller.replies.edit(state.draft_index)
            state.mark(
                next((n for n, p in enumerate(state.parts) if p.place and p.place.question), 0)
            )
        if not state.parts:
            raise UserError("No reply made of paragraphs is on offer, or in the composer.")
        screen.go(screen.paragraphs)

    def _edit(self) -> None:
        """Go to the composer, with the cursor at the paragraph's end or on its open slot."""
        screen, part = self._screen, self._state.part
        screen.go(screen.composer)
        if part:
            screen.composer.select_slot_within(part.start, part.end)

    def _send(self) -> None:
        self._screen.go(self._screen.composer)
        self._send_draft()
