"""Opening what the user named: files, folders, zip and gzip archives, and standard input."""

import gzip
import io
import mimetypes
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

import charset_normalizer

from eed_assist.errors import UserError
from eed_assist.importers import limits
from eed_assist.text import printable

_HEAD_BYTES = 1 << 20  # The format and the encoding are judged from the first megabyte.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "gb18030", "cp932"]
_ZIP, _GZIP, _OLD_EXCEL = (b"PK\x03\x04", b"PK\x05\x06"), b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_WORD_PART = "word/document.xml"
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


def guess_encoding(data: bytes) -> str | None:
    """The likeliest of the usual encodings, or None if the bytes are not text."""
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    # The library takes emoji for noise, so valid UTF-8 always wins. A tie goes to the commoner one.
    ranked = (
        (name != "utf_8", match.chaos, _ENCODINGS.index(name), name)
        for match in matches
        for name in match.could_be_from_charset
    )
    return min(ranked, default=[None])[-1]


class Document:
    """One file's content. Each of `text`, `lines` and `binary` starts from the beginning."""

    def __init__(
        self, name: str, file: IO[bytes], encoding: str | None = None, *, workbook: bool = False
    ) -> None:
        self.name = printable(name)
        self.workbook = workbook
        self._file = file
        self._chosen_encoding = encoding

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/").removesuffix(".gz"))

    def binary(self) -> IO[bytes]:
        self._file.seek(0)
        return self._file

    @cached_property
    def start(self) -> bytes:
        """The first megabyte, cut after a whole character."""
        data = self.binary().read(_HEAD_BYTES)
        ends = range(len(data), 0, -4) if len(data) == _HEAD_BYTES else ()
        return data[: next((end for end in ends if data[end - 1] < 0x30), None)]

    @cached_property
    def encoding(self) -> str | None:
        """The encoding that the user chose, or else a guess. It is None if this is not text."""
        return self._chosen_encoding or guess_encoding(self.start)

    @cached_property
    def head(self) -> str:
        """The start of the file as text, from which a reader recognises its format."""
        if self.workbook or not self.encoding:
            return ""
        text = self.start.decode(self.encoding, "replace").lstrip("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @contextmanager
    def text(self, encoding: str | None = None) -> Iterator[IO[str]]:
        stream = io.TextIOWrapper(self.binary(), encoding or self.encoding)
        try:
            if stream.read(1) != "\ufeff":
                stream.seek(0)
            yield stream
        except UnicodeError as error:
            raise UserError(
                f"{self.name} is not all {self.encoding} text: save it as UTF-8, "
                "or name its encoding, as in --encoding cp1252."
            ) from error
        finally:
            if not stream.closed:
                stream.detach()

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            while line := stream.readline(limits.MAX_RECORD_CHARS):
                if len(line) == limits.MAX_RECORD_CHARS:
                    raise self.too_long()
                yield line

    def too_long(self) -> UserError:
        return UserError(
            f"{self.name} has a record of more than {limits.MAX_RECORD_CHARS:,} characters: "
            "check that it is an export of chats."
        )


class Input:
    """A file on disk, or standard input. Either all of its chats are stored, or none."""

    def __init__(
        self, name: str, file: IO[bytes], encoding: str | None, pdfs: bool = False
    ) -> None:
        self.name, self.file, self._encoding = printable(name), file, encoding
        self._pdfs = pdfs
        self.size = file.seek(0, io.SEEK_END)
        self._room = limits.UNPACK_ALLOWANCE + limits.MAX_UNPACK_RATIO * self.size

    def documents(self) -> Iterator[Document]:
        return self._unpack(self.name, self.file, 0)

    def spend(self, unpacked: int) -> None:
        self._room -= unpacked
        if self._room < 0:
            raise UserError(
                f"{self.name} unpacks to more than {limits.MAX_UNPACK_RATIO} times its size: "
                "if you trust it, unpack it yourself and import the files."
            )

    def _unpack(self, name: str, file: IO[bytes], depth: int) -> Iterator[Document]:
        file.seek(0)
        magic = file.read(4)
        file.seek(0)
        if not magic.startswith((*_ZIP, _GZIP)):
            yield Document(name, file, self._encoding, workbook=magic == _OLD_EXCEL)
        elif depth >= limits.MAX_ARCHIVE_DEPTH:
            raise UserError(f"{name} lies in too many archives: unpack it and import the files.")
        elif magic.startswith(_GZIP):
            yield from self._unpack(name, io.BufferedReader(_Gunzipped(file, self)), depth + 1)
        elif depth:
            # Reading a zip needs random access, which a stream from another archive does not give.
            with _copied(file) as copy:
                yield from self._unzip(name, copy, depth)
        else:
            yield from self._unzip(name, file, depth)

    def _unzip(self, name: str, file: IO[bytes], depth: int) -> Iterator[Document]:
        with zipfile.ZipFile(file) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            self.spend(sum(member.file_size for member in members))
            if _WORKBOOK_PARTS.intersection(archive.namelist()):
                yield Document(name, file, workbook=True)
                return
            if _WORD_PART in archive.namelist():
                yield Document(name, file)
                return
            for member in members:
                if member.is_dir() or _irrelevant(PurePosixPath(member.filename), self._pdfs):
                    continue
                if member.flag_bits & 1:
                    raise UserError(f"{name} has a password: unpack it and import the files.")
                with archive.open(member) as content:
                    yield from self._unpack(f"{name}/{member.filename}", content, depth + 1)


class _Gunzipped(io.RawIOBase):
    """Unpacks a gzip file and counts the bytes, since the size that it states may be false."""

    def __init__(self, file: IO[bytes], owner: Input) -> None:
        self._stream, self._owner = gzip.GzipFile(fileobj=file, mode="rb"), owner

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._owner.spend(count)
        return count


def _irrelevant(path: PurePosixPath, pdfs: bool) -> bool:
    """Hidden files, Excel's lock files and the media that come with an export."""
    kind = mimetypes.guess_type(path.name)[0] or ""
    media = kind.startswith(("image/", "audio/", "video/"))
    return (
        media
        or (kind == "application/pdf" and not pdfs)
        or any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in path.parts)
    )


@contextmanager
def _copied(file: IO[bytes]) -> Iterator[IO[bytes]]:
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        yield copy


def check_encoding(name: str | None) -> None:
    try:
        "".encode(name or "utf-8")
    except LookupError as error:
        raise UserError(f"There is no encoding {name}: try utf-8 or cp1252.") from error


def files_in(folder: Path, *, pdfs: bool = False) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not _irrelevant(PurePosixPath(path.relative_to(folder).as_posix()), pdfs)
    )


@contextmanager
def opened(path: Path, encoding: str | None, *, pdfs: bool = False) -> Iterator[Input]:
    """`-` stands for standard input."""
    try:
        if str(path) == "-":
            with _copied(sys.stdin.buffer) as copy:
                yield Input("standard input", copy, encoding, pdfs)
        else:
            with (
                path.open("rb") as file,
                nullcontext(file) if path.is_file() else _copied(file) as it,
            ):
                yield Input(str(path), it, encoding, pdfs)
    except _DAMAGE as error:
        raise UserError(f"{path} is a damaged archive ({error}): download it again.") from error
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise UserError(f"{path} cannot be opened ({error.strerror}): check the path.") from error
