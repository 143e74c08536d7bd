"""Running commands in processes of their own, forked from one that has done the importing."""

import ctypes
import multiprocessing
import os
import sys
import tempfile
from multiprocessing import forkserver
from pathlib import Path
from typing import NamedTuple
from unittest import mock

ROOT = Path(__file__).parents[2]


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    def check(self):
        assert self.code == 0, self.err
        return self

    def refusal(self):
        """The last thing that it said, which must be a plain sentence with a remedy."""
        assert self.code == 1, self
        assert not any(word in self.err for word in ("Traceback", "panicked")), self.err
        sentence = self.err.splitlines()[-1]
        assert ": " in sentence, self.err
        assert sentence.endswith("."), self.err
        return sentence


def command(*arguments):
    from eed_assist.cli.main import run

    sys.argv = ["eed-assist", *map(str, arguments)]
    run()


class Fork:
    """`job(*arguments)` at work on a home. It has begun by the time this returns."""

    def __init__(self, home, job, *arguments, file_limit=None, unprivileged=False):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.faults.warm", "tests.faults.kills"])
        with mock.patch.dict(os.environ, PYTHONPATH=str(ROOT)):
            forkserver.ensure_running()
        self._folder = tempfile.TemporaryDirectory(dir=home.path.parent)
        began, begin = context.Pipe(duplex=False)
        setting = home.path, self._folder.name, begin, file_limit, unprivileged
        self.process = context.Process(target=_work, args=(*setting, job, arguments), daemon=True)
        self.process.start()
        begin.close()
        began.recv()

    def kill_after(self, seconds):
        self.process.join(seconds)
        self.process.kill()
        return self.wait()

    def wait(self):
        self.process.join(180)
        self.process.kill()
        self.process.join()
        with self._folder as folder:
            said = [Path(folder, name).read_text("utf-8", "replace") for name in ("out", "err")]
        return Ended(self.process.exitcode, *said)


def run(home, *arguments, **limits):
    return Fork(home, command, *arguments, **limits).wait()


def _work(home, folder, begin, file_limit, unprivileged, job, arguments):
    import resource

    os.environ["EED_ASSIST_HOME"] = str(home)
    tempfile.tempdir = folder  # what a killed command leaves there goes with the folder
    for number, name in enumerate(("out", "err"), 1):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), number)
    if file_limit is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_limit, file_limit))
    if unprivileged and os.getuid() == 0:
        _drop_capabilities()
    begin.send(True)
    job(*arguments)


def _drop_capabilities():
    """Make root obey files' modes, on Linux. Another user might not be able to read Python."""
    version_and_process, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert ctypes.CDLL(None).capset(version_and_process, none) == 0
