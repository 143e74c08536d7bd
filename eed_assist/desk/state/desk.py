"""The agent's open chats, and which of them is in front."""

from dataclasses import dataclass
from itertools import count

from msgspec.structs import replace

from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.desk.workers.writer import ChatWriter
from eed_assist.errors import UserError
from eed_assist.store.live import LiveChatState
from eed_assist.store.ticket_links import SEPARATOR

MAX_CHATS = 20
_TITLE_CHARS = 8  # as much of a title as the narrowest tab shows


@dataclass
class _Paste:
    """The last paste, for as long as it can be moved to another chat."""

    text: str
    chat: LiveChat
    result: object  # the chat's turns after it; any later change ends the chance
    added: bool
    start: LiveChat  # where it was pasted
    made: LiveChat | None = None  # a chat that was opened only to take it


class Desk:
    def __init__(self, writer: ChatWriter) -> None:
        self._writer = writer
        self.chats = [
            TicketChat(each.id, each.turns, each.draft, touched=True)
            if SEPARATOR in each.id
            else LiveChat(each.id, each.turns, each.draft, pasted_subject=each.subject)
            for each in writer.restore()
        ]
        self.chats = self.chats or [LiveChat()]
        self.chat = self.chats[0]
        self._paste: _Paste | None = None
        self._closed: LiveChat | None = None
        self._reopenable = False
        self._numbered: dict[LiveChat, str] = {}  # the title for which each has its number

    def number_chats(self) -> None:
        """Tell apart chats whose titles look alike. A chat keeps its number while others close."""
        titles = {chat: chat.title[:_TITLE_CHARS].casefold() for chat in self.chats}
        done = {chat: title for chat, title in titles.items() if self._numbered.get(chat) == title}
        for chat, title in titles.items():
            if chat not in done:
                taken = {other.number for other in done if done[other] == title}
                chat.number = next(number for number in count(1) if number not in taken)
                done[chat] = title
        self._numbered = done

    def save(self, chat: LiveChat | None = None) -> None:
        chat = chat or self.chat
        if isinstance(chat, TicketChat) and not chat.touched:
            return
        # Older offers are in the log already, unless the database has been busy all along.
        if self._writer.worker.idle and not self._writer.error:
            chat.offers = dict(list(chat.offers.items())[-3:])
        draft = replace(chat.draft, unshared=chat.unshared)
        is_open, offers = chat in self.chats, dict(chat.offers)
        subject = chat.pasted_subject if chat.turns else ""
        self._writer.save(LiveChatState(chat.id, chat.turns, draft, is_open, offers, subject))

    def claim(self) -> str:
        """Take the ticket in front for this window. Returns why the agent's key was not taken.

        Every window shows the whole inbox, but a ticket has only one stored draft.
        """
        chat = self.chat
        if not isinstance(chat, TicketChat) or self._writer.holds(chat.key):
            return ""
        chat.touched = self._writer.lock(chat.key)  # its lock goes when it is saved as closed
        if not chat.touched:
            chat.clear_draft()
            return "Read-only: another window is answering this conversation."
        if (left := self._writer.stored(chat.key)) and left.open:
            chat.take_over(left.turns)
            if left.draft.text:
                chat.draft = left.draft
                return "This draft was left by another window."
        return ""

    def typed(self) -> None:
        self._reopenable = False

    def changed(self) -> None:
        """Call it after changing the turns of the chat in front."""
        self.typed()
        self.save()

    def new_chat(self) -> None:
        """Bring a blank chat to the front."""
        blank = next((chat for chat in self.chats if chat.blank), None)
        self.chat = blank or self._open(LiveChat())

    def step(self, by: int) -> None:
        self.chat = self.chats[(self.chats.index(self.chat) + by) % len(self.chats)]

    def close(self) -> None:
        """The chat in front joins the history."""
        chat = self.chat
        self._remove(chat)
        self.save(chat)
        if self._closed:
            self._writer.forget(self._closed.key)
        self._closed, self._reopenable = chat, not chat.blank

    def admit(self, chat: TicketChat) -> None:
        """Add a conversation from the inbox, behind the chat in front."""
        if self._closed and self._closed.id == chat.id:
            self._closed = None
        self._writer.forget(chat.key)  # an earlier visit may have been superseded or erased
        self.chats.append(chat)

    def retire(self, chat: LiveChat) -> None:
        """A chat leaves the desk by itself, and joins the history."""
        self._remove(chat)
        self.save(chat)

    def drop(self, key: int) -> bool:
        """Take an erased chat off the desk."""
        if self._closed and self._closed.key == key:
            self._closed = None
        found = next((chat for chat in self.chats if chat.key == key), None)
        if found:
            self._remove(found)
        return found is not None

    def paste(self, text: str, agent_name: str) -> int:
        """Returns the number of turns that were new."""
        if isinstance(self.chat, TicketChat):
            self.new_chat()
        before = self.chat.turns
        added = self.chat.paste(text, agent_name)
        after = self.chat.turns
        self._paste = _Paste(text, self.chat, after, after is not before, start=self.chat)
        self.changed()
        return added

    @property
    def can_move_paste(self) -> bool:
        paste = self._paste
        return bool(paste and paste.chat in self.chats and paste.chat.turns is paste.result)

    def move_paste(self, agent_name: str) -> None:
        """Move the last paste to the chat in front or, if it is there, on to the next one.

        After the other chats comes a new chat, and then the one where it began.
        """
        paste = self._paste
        if not (paste and self.can_move_paste):
            raise UserError("Only the last paste can be moved, and only until its chat goes on.")
        source, target = paste.chat, self.chat
        if target is source or isinstance(target, TicketChat):
            target = self._pasted[(self._pasted.index(source) + 1) % len(self._pasted)]
            if source is paste.made and paste.start in self.chats:
                target = paste.start
            elif target is paste.start:
                target = paste.made = self._open(LiveChat())
        before = target.turns
        target.paste(paste.text, agent_name)
        if paste.added:
            source.undo()
        self.chat = target
        if source is paste.made and source.blank:
            self._remove(source)
        self.changed()
        self.save(source)
        paste.chat, paste.result, paste.added = target, target.turns, target.turns is not before

    def undo(self) -> str | None:
        """Reopen the chat that was just closed, or take back the last change to this one."""
        if self._closed and self._reopenable:
            self.chat, self._closed = self._open(self._closed), None
            self.chats = [chat for chat in self.chats if not chat.blank]
            what: str | None = "closing"
        else:
            what = self.chat.undo()
        self.changed()
        return what

    @property
    def _pasted(self) -> list[LiveChat]:
        return [chat for chat in self.chats if not isinstance(chat, TicketChat)]

    def _open(self, chat: LiveChat) -> LiveChat:
        if len(self._pasted) >= MAX_CHATS:
            raise UserError(f"{MAX_CHATS} chats are open: close one first.")
        self.chats.append(chat)
        return chat

    def _remove(self, chat: LiveChat) -> None:
        place = self.chats.index(chat)
        self.chats.remove(chat)
        self.chats = self.chats or [LiveChat()]
        if self.chat is chat:
            self.chat = self.chats[min(place, len(self.chats) - 1)]
