"""Named timers that are cheap enough to restart on every key."""

import asyncio
from collections.abc import Callable, Hashable

Callback = Callable[..., object]


class Debouncer:
    def __init__(self, on_app: Callable[[Callback], Callback]) -> None:
        self._on_app = on_app
        self.waiting: dict[Hashable, asyncio.TimerHandle] = {}

    def start(self, seconds: float, name: Hashable, callback: Callback) -> None:
        def due() -> None:
            del self.waiting[name]
            self._on_app(callback)()

        if earlier := self.waiting.get(name):
            earlier.cancel()
        self.waiting[name] = asyncio.get_running_loop().call_later(seconds, due)

    def cancel(self) -> None:
        while self.waiting:
            self.waiting.popitem()[1].cancel()
