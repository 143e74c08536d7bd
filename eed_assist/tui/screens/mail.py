"""Windows about the conversation in front: its whole mails, its files and its sender's past."""

from collections.abc import Sequence
from typing import ClassVar

from rich.filesize import decimal
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from eed_assist.chat import Chat
from eed_assist.connectors.tickets import Attachment
from eed_assist.desk.attachments import safe_name
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.text import plural
from eed_assist.tui import words
from eed_assist.tui.screens.dialogs import Dialog
from eed_assist.tui.widgets.conversation import ConversationPanel


class WholeMails(Dialog[None]):
    heading = "With quotes, forwards and signatures"

    def __init__(self, chat: TicketChat) -> None:
        super().__init__(classes="-large")
        self._messages, self._customer = chat.shown(uncut=True), chat.name

    def body(self) -> ComposeResult:
        yield ConversationPanel("past")

    def on_mount(self) -> None:
        self.query_one(ConversationPanel).show_messages(self._messages, self._customer)


class Attachments(Dialog[tuple[Attachment, bool]]):
    """A dialog whose result is the file to save, and whether to open it too."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("o", "open", "Open")]
    heading = "Attachments"

    def __init__(self, files: Sequence[Attachment]) -> None:
        super().__init__()
        self._files = files

    def body(self) -> ComposeResult:
        rows = (
            words.plain(str(safe_name(name))) + words.plain(f"  {decimal(len(data))}", words.MUTED)
            for name, data in self._files
        )
        yield OptionList(*rows, id="choices")
        keys = ("Enter", "Save to your downloads"), ("o", "Save and open")
        yield Static(Content("\n") + words.hint_row(keys))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish((self._files[event.option_index], False))

    def action_open(self) -> None:
        self.finish((self._files[self.query_one(OptionList).highlighted or 0], True))


class EarlierChats(Dialog[None]):
    def __init__(self, chats: Sequence[Chat]) -> None:
        super().__init__(classes="-large")
        self._chats = chats
        self.heading = f"{plural(len(chats), 'other conversation')}, newest first"

    def body(self) -> ComposeResult:
        with VerticalScroll():
            for chat in self._chats:
                title = words.plain(chat.subject or "No subject", "bold $secondary")
                yield Static(title + words.plain(f"  {words.day(chat.time)}", words.MUTED))
                for turn in chat.turns:
                    said = words.plain("\n".join(filter(str.strip, turn.text.splitlines())))
                    yield Static(said, classes=f"turn -{turn.role}")
