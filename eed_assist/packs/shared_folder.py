"""The team's shared folder: how a pack names it, how it is found, and the entries in it.

An entry is one file, encrypted with HPKE (RFC 9180) for the lead's home alone. So agents cannot
read each other's entries, and one that is cut off or altered does not open. See docs/packs.md.
"""

import os
import secrets
import shutil
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from sqlite_utils import Database

from eed_assist.chat import Chat
from eed_assist.errors import UserError
from eed_assist.files import replacing
from eed_assist.store import erasures
from eed_assist.store.database import get_meta, set_meta, writing
from eed_assist.store.live import Offer
from eed_assist.store.proposals import Proposal

SUFFIX = ".eedentry"
MAX_ENTRY = 64 << 20  # bytes, as for one chat in a pack
MARKER = "eed-assist-folder.txt"  # holds the lead's public key, which shows whose folder it is
PROPOSED = "saved", "block", "reword"  # an agent's edit of the pack's saved reply is a "reword"
_READABLE = 0o644  # the lead and the agents are different users, and no file here tells anything
_SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.CHACHA20_POLY1305)
_PURPOSE = b"eed-assist entry 1"

_FolderPath = Annotated[str, msgspec.Meta(max_length=4096, pattern=r"\A[^\x00-\x1f]*\Z")]


class SharedFolder(msgspec.Struct, frozen=True):
    """The folder as a pack names it."""

    places: Annotated[tuple[_FolderPath, ...], msgspec.Meta(min_length=1, max_length=4)]
    public_key: Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
    salt: str  # with which the lead's `forget --matching` hashes a text

    def seen_from(self, pack: Path) -> "SharedFolder":
        """With absolute places. A relative one starts from where the pack lies here."""
        places = (os.path.normpath(pack.absolute().parent / place) for place in self.places)
        return msgspec.structs.replace(self, places=tuple(dict.fromkeys(places)))

    def find(self) -> Path | None:
        """None while the drive is away. Nothing is ever written to a folder without the marker."""
        for place in map(Path, self.places):
            with suppress(OSError), (place / MARKER).open("rb") as marker:
                if self.public_key.hex().encode() in marker.read(4096):
                    return place
        return None


class _Entry(msgspec.Struct, frozen=True):
    desk: int  # stands for the agent's home
    made: Annotated[datetime, msgspec.Meta(tz=True)]


class ChatEntry(_Entry, frozen=True, tag="chat"):
    chat: Chat  # masked
    edited_from: dict[str, Offer]  # the suggestion behind each edited reply, by the reply's time


class ErasedEntry(_Entry, frozen=True, tag="erased"):
    key: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]


class RulesEntry(_Entry, frozen=True, tag="rules"):
    proposals: tuple[Proposal, ...]  # all that the agent has now


FolderEntry = ChatEntry | ErasedEntry | RulesEntry


def entry_name(key: int) -> str:
    """No name is used twice, so the lead never deletes a file that changed after it was read."""
    return f"{key:016x}.{secrets.token_hex(8)}{SUFFIX}"


def key_in(name: str) -> int:
    return int(name[:16], 16)


def seal(entry: FolderEntry, folder: SharedFolder) -> bytes:
    lead = X25519PublicKey.from_public_bytes(folder.public_key)
    return _SUITE.encrypt(msgspec.json.encode(entry), lead, _PURPOSE)


def unseal(file: Path, key: X25519PrivateKey) -> FolderEntry | None:
    """None if the file is damaged, half copied, or was written for another home."""
    with suppress(OSError, ValueError, InvalidTag), file.open("rb") as sealed:
        content = _SUITE.decrypt(sealed.read(MAX_ENTRY), key, _PURPOSE)
        return msgspec.json.decode(content, type=FolderEntry)
    return None


def write_readable(path: Path, data: bytes) -> None:
    with replacing(path, mode=_READABLE) as file:
        file.write(data)


def private_key(db: Database) -> X25519PrivateKey:
    """The lead's key, which is made on first use and never leaves the home."""
    with writing(db):
        if not get_meta(db, "folder_key"):
            set_meta(db, "folder_key", X25519PrivateKey.generate().private_bytes_raw())
    return X25519PrivateKey.from_private_bytes(get_meta(db, "folder_key"))


def as_named(db: Database, folder: Path, pack: Path | None = None) -> SharedFolder:
    """The lead's folder, named in full, and before that by the way to it from `pack`."""
    places = [str(folder)]
    if pack:
        with suppress(ValueError):  # on Windows, the two may lie on different drives
            places.insert(0, Path(os.path.relpath(folder, pack.absolute().parent)).as_posix())
    public_key = private_key(db).public_key().public_bytes_raw()
    return SharedFolder(tuple(places), public_key, erasures.salt(db))


def prepare_folder(db: Database, folder: Path) -> None:
    """Make the lead's folder ready for entries. A new one takes its parent's group and mode."""
    named = as_named(db, folder)
    try:
        if not folder.exists():
            folder.mkdir()
            with suppress(OSError):  # some network drives have no modes
                if os.name == "posix" and folder.stat().st_gid != folder.parent.stat().st_gid:
                    os.chown(folder, -1, folder.parent.stat().st_gid)
                shutil.copymode(folder.parent, folder)
        if not named.find():
            note = "Agents' apps leave entries here for `eed-assist refresh`."
            write_readable(folder / MARKER, f"{note}\n{named.public_key.hex()}\n".encode())
    except OSError as error:
        raise UserError(
            f"The shared folder {folder} cannot be written ({error.strerror}): "
            "check the path and the shared drive."
        ) from error


def require_folder(db: Database, folder: Path) -> None:
    """A drive that is away may leave an empty folder behind, so the marker has to be there."""
    if not as_named(db, folder).find():
        raise UserError(
            f"The shared folder {folder} is out of reach: connect the shared drive. If the folder "
            f"was deleted or emptied, run `eed-assist pack --share {folder}`."
        )


def closed_to_agents(folder: Path) -> list[str]:
    """A remark if only its owner may write to the folder. An access list shows as the group's."""
    remark = f"Only you can write to {folder}. Allow your agents, as with `chmod g+rwx {folder}`."
    return [remark] * (not folder.stat().st_mode & 0o022)
