"""How to begin: import chats, train a model, or look at the demo."""

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Input, Static

from eed_assist.desk.subcommands import Subcommand, subcommand_for_path
from eed_assist.desk.workers.assistant_worker import AssistantStatus
from eed_assist.errors import UserError
from eed_assist.text import plural
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog


def _step(number: int, title: str, done: str, text: str) -> Static:
    head = Content.assemble((f"{number}  ", "bold $primary"), (title, "bold"), (done, "$success"))
    return Static(words.lines([head, words.plain(text, words.MUTED)]), classes="step")


class Start(Dialog[None]):
    """Each button ends the app with a subcommand: a command to run before it opens again."""

    heading = "Suggestions come from your team's past chats"

    def __init__(self, status: AssistantStatus) -> None:
        super().__init__()
        self._status = status

    def body(self) -> ComposeResult:
        chats, model = self._status.chats, self._status.model
        have = f"  ✓ {plural(chats, 'chat')}" if chats else ""
        yield _step(1, "Import them", have, "A helpdesk export, or the pack that your lead sent.")
        yield Input(placeholder="Path of the file or folder, then Enter")
        yield Static(id="problem", markup=False)
        then = "Optional, and takes some minutes. Suggestions work without it."
        yield _step(2, "Train a model", "  ✓ trained" if model else "", then)
        with Horizontal(classes="buttons"):
            if chats:
                yield Button("Train", "primary", id="train", compact=True)
            else:
                yield Button("See the demo first", "primary", id="demo", compact=True)
            yield Button("Go to the desk", id="cancel", compact=True)

    def on_screen_resume(self) -> None:
        if not self._status.model:
            self.query("#train").focus()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            self.app.exit(subcommand_for_path(event.value))
        except UserError as error:
            self.query_one("#problem", Static).update(words.plain(str(error), "$warning"))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        if event.button.id in ("train", "demo"):
            self.app.exit(Subcommand((event.button.id,)))
