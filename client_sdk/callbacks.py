"""A client's callbacks, by what they wait for and by type."""

import inspect
from collections.abc import Callable
from typing import Any

from gameplay.engine.guard import Guard

Callback = Callable[..., object]


class Callbacks:
    """The callbacks for one kind of happening. Each is for one type's name, or for None: all."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.listed: list[tuple[str | None, Callback]] = []

    def register(self, target: Any, added: Callable[[str | None, Callback], None]) -> Any:
        """Serve as `@on_x`, `@on_x("Name")` and `@on_x(Class)` alike."""
        is_filter = isinstance(target, str | type)
        name = getattr(target, "__name__", target) if is_filter else None

        def add(callback: Callback) -> Callback:
            if not callable(callback) or inspect.iscoroutinefunction(callback):
                raise TypeError(f"a callback is a plain function, not {callback!r}")
            added(name, callback)
            self.listed.append((name, callback))
            return callback

        return add if is_filter else add(target)

    def call(self, type_name: str, *arguments: object) -> None:
        for wanted, callback in list(self.listed):
            if wanted in (None, type_name):
                self._guard.call(callback, *arguments)
