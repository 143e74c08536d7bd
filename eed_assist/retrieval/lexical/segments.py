"""Copying a Tantivy index without the terms and postings of its deleted documents."""

import shutil
from pathlib import Path
from typing import Any

import msgspec
import tantivy

from eed_assist.errors import index_file_errors

HEAP_BYTES = 15_000_000  # the least that Tantivy takes; a merge does not use it
# Deleted documents stay in a segment's files until it is merged, and the Python binding has no call
# for that. But its policy merges a segment that is listed with more deletions than documents, and
# the merge itself goes by the segment's bitset. A test holds the pinned version to this.
_MORE_THAN_ALL = 2**32 - 1


@index_file_errors()
def copy_without_deleted(source: Path, target: Path) -> int:
    """Rewrite only the segments with deletions, and return the number of documents."""
    target.mkdir(mode=0o700)
    meta = _read_meta(source)
    whole = [segment for segment in meta["segments"] if not segment["deletes"]]
    marked = [segment for segment in meta["segments"] if segment["deletes"]]
    for segment in marked:
        segment["deletes"]["num_deleted_docs"] = _MORE_THAN_ALL
    _copy_segments(source, target, marked)
    _write_meta(target, meta, marked)
    writer = tantivy.Index.open(str(target)).writer(HEAP_BYTES, 1)
    writer.commit()
    writer.wait_merging_threads()
    meta = _read_meta(target)
    if any(segment["deletes"] for segment in meta["segments"]):
        raise ValueError("a segment was not merged")  # Tantivy only logs it, as on a full disk
    for path in (path for segment in marked for path in _files(target, segment)):
        path.unlink()
    _copy_segments(source, target, whole)
    _write_meta(target, meta, segments := [*whole, *meta["segments"]])
    return sum(segment["max_doc"] for segment in segments)


def _files(folder: Path, segment: Any) -> list[Path]:
    return list(folder.glob(f"{segment['segment_id'].replace('-', '')}.*"))


def _copy_segments(source: Path, target: Path, segments: list[Any]) -> None:
    for path in (path for segment in segments for path in _files(source, segment)):
        shutil.copy(path, target)


def _read_meta(folder: Path) -> Any:
    return msgspec.json.decode((folder / "meta.json").read_bytes())


def _write_meta(folder: Path, meta: Any, segments: list[Any]) -> None:
    (folder / "meta.json").write_bytes(msgspec.json.encode(meta | {"segments": segments}))
    # Tantivy removes only the files that are on this list.
    managed = [path.name for segment in segments for path in _files(folder, segment)]
    (folder / ".managed.json").write_bytes(msgspec.json.encode(["meta.json", *managed]))
