"""Where a lead's pack goes and where agents' entries come back, which the lead says only once."""

from contextlib import closing
from pathlib import Path

import msgspec

from eed_assist.errors import UserError
from eed_assist.packs.packing import Packed, make_pack
from eed_assist.packs.shared_folder import open_folder
from eed_assist.progress import Report, silent
from eed_assist.settings import Home
from eed_assist.store.database import connect, get_meta, set_meta

NOT_SET_UP = (
    "Say once where the pack goes, as in "
    "`eed-assist pack /shared/team.eedpack --share /shared/from-agents`."
)


class Publication(msgspec.Struct, frozen=True):
    """Both paths are absolute."""

    pack: str
    with_model: bool = True
    folder: str | None = None


def publication(home: Home) -> Publication | None:
    with closing(connect(home)) as db:
        stored = get_meta(db, "publication")
    return msgspec.json.decode(stored, type=Publication) if stored else None


def remember(home: Home, where: Publication) -> None:
    with closing(connect(home)) as db:
        set_meta(db, "publication", msgspec.json.encode(where))


def publish(home: Home, where: Publication, report: Report = silent) -> Packed:
    path, named = Path(where.pack), None
    if not path.parent.is_dir():
        raise UserError(f"Cannot write {path}: name a file in a folder that exists.")
    if where.folder:
        with closing(connect(home)) as db:
            named = open_folder(db, Path(where.folder), path)
    return make_pack(home, path, with_model=where.with_model, folder=named, report=report)
