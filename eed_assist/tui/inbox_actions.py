"""The keys of the inbox."""

from collections.abc import Callable
from functools import partial

from eed_assist.connectors.tickets import Attachment, SetAside
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.errors import UserError
from eed_assist.tui.screens.desk import DeskScreen
from eed_assist.tui.screens.dialogs import Pick
from eed_assist.tui.screens.inbox_list import InboxList
from eed_assist.tui.screens.mail import Attachments, EarlierChats, WholeMails


class InboxActions:
    def __init__(self, screen: DeskScreen) -> None:
        self._screen, self._controller = screen, screen.controller
        mail = screen.controller.mail
        self.handlers: dict[str, Callable[..., object]] = {
            "next_waiting": screen.controller.waiting.go_to_next,
            "inbox_list": self._list,
            "finish_elsewhere": self._finish_elsewhere,
            "reply_all": mail.toggle_reply_all,
            "attachments": partial(mail.download, self._pick_file),
            "earlier": partial(mail.find_earlier, lambda chats: screen.open(EarlierChats(chats))),
            "junk": partial(mail.put_away, "junk"),
            "open_ticket": self._open_ticket,
            "set_aside": self._set_aside,
            "switch_sending": screen.controller.toggle_sending,
            "show_list": self._show_list,  # a click, which works in a pasted chat too
        }

    def _list(self) -> bool:
        """Show who waits.

        In a pasted chat it passes the key on, which then goes to the conversation.
        """
        chat = self._controller.chat
        is_pasted = chat.turns and not isinstance(chat, TicketChat)
        if not self._controller.inbox.connected or (is_pasted and self._shares_key):
            return False
        self._show_list()
        return True

    @property
    def _shares_key(self) -> bool:
        keymap = self._screen.keymap
        return keymap.label("inbox_list") == keymap.label("conversation")

    def _show_list(self) -> None:
        self._screen.open(InboxList(self._controller), self._controller.waiting.go_to)

    def _finish_elsewhere(self) -> bool:
        """While watched text is on offer, the same key takes that."""
        return not self._controller.pastes.offer and self._controller.mail.finish_elsewhere()

    def _pick_file(self, files: list[Attachment]) -> None:
        def chosen(choice: tuple[Attachment, bool]) -> None:
            self._controller.mail.save(choice[0], opening=choice[1])

        if not files:
            raise UserError("The files cannot be read here: open the mail in your mail program.")
        self._screen.open(Attachments(files), chosen)

    def _open_ticket(self) -> bool:
        """A mailbox has no web page on which to read what was cut from a mail."""
        chat = self._controller.chat
        if isinstance(chat, TicketChat) and chat.ticket and not chat.ticket.url:
            self._screen.open(WholeMails(chat))
            return True
        return self._controller.open_in_browser()

    def _set_aside(self) -> None:
        """First the reasons with their counts, and then the mails of one reason."""
        waiting, groups = self._controller.waiting, dict[str, list[tuple[str, SetAside]]]()
        for each in sorted(waiting.set_aside, key=lambda each: each[1].is_routine):
            groups.setdefault(each[1].reason, []).append(each)
        if not groups:
            raise UserError("No mail is set aside.")

        def show(choice: int) -> None:
            reason, mails = list(groups.items())[choice]
            picker = Pick(reason, [mail.label for _, mail in mails])
            self._screen.open(picker, lambda at: waiting.open_set_aside(*mails[at]))

        counts = [f"{why}: {sum(m.number for _, m in mails):,}" for why, mails in groups.items()]
        self._screen.open(Pick("Mail in the inbox folder that does not wait", counts), show)
