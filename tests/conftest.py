import os

import pytest
from hypothesis import settings

from eed_assist.encoders import fetch_encoder
from eed_assist.errors import UserError
from eed_assist.retrieval.vectors.encoder_files import install_encoder
from eed_assist.retrieval.vectors.hub import PRETRAINED
from eed_assist.settings import Home, shared_encoders
from tests.stand_in_encoder import stand_in_files

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def _fail_unplanned_skip(report):
    """In CI, a test that lacks a download, a package or a server fails and is not skipped."""
    if report.skipped and os.environ.get("EED_ASSIST_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = (
            f"EED_ASSIST_NO_SKIPS is set, so this may not be skipped. {report.longrepr[2]}"
        )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Only a `skipif` mark whose condition holds, such as one for the platform, may skip in CI."""
    report = yield
    if not any(mark.args[0] for mark in item.iter_markers("skipif")):
        _fail_unplanned_skip(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    _fail_unplanned_skip(report)
    return report


@pytest.fixture(autouse=True, scope="session")
def _no_downloaded_encoder(tmp_path_factory):
    """Fixtures that several tests share are made before `home`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EED_ASSIST_ENCODERS", str(tmp_path_factory.mktemp("encoders")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch):
    """No test touches a real home, keyring or downloaded encoder, or is asked for a download."""
    monkeypatch.setenv("EED_ASSIST_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("EED_ASSIST_ENCODERS", str(tmp_path_factory.mktemp("encoders")))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    for name in PRETRAINED:
        (shared_encoders() / f"declined-{name}").touch()
    return Home.locate()


@pytest.fixture
def encoder(home):
    """A small stand-in for the sentence encoder, in use by every home of the test."""
    return install_encoder(shared_encoders() / "english", "english", *stand_in_files())


@pytest.fixture
def real_encoder(home):
    """The pretrained encoder, fetched as `models download` does."""
    try:
        return fetch_encoder("english")
    except UserError as error:
        pytest.skip(str(error))
