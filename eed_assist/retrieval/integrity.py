"""Finding damage inside an index's files."""

import mmap
import sqlite3
import zlib
from pathlib import Path

import msgspec

SEGMENT_FILES = ("term", "idx", "pos", "fast", "fieldnorm", "store")


class _Deletes(msgspec.Struct):
    opstamp: int


class _Segment(msgspec.Struct):
    segment_id: str
    deletes: _Deletes | None


class _Meta(msgspec.Struct):
    segments: list[_Segment]


class _Footer(msgspec.Struct):
    crc: int


def verify(folder: Path) -> None:
    """Raise ValueError or OSError unless each file of a Tantivy index matches its checksum.

    Tantivy writes the checksums and never reads them: on a damaged file it panics, or finds the
    wrong documents.
    """
    for segment in msgspec.json.decode((folder / "meta.json").read_bytes(), type=_Meta).segments:
        deletes = [f"{segment.deletes.opstamp}.del"] if segment.deletes else []
        for ending in (*SEGMENT_FILES, *deletes):
            _verify_file(folder / f"{segment.segment_id.replace('-', '')}.{ending}")


def is_damage(error: BaseException, index_folder: Path) -> bool:
    """Whether an error from reading an open index means that its files have gone bad."""
    if type(error) is sqlite3.DatabaseError or isinstance(error, msgspec.DecodeError):
        return True
    # Tantivy's PanicException is no Exception, and cannot be imported. A bug raises these too.
    if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
        try:
            for meta in index_folder.glob("*/meta.json"):
                verify(meta.parent)
        except (OSError, ValueError):
            return True
    return False


def _verify_file(path: Path) -> None:
    """A file ends in a JSON footer, the footer's length and a magic number."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        body = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
        footer = msgspec.json.decode(data[body:-8], type=_Footer)
        if zlib.crc32(memoryview(data)[:body]) != footer.crc:
            raise ValueError(f"{path.name} does not match its checksum")
