"""The helpdesks that a home is linked to. Their secrets are kept elsewhere."""

import msgspec

from eed_assist.errors import UserError
from eed_assist.files import write_atomically
from eed_assist.settings import Home


class Connection(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: str
    url: str
    name: str = ""  # its secret, its replies and its sync are kept under this
    user: str = ""  # the mailbox's address, or the agent's
    login: str = ""  # a mailbox's login, if that is not its address
    smtp_login: str = ""  # the login for sending, if that differs from `login`
    folders: dict[str, str] = {}  # a mailbox's folders that the user named, by their roles
    account: str = ""  # which account, if one host serves several
    smtp: str = ""
    agents: tuple[str, ...] = ()  # a mailbox's other senders, as `import --agent` names them
    display_name: str = ""  # the sender's name on a mailbox's replies
    signature: str = ""  # the text below a mailbox's replies
    client_id: str = ""  # of an OAuth client
    authority: str = ""  # the OAuth server, where it is not the helpdesk itself
    docs: str = ""  # where Help Scout's articles are
    agent_id: str = ""
    agent_name: str = ""
    role: str = ""

    @property
    def staff(self) -> tuple[str, ...]:
        """Who is an agent, where messages do not say."""
        return (self.user, *self.agents)


def connections(home: Home) -> list[Connection]:
    try:
        return msgspec.json.decode(home.connections.read_bytes(), type=list[Connection])
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise UserError(
            f"{home.connections} cannot be read ({error}): delete it and connect again."
        ) from error


def save_connection(home: Home, connection: Connection) -> None:
    _write(home, [*(c for c in connections(home) if c.name != connection.name), connection])


def remove_connection(home: Home, name: str) -> None:
    _write(home, [each for each in connections(home) if each.name != name])


def _write(home: Home, listed: list[Connection]) -> None:
    home.folder(home.path)
    write_atomically(home.connections, msgspec.json.format(msgspec.json.encode(listed)))
