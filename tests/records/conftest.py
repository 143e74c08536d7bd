import pytest

from tests.erasure.conftest import traces  # noqa: F401
from tests.records.support import open_shop


@pytest.fixture
def table(home, tmp_path):
    """The path of the shop's table. It and the shop's chats are in the home."""
    return open_shop(home, tmp_path / "orders.csv")
