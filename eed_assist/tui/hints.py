"""What the desk tells the agent to do next."""

from textual.content import Content

from eed_assist.desk.controller import DeskController
from eed_assist.desk.controllers.replying import needs_review
from eed_assist.desk.state.chats import LiveChat
from eed_assist.desk.state.ticket_chat import TicketChat
from eed_assist.privacy.slots import SLOT
from eed_assist.tui import words
from eed_assist.tui.keys import EVERYDAY, Keymap, Scope
from eed_assist.tui.widgets.composer import ComposerLabel

_NAME_CELLS = 22  # in 80 columns, this leaves 40 for the address
_VERBS = {"copy": "Copy", "send": "Send", "note": "Add note"}
_IN_CONVERSATION = {
    "turn_edit": "Edit",
    "turn_side": "Other side",
    "turn_delete": "Delete",
    "undo": "Undo",
    "swap_speakers": "Swap all",
}
_IN_EXEMPLARS = {
    "exemplar_use": "Use reply",
    "exemplar_chat": "Open chat",
    "exemplar_out": "Rule out",
    "exemplars_back": "Bring back",
}
_IN_ARTICLES = {"article_use": "Insert", "article_read": "Read", "article_link": "Insert link"}
_IN_PARAGRAPHS = {
    "paragraph_swap": "Swap",
    "paragraph_drop": "Drop",
    "paragraph_add": "Add",
    "paragraph_edit": "Edit",
}
_IN_PANEL = {"conversation": _IN_CONVERSATION, "exemplars": _IN_EXEMPLARS, "articles": _IN_ARTICLES}


def composer_label(chat: LiveChat) -> ComposerLabel:
    """The composer's title, which says whose words it holds and where Enter takes them."""
    name = chat.addressee
    if chat.draft.role == "customer":
        title, prompt = f"{name or 'Customer'}'s message", "Paste or type what the customer wrote"
        return ComposerLabel("customer", title, prompt, "write as yourself")
    if not isinstance(chat, TicketChat):
        prompt = "Type your reply, or paste the customer's next message"
        return ComposerLabel(
            "copy", "Your reply" + (f" to {name}" if name else ""), prompt, "write as the customer"
        )
    ticket = chat.ticket
    address = f"<{ticket.address}>" if ticket and ticket.address else ""
    if name and address:  # the sender chose the name, which must not hide or mimic the address
        name = None if "@" in name else words.one_line(words.plain(name), _NAME_CELLS).plain
    whom = " ".join(filter(None, (name, address))) or "the customer"
    can_note = bool(ticket and not ticket.cannot_note)
    if chat.mode == "note":
        return ComposerLabel(
            "note",
            f"Internal note, hidden from {name or 'the customer'}",
            "Type a note for your colleagues",
            "copy a reply",
        )
    if ticket and chat.mode == "send":
        others = f" and {len(chat.copies)} more" if chat.copies else ""
        alias = f" from {ticket.sender}" if ticket.sender else ""
        return ComposerLabel(
            "send",
            f"Sends to {whom}{others}{alias}",
            "Type your reply",
            "write a note" if can_note else "copy instead",
            _left_out(chat),
        )
    why = ticket.cannot_reply if ticket else "The helpdesk has not listed this conversation."
    other = "send instead" if not why else "write a note" if can_note else ""
    return ComposerLabel("copy", f"Copies a reply for {whom}", why or "Type your reply", other)


def _left_out(chat: TicketChat) -> str:
    """What the key for replying to all does."""
    if not chat.others:
        return ""
    if chat.replies_to_all:
        return "leaves out those in copy"
    return f"adds those left out: {', '.join(chat.others)}"


def waiting_words(controller: DeskController, keymap: Keymap) -> Content:
    """The way to the inbox list, at the end of the tabs."""
    if not controller.inbox.connected:
        return Content()
    is_pasted = controller.chat.turns and not isinstance(controller.chat, TicketChat)
    key = words.plain("" if is_pasted else keymap.label("inbox_list", short=True), "bold $primary")
    waiting = words.plain(f" {controller.waiting.count:,} waiting ", "$accent")
    return words.clickable(key + waiting, "show_list")


def opening_words(keymap: Keymap, *, demo: bool, inbox: bool) -> Content:
    """What an empty chat says."""
    if demo:
        title, first = "A demo on an invented shop's chats", "Pick a message below, or write one."
    else:
        title, first = "Ready for a chat", "Paste a message, or a whole conversation."
    steps = [
        first,
        f"{keymap.label('send')} copies the best reply; or type your own.",
        "Paste it into your helpdesk.",
    ]
    numbered = (
        Content.assemble((f"{n}  ", "bold $primary"), (step, words.MUTED))
        for n, step in enumerate(steps, 1)
    )
    greet = words.plain(f"To greet them first, press {keymap.label('switch_side')}.", words.MUTED)
    lines = [Content.styled(title, "bold"), Content(), *numbered, Content(), greet]
    if inbox:
        key = keymap.label("next_waiting")
        lines.append(
            words.plain(f"The inbox opens as tabs: {key} goes to whoever waits.", "$accent")
        )
    return words.lines(lines)


def hints(
    controller: DeskController, keymap: Keymap, scope: Scope, *, demo: bool, short: bool
) -> list[tuple[str, str, str]]:
    """Each hint's key, label and action, the most useful first."""
    empty = not controller.chat.draft.text
    if scope == "composer":
        wanted = _at_rest(controller, demo) if empty else _while_writing(controller)
        state = controller.paragraphs
        is_everyday = empty and isinstance(controller.chat, TicketChat)
        if state.parts or (empty and state.draft_index is not None and not is_everyday):
            wanted = dict([*wanted.items()][:1]) | {"paragraphs": "Paragraphs"} | wanted
        last = (keymap.label("help", empty=empty), "Help", "help")
    elif scope == "paragraphs":
        wanted = _IN_PARAGRAPHS | {"paragraph_send": _VERBS[controller.chat.mode], "undo": "Undo"}
        last = ("Esc", "Back", "back")
    else:
        fixed = scope == "conversation" and isinstance(controller.chat, TicketChat)
        wanted = {} if fixed else _IN_PANEL[scope]
        last = ("Esc", "Back", "back")
    keys = (
        (keymap.label(action, short=short, empty=action == "search" and empty), label, action)
        for action, label in wanted.items()
    )
    return [*(hint for hint in keys if hint[0]), last]


def _accept_label(controller: DeskController) -> str:
    """With an inbox, accepting may mean either sending or copying, so it says which."""
    marked = controller.replies.suggestion(controller.suggestions.marked)
    if not controller.inbox.connected:
        return "Accept"
    return "Review" if marked and needs_review(marked) else _VERBS[controller.chat.mode]


def _in_inbox(controller: DeskController) -> dict[str, str]:
    wanted = EVERYDAY | {"send": _accept_label(controller)}
    if not controller.mail.mailbox:
        wanted |= {"close_chat": "Hide", "finish_elsewhere": "Note"}
    if not controller.replies.suggestion(controller.suggestions.marked):
        del wanted["send"], wanted["tab"]
    return wanted


def _at_rest(controller: DeskController, demo: bool) -> dict[str, str]:
    chat = controller.chat
    if isinstance(chat, TicketChat):
        return _in_inbox(controller)
    wanted: dict[str, str] = {}
    if demo and not (chat.turns or controller.suggestions.greeting):
        wanted |= {"send": "Try it", "next": "Another"}
    elif chat.draft.role == "agent" and controller.replies.suggestion(
        controller.suggestions.marked
    ):
        wanted["send"] = _accept_label(controller)
    elif not (chat.turns or controller.suggestions.greeting):
        wanted["switch_side"] = "Greet"
    if any(each.replies("held") for each in controller.inbox.chats):
        wanted["undo"] = "Take back"
    others = controller.waiting.count - (chat.waiting_since is not None)
    if controller.inbox.connected and others:
        wanted["next_waiting"] = f"Next of {others} waiting"
    if demo and chat.turns:
        wanted["take_offer"] = "Try a message"
    if len(controller.desk.chats) > 1:
        wanted["next_chat"] = "Next"
    if chat.turns:
        wanted |= {"new_chat": "New", "close_chat": "Close", "search": "Search"}
        if chat.turns[-1].outcome:
            wanted["undo"] = "Undo"
        elif controller.desk.can_move_paste:
            wanted["move_paste"] = "Move"
    wanted["search"] = "Search"
    return wanted | {"palette": "Commands", "watch": "Watch clipboard", "quit": "Quit"}


def _while_writing(controller: DeskController) -> dict[str, str]:
    draft = controller.chat.draft
    if draft.role == "customer":
        wanted = {"send": "Add message"}
    elif controller.suggestions.slot_values and controller.suggestions.marked is not None:
        wanted = {"send": "Use it", "tab": "Next slot"}
    elif SLOT.search(draft.text):
        wanted = {"tab": "Next slot"}
    else:
        wanted = {"send": _VERBS[controller.chat.mode]}
        if controller.suggestions.marked is not None:
            wanted["send"] = _accept_label(controller)
        if controller.chat.unshared:
            wanted["tab"] = "Next marked"
        if typos := controller.spelling.typos:
            wanted["fix_typo"] = f"Fix “{typos[-1].correction}”"
        if not (draft.via or draft.note):
            wanted |= {"take_all": "Complete", "take_word": "One word"}
    if controller.mail.mailbox:
        wanted = dict([*wanted.items()][:2]) | {"finish_elsewhere": "Draft"} | wanted
    wanted |= {"clear": "Clear", "new_line": "New line"}
    return wanted | ({"save_reply": "Save"} if draft.role == "agent" and not draft.note else {})
