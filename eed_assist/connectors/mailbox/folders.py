"""Which of a mailbox's folders is for what."""

from collections.abc import Mapping
from dataclasses import dataclass

from imapclient import IMAPClient

from eed_assist.importers.vocabulary import bare, word_lists

INBOX = "INBOX"
ROLES = ("sent", "drafts", "archive", "junk", "trash")  # each is also a mark of RFC 6154
_ROLE_BY_NAME = {
    bare(name): role for role, names in word_lists("folders").items() for name in names
}
_NOT_HISTORY = ("drafts", "junk", "trash", "other", "flagged", "important")
_NO_MAIL = {"noselect", "nonexistent"}


@dataclass(frozen=True)
class Folders:
    roles: dict[str, list[str]]  # a role may have several folders, of which the first is written to
    history: list[str]  # those that `sync` reads

    def of(self, role: str) -> list[str]:
        return self.roles.get(role, [])

    def to_write(self, client: IMAPClient, role: str) -> str:
        """The role's folder, which is made if the mailbox has none."""
        if not self.of(role):
            client.create_folder(role.title())
            client.subscribe_folder(role.title())  # or some mail programs would not show it
            self.roles[role] = [role.title()]
        return self.of(role)[0]


def find_folders(client: IMAPClient, chosen: Mapping[str, str]) -> Folders:
    """Give each folder its role: the one that the user chose, else the server's mark, else by its
    name.
    """
    found: list[tuple[int, str, str]] = []
    paths, named = dict[str, str](), {name: role for role, name in chosen.items()}
    for flags, separator, name in client.list_folders():
        marks = {flag.decode().lstrip("\\").lower() for flag in flags}
        step = (separator or b"/").decode()
        marked = next((role for role in (*ROLES, "all", *_NOT_HISTORY) if role in marks), None)
        usual = _ROLE_BY_NAME.get(bare(name.removeprefix(f"{INBOX}{step}")))
        if not marks & _NO_MAIL:
            paths[name] = name + step
            # If there is both a "Sent" and a "Gesendet", the English one ranks last. It was made by
            # a program that did not know the other.
            rank = 0 if name in named else 1 if marked else 2 + (name == (usual or "").title())
            found.append((rank, named.get(name) or marked or usual or "", name))
    roles: dict[str, list[str]] = {}
    for _, role, name in sorted(found):
        roles.setdefault(role, []).append(name)
    everything = roles.get("all", [])
    if everything and is_gmail(client):  # its "All Mail" stands for its labels
        return Folders(roles | {"archive": everything}, everything + roles.get("sent", []))
    left_out = tuple(paths[name] for role in _NOT_HISTORY for name in roles.get(role, ()))
    kept = (name for name, path in paths.items() if not path.startswith(left_out))
    return Folders(roles, [name for name in kept if name not in everything])


def is_gmail(client: IMAPClient) -> bool:
    return client.has_capability("X-GM-EXT-1")
