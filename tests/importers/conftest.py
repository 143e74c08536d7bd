import json
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from eed_assist.errors import UserError
from eed_assist.importers.job import FileImport
from eed_assist.importers.reading import ImportOptions
from eed_assist.importers.run import StoredCounts, import_chats
from eed_assist.store.database import connect
from eed_assist.store.export import own_chats


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture
def write(tmp_path):
    """Save bytes, text or JSON as a file."""

    def save(content, name="export"):
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(write):
    """The chats in a file, or in some content, without storing them."""

    def chats(content, name="export", **options):
        with closing(FileImport(ImportOptions(**options))) as job:
            job.read([content if isinstance(content, Path) else write(content, name)])
            found = list(job.chats())
        if job.findings.refused:
            raise UserError(job.findings.refused[0])
        return found

    return chats


@pytest.fixture
def said(read):
    """Each chat as a list of "c: text" and "a: text"."""
    return lambda *args, **options: [
        [f"{turn.role[0]}: {turn.text}" for turn in chat.turns] for chat in read(*args, **options)
    ]


@pytest.fixture
def store(home):
    def run(*paths, dry_run=False, **options):
        with closing(FileImport(ImportOptions(**options))) as job:
            job.read(paths)
            stored = StoredCounts()
            if job.has_input():
                stored = import_chats(home, job.chats(), job.saved_replies(), dry_run=dry_run)
            return SimpleNamespace(**vars(job.findings), stored=stored)

    return run


@pytest.fixture
def stored(home):
    def chats():
        with closing(connect(home)) as db:
            return list(own_chats(db))

    return chats
