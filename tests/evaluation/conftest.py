from itertools import islice

import pytest

from eed_assist.demo import sample
from eed_assist.importers.run import import_chats
from eed_assist.retrieval.sync import refresh


@pytest.fixture
def stock(home):
    """Fills the home with the given chats, or with so many of the demo's."""

    def stock(chats):
        chats = list(islice(sample.chats(), chats) if isinstance(chats, int) else chats)
        import_chats(home, chats)
        refresh(home)
        return chats

    return stock
