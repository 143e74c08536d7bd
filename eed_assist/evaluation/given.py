"""Testing a home's whole history on the chats of a file."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from eed_assist.chat import Chat, Record, digest
from eed_assist.errors import UserError
from eed_assist.evaluation.bench import Bench
from eed_assist.importers.job import FileImport
from eed_assist.importers.reading import ImportOptions
from eed_assist.progress import Report, counted
from eed_assist.retrieval.sync import open_index
from eed_assist.settings import Home
from eed_assist.store import history
from eed_assist.store.database import connect
from eed_assist.suggest.assistant import NO_CHATS
from eed_assist.text import folded, printable


@contextmanager
def given_chats(
    home: Home, path: Path, replies: int, notes: list[str], report: Report
) -> Iterator[Bench]:
    """Nothing of the file is stored. Chats that the history holds too are left out, with a note."""
    chats = _read(path, report)
    with closing(open_index(home, report)) as index:
        if not (total := index.metadata.chats):
            raise UserError(NO_CHATS)
        with closing(connect(home)) as db:
            records = counted(history.records(db), "Comparing with the history", total, report)
            known = {_wording(record.chat) for record in records}
        new = [Record(c.key, "imported", c) for c in chats if _wording(c) not in known]
        if left_out := len(chats) - len(new):
            notes.append(f"Left out, as the history holds them too: {left_out:,} of the chats.")
        if not (bench := Bench(home, index, new, replies, report)).cases:
            raise UserError(f"{path} holds no reply that is new here: give chats never imported.")
        with closing(bench):
            yield bench


def _read(path: Path, report: Report) -> list[Chat]:
    with closing(FileImport(ImportOptions())) as job:
        job.read([path], report)
        if job.speakers():
            raise UserError(
                f"{path} does not say who the agents are: import it into an empty home, and give "
                "what `eed-assist export` writes there."
            )
        chats = list(job.chats())
    if job.findings.refused:
        raise UserError(printable("\n".join(job.findings.refused)))
    return chats


def _wording(chat: Chat) -> int:
    """Ids do not tell, since two files may both count from 1."""
    return digest(*(folded(turn.text) for turn in chat.turns))
