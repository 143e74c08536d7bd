import sys

import pytest

from tests.faults import homes

collect_ignore_glob = ["test_*.py"] if sys.platform == "win32" else []  # they fork and set limits


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    return homes.build(tmp_path_factory.mktemp("base") / "home")


@pytest.fixture
def shop(base, home):
    return homes.copy(base, home.path)
