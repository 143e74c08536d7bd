"""What differs on other systems, with a stand-in for each."""

import os
import sqlite3
import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pyperclip
import pytest

from eed_assist.desk.clipboard import Clipboard
from eed_assist.errors import UserError
from eed_assist.files import sqlite_uri
from eed_assist.store.database import connect


def test_a_home_on_a_network_share_names_no_host_to_sqlite(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"\\server\team\a b.db")) == "file:////server/team/a%20b.db"
    assert sqlite_uri(PureWindowsPath(r"C:\team\a.db")) == "file:///C:/team/a.db"
    assert sqlite_uri(PurePosixPath("/é/50%?#.db")) == "file:///%C3%A9/50%25%3F%23.db"


@pytest.mark.skipif(os.name == "nt", reason="only elsewhere is //tmp/x the same as /tmp/x")
def test_sqlite_opens_the_path_of_a_network_share(tmp_path):
    sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{tmp_path}/a.db")), uri=True).close()
    assert (tmp_path / "a.db").exists()


def test_an_old_sqlite_is_named(home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UserError, match=r"needs 3\.35"):
        connect(home)


def test_a_clipboard_that_raises_anything_is_no_clipboard(monkeypatch):
    def fail(*_):
        raise Exception("clip.exe failed")

    for name in ("SSH_CONNECTION", "SSH_TTY", "TMUX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pyperclip, "copy", fail)
    monkeypatch.setattr(pyperclip, "paste", fail)
    assert Clipboard().read() is None
    assert not Clipboard().copy("Hello")


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    table = tmp_path / "chats.csv"
    table.write_text("chat,role,text\n1,customer,Cześć\n1,agent,Słucham\n", encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "eed_assist", "import", table],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert "Słucham".encode() in done.stdout


def test_a_vector_graph_may_be_made_before_any_model_is_loaded():
    code = (
        "from eed_assist.retrieval.vectors.graph import VectorGraph; "
        "VectorGraph.new(None, 8, binary=False); import onnxruntime"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
