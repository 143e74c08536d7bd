"""Every key of the desk. The key bar, the help screen and the palette are all made from here.

The defaults need no kitty protocol, and leave Ctrl+B and Ctrl+A to tmux and screen.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from textual.keys import REPLACED_KEYS, Keys, key_to_character

from eed_assist.errors import UserError

Scope = Literal["desk", "composer", "conversation", "exemplars", "articles", "paragraphs"]


@dataclass(frozen=True)
class Action:
    id: str
    keys: tuple[str, ...]
    help: str
    scope: Scope = "desk"

    @property
    def in_palette(self) -> bool:
        return self.scope == "desk" and not self.id.startswith(
            ("accept_", "edit_", "add_", "palette")
        )


def _actions(scope: Scope, *rows: tuple[str, str, str]) -> list[Action]:
    return [Action(name, tuple(keys.split()), text, scope) for name, keys, text in rows]


ACCEPTS = {f"accept_{index + 1}": index for index in range(3)}
GROUPS = {
    "Reply": [
        *(Action(f"accept_{n}", (f"f{n}", str(n)), f"Accept suggestion {n}") for n in (1, 2, 3)),
        *(Action(f"edit_{n}", (f"f{n + 4}",), f"Edit suggestion {n}") for n in (1, 2, 3)),
        # The Mac's Terminal sends F13 to F15 for these.
        *(
            Action(
                f"add_{n}", (f"shift+f{n + 4}", f"f{n + 12}"), f"Add suggestion {n} to the draft"
            )
            for n in (1, 2, 3)
        ),
        *_actions(
            "composer",
            ("send", "enter", "Copy or send your reply, or accept the marked suggestion"),
            ("previous", "up", "Mark the suggestion above"),
            ("next", "down", "Mark the suggestion below"),
            (
                "tab",
                "tab",
                "Go to the next slot or mark, take the grey text, or edit a suggestion",
            ),
            ("take_all", "right", "Take all of the grey text"),
            ("take_word", "ctrl+right", "Take one word of the grey text"),
            ("fix_typo", "ctrl+x", "Correct the last underlined word"),
            ("new_line", "ctrl+j shift+enter", "Start a new line"),
            ("clear", "escape", "Clear the composer"),
        ),
        *_actions(
            "desk",
            ("undo", "ctrl+z", "Undo typing, an accept, a send, a paste, a closing or a filing"),
            ("copy_again", "ctrl+r", "Copy the last reply again, or show it to copy by hand"),
        ),
    ],
    "Paragraphs": [
        Action("paragraphs", ("ctrl+u",), "Work on a drafted reply by paragraph"),
        *_actions(
            "paragraphs",
            ("paragraph_above", "up", "Mark the paragraph above"),
            ("paragraph_below", "down", "Mark the paragraph below"),
            ("paragraph_swap", "s right", "Swap it for the next best"),
            ("paragraph_back", "left", "Swap it back"),
            ("paragraph_drop", "d delete", "Drop it"),
            ("paragraph_add", "a", "Add another below it"),
            ("paragraph_edit", "e tab", "Edit it"),
            ("paragraph_send", "enter", "Copy or send the reply"),
        ),
    ],
    "Inbox": _actions(
        "desk",
        ("next_waiting", "ctrl+y", "Go to the next customer who waits"),
        ("inbox_list", "ctrl+l", "List everyone who waits"),
        ("finish_elsewhere", "f4", "Put the reply into Drafts, or into the helpdesk as a note"),
        ("reply_all", "ctrl+r", "Add those whom the customer copied in, or leave them out"),
        ("attachments", "f10 ampersand", "Save or open a mail's attachment"),
        ("earlier", "f11 at", "Show this sender's earlier conversations"),
        ("junk", "shift+f8 f16 exclamation_mark", "Move the mail to junk"),
        ("open_ticket", "ctrl+g", "Open it in the browser, or show a mail whole"),
        ("set_aside", "", "Show the mail that was set aside, and why"),
        ("switch_sending", "", "Switch between sending and copying, for the whole inbox"),
    ),
    "Customer": _actions(
        "desk",
        ("paste", "ctrl+v", "Paste from the system clipboard"),
        (
            "switch_side",
            "ctrl+t",
            "Write as the customer or as yourself; in the inbox, send, note or copy",
        ),
        ("move_paste", "ctrl+g", "Move the last paste to the next chat"),
        ("watch", "f9", "Watch the clipboard, or stop"),
        ("take_offer", "f4", "Take the watched text; in the demo, try a message"),
    ),
    "Chats": _actions(
        "desk",
        ("new_chat", "ctrl+n", "Open a new chat"),
        ("next_chat", "ctrl+o right", "Go to the next chat"),
        ("previous_chat", "shift+tab left", "Go to the chat before"),
        ("close_chat", "ctrl+d", "Close this chat, which adds it to the history; file a mail"),
    ),
    "Saved replies": _actions(
        "desk",
        ("search", "ctrl+f slash", "Search saved replies, articles and history"),
        ("save_reply", "ctrl+s", "Save the draft, or your last reply"),
        ("block", "f8", "Block the marked suggestion for good"),
        ("sign_off", "", "Write your sign-off"),
    ),
    "Conversation": [
        Action("conversation", ("ctrl+l",), "Go to a pasted conversation, to correct a message"),
        *_actions(
            "conversation",
            ("turn_edit", "e enter", "Edit the message"),
            ("turn_side", "s", "Give the message to the other side"),
            ("turn_delete", "d delete", "Delete the message"),
            ("swap_speakers", "w", "Swap the sides of all pasted messages"),
        ),
    ],
    "Exemplars": [
        Action("exemplars", ("ctrl+e",), "Go to the exemplars"),
        *_actions(
            "exemplars",
            ("exemplar_use", "enter u", "Insert its reply"),
            ("exemplar_chat", "o", "Open its whole chat"),
            ("exemplar_out", "x delete", "Rule it out"),
            ("exemplars_back", "r", "Bring back those ruled out"),
        ),
    ],
    "Articles": [
        Action("articles", ("ctrl+k",), "Go to the articles"),
        *_actions(
            "articles",
            ("article_use", "enter u", "Insert the passage"),
            ("article_read", "o", "Read the whole article"),
            ("article_link", "l", "Insert its link"),
        ),
    ],
    # The Mac's Terminal sends F17 for Shift+F9.
    "Records": [
        Action("records", ("shift+f9", "f17", "number_sign"), "Show the customer's records")
    ],
    "App": _actions(
        "desk",
        ("help", "f12 question_mark", "Show the keys"),
        ("palette", "ctrl+p", "List all commands"),
        ("stats", "", "Show statistics"),
        ("switch_theme", "", "Switch between light and dark"),
        ("profile", "", "Change your name and sign-off"),
        ("start", "", "Import chats and train a model"),
        ("quit", "ctrl+q", "Quit; chats and drafts are kept"),
    ),
}

# What a day in the inbox needs, each with its word in the key bar.
EVERYDAY = {
    "send": "Send",
    "tab": "Edit",
    "next_waiting": "Next",
    "inbox_list": "List",
    "close_chat": "File",
    "finish_elsewhere": "Draft",
    "search": "Find",
    "undo": "Undo",
}

_ACTION_NAME = re.compile(rf"{{({'|'.join(a.id for each in GROUPS.values() for a in each)})}}")
_NAMES = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "Esc", "delete": "Del"}
_NAMED_KEYS = {key.value.rpartition("+")[2] for key in Keys}


def character(key: str) -> str | None:
    """What the key types, if anything."""
    typed = key_to_character(REPLACED_KEYS.get(key, key))
    return typed if typed and typed.isprintable() else None


def edits_text(key: str) -> bool:
    """Such a key works as a command only while the composer is empty."""
    return bool(character(key)) or key in ("left", "right")


def key_name(key: str, *, short: bool = False) -> str:
    *held, last = key.split("+")
    name = _NAMES.get(last) or character(last) or last.title()
    if short and held == ["ctrl"]:
        return f"^{name.upper()}"
    if short and held == ["shift"]:
        return f"⇧{name}"
    return "+".join([*map(str.title, held), name.title() if held else name])


class Keymap:
    def __init__(self, chosen: Mapping[str, str]) -> None:
        self.actions = {action.id: action for group in GROUPS.values() for action in group}
        taken: dict[str, Scope] = {}
        for name, text in chosen.items():
            if name not in self.actions:
                raise UserError(
                    f"[keys] in settings.toml has no action {name!r}: "
                    f"use one of {', '.join(self.actions)}."
                )
            keys = tuple(_checked(key.strip()) for key in text.split(",") if key.strip())
            self.actions[name] = replace(self.actions[name], keys=keys)
            taken |= dict.fromkeys(keys, self.actions[name].scope)
        self._by_key: dict[str, list[Action]] = {}
        for name, action in self.actions.items():
            if name not in chosen:  # a key that was given away leaves its old action
                keys = tuple(k for k in action.keys if taken.get(k) not in ("desk", action.scope))
                action = self.actions[name] = replace(action, keys=keys)
            for key in action.keys:
                self._by_key.setdefault(key, []).append(action)

    def find(self, key: str, scope: Scope) -> list[Action]:
        """The actions of a key, those of the part in focus first."""
        actions = self._by_key.get(key, ())
        return [each for wanted in (scope, "desk") for each in actions if each.scope == wanted]

    def label(self, name: str, *, short: bool = False, empty: bool = False) -> str:
        """The action's key. `empty` prefers the one that works while the composer is empty."""
        keys = self.actions[name].keys
        keys = (*filter(character, keys), *keys) if empty else keys
        return key_name(keys[0], short=short) if keys else ""

    def name_keys(self, text: str) -> str:
        """The text with each action's name in braces replaced by its key."""
        return _ACTION_NAME.sub(lambda name: self.label(name[1]) or "The command palette", text)


def _checked(key: str) -> str:
    *held, last = key.split("+")
    if set(held) <= {"ctrl", "shift", "alt", "super"} and (last in _NAMED_KEYS or character(last)):
        return key
    raise UserError(f"[keys] in settings.toml has no key {key!r}: write one like ctrl+y or f2.")
