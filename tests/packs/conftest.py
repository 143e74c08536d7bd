import pytest

from tests.packs.support import Team
from tests.team.conftest import built_lead, first_pack, lead, path  # noqa: F401
from tests.tui.conftest import clipboard  # noqa: F401


@pytest.fixture
def team(lead, tmp_path):  # noqa: F811
    return Team(lead, tmp_path)
