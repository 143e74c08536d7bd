"""Where a lead's pack goes and where agents' entries come back, which the lead says only once."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import msgspec

from eed_assist.errors import UserError
from eed_assist.packs.packing import Packed, make_pack
from eed_assist.packs.shared_folder import as_named, closed_to_agents, prepare_folder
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


def publish(
    home: Home, where: Publication, report: Report = silent, *, set_up: bool = False
) -> Packed:
    """Only `set_up` makes the shared folder. At other times, a missing one means no drive."""
    path, named, remarks = Path(where.pack), None, []
    before, is_new = publication(home), not path.exists()
    is_the_teams = set_up or bool(before and before.pack == where.pack)
    if where.folder:
        folder = Path(where.folder)
        with closing(connect(home)) as db:
            if set_up and path.parent.is_dir():
                prepare_folder(db, folder)
                remarks += closed_to_agents(folder)
            elif is_the_teams and is_new and not set_up and not as_named(db, folder).find():
                raise UserError(
                    f"Neither {path} nor the shared folder is there: connect the shared drive. "
                    f"If they were deleted, run `eed-assist pack --share {folder}`."
                )
            named = as_named(db, folder, path)
    packed = make_pack(home, path, with_model=where.with_model, folder=named, report=report)
    if named and is_the_teams and (set_up or is_new) and not path.stat().st_mode & 0o044:
        remarks.append(
            f"Only you can read the pack. Allow your agents, as with `chmod g+r {path}`."
        )
    return replace(packed, remarks=[*packed.remarks, *remarks])
