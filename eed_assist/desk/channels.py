"""The ways in which a reply reaches its customer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from eed_assist.desk.clipboard import Clipboard
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.workers.worker import CoalescingWorker
from eed_assist.store.outbox import SendState

# A copy is confirmed once it has been read back from the clipboard.
DeliveryState = Literal["pending", "confirmed", "unconfirmed"] | SendState


class Delivery(NamedTuple):
    chat: LiveChat
    text: str
    state: DeliveryState
    note: bool = False


class Channel(Protocol):
    def deliver(self, chat: LiveChat, text: str, report: Callable[[DeliveryState], object]) -> None:
        """Returns at once, and reports the outcome later from any thread."""


@dataclass
class ClipboardChannel:
    """Copies the reply, for the agent to paste into the helpdesk."""

    clipboard: Clipboard
    worker: CoalescingWorker

    def deliver(self, chat: LiveChat, text: str, report: Callable[[DeliveryState], object]) -> None:
        self.worker.submit(
            "copy", lambda: report("confirmed" if self.clipboard.copy(text) else "unconfirmed")
        )
