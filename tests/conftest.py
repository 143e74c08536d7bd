import pytest
from hypothesis import settings

from eed_assist.settings import Home

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches a real home."""
    monkeypatch.setenv("EED_ASSIST_HOME", str(tmp_path / "home"))
    return Home.locate()
