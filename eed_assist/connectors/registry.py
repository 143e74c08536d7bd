"""The kinds of helpdesk, and opening a home's connections to them."""

from importlib import import_module

from eed_assist.connectors.protocol import LiveConnector
from eed_assist.settings import Home
from eed_assist.store.connections import connections


def live_connectors(home: Home) -> list[LiveConnector]:
    """Those that have an inbox. Nothing is contacted, and no secret read, until they are used."""
    modules = ((import_module(f"{__package__}.{c.kind}"), c) for c in connections(home))
    opened = (module.CONNECTOR(home, connection) for module, connection in modules)
    return [each for each in opened if isinstance(each, LiveConnector)]
