import shutil

import pytest

from eed_assist.generation.registry import switch
from eed_assist.importers.run import import_chats
from eed_assist.packs.packing import make_pack
from eed_assist.retrieval.sync import refresh
from eed_assist.settings import Home
from tests.team.support import make_bundle, shop_chats


@pytest.fixture(scope="session")
def built_lead(tmp_path_factory):
    home = Home.locate(tmp_path_factory.mktemp("lead"))
    import_chats(home, shop_chats())
    refresh(home)
    switch(home, make_bundle(home.models / "first", keys=[chat.key for chat in shop_chats()]))
    return home


@pytest.fixture(scope="session")
def first_pack(built_lead, tmp_path_factory):
    path = tmp_path_factory.mktemp("packs") / "first.eedpack"
    make_pack(built_lead, path)
    return path


@pytest.fixture
def lead(built_lead, tmp_path):
    """A lead's home, with a small shop's history and a model. `home` is then the agent's."""
    return Home(shutil.copytree(built_lead.path, tmp_path / "lead"))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "team.eedpack"
