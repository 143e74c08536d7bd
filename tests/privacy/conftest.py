import pytest

from eed_assist.chat import Turn


@pytest.fixture
def talk():
    """Turns from lines that begin with "c " for the customer or "a " for the agent."""

    def turns(*lines):
        return tuple(Turn("agent" if line[0] == "a" else "customer", line[2:]) for line in lines)

    return turns
