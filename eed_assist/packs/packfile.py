"""The pack's file format: a zip archive of data, listed with checksums. See docs/packs.md."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from types import UnionType
from typing import IO, Annotated, Any, TypeVar

import msgspec

from eed_assist.chat import Outcome, Role, State
from eed_assist.errors import UserError
from eed_assist.packs.shared_folder import SharedFolder
from eed_assist.privacy.masker import VERSION
from eed_assist.retrieval.schema import Tuning

T = TypeVar("T")

FORMAT = 3
CONTENTS = "pack.json"
CHATS, RULES, ERASURES, LEXICON = "chats.jsonl", "rules.jsonl", "erasures.jsonl", "lexicon.json"
ERASED, ARTICLES = "erased.jsonl", "articles.jsonl"  # since version 2
VECTORS, EXAMPLES = "vectors.bin", "examples.jsonl"  # since version 3
MODEL = "model/"
ENCODER, ENCODER_TOKENIZER = "encoder/model.onnx", "encoder/tokenizer.json"

MIB = 1 << 20
MAX_FILES = 64
MAX_LINE = 64 * MIB
MAX_MODEL_FILE = 1024 * MIB
MAX_SIZES = {CHATS: 8192 * MIB, RULES: 32 * MIB, ERASURES: 512 * MIB, LEXICON: 64 * MIB}
REQUIRED = frozenset(MAX_SIZES)
MAX_SIZES |= {ERASED: 8192 * MIB, VECTORS: 8192 * MIB, EXAMPLES: 8192 * MIB, ARTICLES: 512 * MIB}
MAX_SIZES |= {ENCODER: MAX_MODEL_FILE, ENCODER_TOKENIZER: 64 * MIB}
# Chats shrink about tenfold. Far beyond that, a small file would fill the disk.
MAX_GROWTH, ANY_GROWTH_UP_TO = 100, 64 * MIB

_MODEL_NAME = r"(?ai)\A(?!(?:current|replaced)\Z)[a-z0-9][\w-]{0,79}\Z"  # a plain folder's name
_MODEL_FILE = re.compile(rf"{MODEL}[a-z][a-z0-9_-]{{0,40}}\.(?:onnx|json|npz|keys)")
# What zipfile, zlib and msgspec raise on a cut-off or altered file.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class PackedVectors(msgspec.Struct, frozen=True):
    encoder: str  # the identity of the one that made them
    size: Annotated[int, msgspec.Meta(ge=1, le=MIB)]  # of each, in bytes
    layout: int  # stands for the way in which the examples were found


class Contents(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    masker: int = VERSION
    made: Annotated[datetime, msgspec.Meta(tz=True)]
    maker: int  # stands for the home that it came from
    chats: int
    model: Annotated[str, msgspec.Meta(pattern=_MODEL_NAME)] | None
    articles: int = 0
    encoder: Annotated[str, msgspec.Meta(max_length=200)] | None = None  # its name
    vectors: PackedVectors | None = None
    tuning: Tuning | None = None
    folder: SharedFolder | None = None  # to which agents' apps add what is new
    files: dict[str, str] = {}  # name -> SHA-256


class PackedTurn(msgspec.Struct, frozen=True, omit_defaults=True):
    role: Role
    text: str
    outcome: Outcome | None = None
    state: State = ()


class PackedChat(msgspec.Struct, frozen=True, omit_defaults=True):
    key: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
    turns: Annotated[tuple[PackedTurn, ...], msgspec.Meta(min_length=1)]
    day: Annotated[str, msgspec.Meta(max_length=10)] = ""
    # The key of the first chat that this one counts once with: a copy, or the same customer's.
    counts_with: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)] | None = None
    # The number of earlier packs that it has come through. Each group's customers count apart.
    group: Annotated[int, msgspec.Meta(ge=0, le=2**31)] = 0


class _Versions(msgspec.Struct):
    format: int
    masker: int = 0


class PackWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED)
        self._files: dict[str, str] = {}

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        checksum = hashlib.sha256()
        with self._zip.open(name, "w", force_zip64=True) as member:
            for piece in pieces:
                checksum.update(piece)
                member.write(piece)
        self._files[name] = checksum.hexdigest()

    def add_lines(self, name: str, values: Iterable[Any]) -> None:
        self.add(name, (msgspec.json.encode(value) + b"\n" for value in values))

    def seal(self, contents: Contents) -> Contents:
        contents = msgspec.structs.replace(contents, files=dict(self._files))
        self.add(CONTENTS, [msgspec.json.format(msgspec.json.encode(contents))])
        return contents

    def close(self) -> None:
        self._zip.close()


class Pack:
    """A pack whose names, sizes and checksums are in order. Get one from `opened`."""

    def __init__(self, archive: zipfile.ZipFile, size: int) -> None:
        self._zip = archive
        members = archive.infolist()
        # zipfile never gives more of a member than its stated size, so these bounds hold.
        self.unpacked_size = sum(member.file_size for member in members)
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise ValueError("its compression is of another kind")
        if CONTENTS not in archive.namelist() or archive.getinfo(CONTENTS).file_size > MIB:
            raise ValueError("it has no list of contents")
        listed = archive.read(CONTENTS)
        versions = msgspec.json.decode(listed, type=_Versions)
        if versions.format > FORMAT or versions.masker > VERSION:
            raise UserError("This pack was made by a newer eed-assist: upgrade this one first.")
        self.contents = msgspec.json.decode(listed, type=Contents)
        self._check_bounds(members, size)
        for name, checksum in self.contents.files.items():
            with archive.open(name) as member:
                if hashlib.file_digest(member, "sha256").hexdigest() != checksum:  # type: ignore[call-overload]
                    raise ValueError(f"{name} has changed")

    def _check_bounds(self, members: list[zipfile.ZipInfo], size: int) -> None:
        names = sorted(member.filename for member in members)
        if names != sorted({CONTENTS, *REQUIRED, *self.contents.files}) or len(names) > MAX_FILES:
            raise ValueError("its files are not those that it lists")
        for name in set(names) - {CONTENTS}:
            allowed = name in MAX_SIZES or (self.contents.model and _MODEL_FILE.fullmatch(name))
            if not allowed or name not in self.contents.files:
                raise ValueError(f"{name[:60]!r} does not belong in a pack")
            if self._zip.getinfo(name).file_size > MAX_SIZES.get(name, MAX_MODEL_FILE):
                raise ValueError(f"{name} is too large")
        if self.unpacked_size > max(ANY_GROWTH_UP_TO, MAX_GROWTH * size):
            raise ValueError("it would unpack to far more than its size")

    def read(self, name: str) -> bytes:
        return self._zip.read(name)

    def size(self, name: str) -> int:
        return self._zip.getinfo(name).file_size

    def pieces(self, name: str, size: int) -> Iterator[bytes]:
        with self._zip.open(name) as member:
            yield from iter(partial(member.read, size), b"")

    def lines(self, name: str, kind: type[T] | UnionType) -> Iterator[T]:
        """The values in a file. One that an earlier version lacks has none."""
        if name not in self.contents.files:
            return
        decode = msgspec.json.Decoder(kind).decode
        with self._zip.open(name) as member:
            yield from map(decode, iter(partial(member.readline, MAX_LINE), b""))

    def unpack_model(self, folder: Path) -> Path:
        folder.mkdir(mode=0o700)
        for name in self.contents.files:
            if name.startswith(MODEL):
                (folder / name.removeprefix(MODEL)).write_bytes(self.read(name))
        return folder


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Turns what a bad pack raises into one sentence."""
    try:
        yield
    except DAMAGE as error:
        raise UserError(
            f"{path} is damaged or is no pack ({error}), so nothing was changed: "
            "copy it again, or ask for a new one."
        ) from error


@contextmanager
def opened(path: Path) -> Iterator[Pack]:
    if not path.is_file():
        raise UserError(f"There is no file {path}: give the path of a pack from your team lead.")
    with path.open("rb") as file:
        with refusing(path):
            try:
                pack = Pack(zipfile.ZipFile(file), path.stat().st_size)
            except OSError as error:  # a damaged offset makes zipfile seek before the start
                raise ValueError(error.strerror) from error
        yield pack
