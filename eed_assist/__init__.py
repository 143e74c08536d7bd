"""Reply suggestions for support agents. docs/api.md describes the names exported here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eed_assist.chat import Chat, Turn
    from eed_assist.errors import UserError
    from eed_assist.suggest.assistant import Assistant
    from eed_assist.suggest.results import Answer, Exemplar, Suggestion

__all__ = ["Answer", "Assistant", "Chat", "Exemplar", "Suggestion", "Turn", "UserError"]
_MODULES = {"Chat": "chat", "Turn": "chat", "UserError": "errors", "Assistant": "suggest.assistant"}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"eed_assist.{_MODULES.get(name, 'suggest.results')}"), name)
