"""Changes to numba's dispatchers that make a start quicker. None changes what a kernel computes."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.core import types
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import is_jitted

# Each is called with the name of a kernel's module, when the cache lacks that kernel.
MISS_LISTENERS: list[Callable[[str], None]] = []


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._function = function
        self.turn = contextlib.ExitStack()

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (found := self._load(signature, context)) is not None:
            return found
        for listener in MISS_LISTENERS:
            listener(self._function.__module__)
        self._wait_for_turn()
        return self._load(signature, context)

    def _load(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler and scipy.linalg, which is a quarter of a
        # start. Machine code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _wait_for_turn(self) -> None:
        from filelock import FileLock

        name = f"{self._function.__module__}.{self._function.__name__}.lock"
        with contextlib.suppress(OSError, NotImplementedError):  # at worst it is compiled twice
            self.turn.enter_context(FileLock(Path(self.cache_path, name)))


def cache_on_disk(dispatcher: Any) -> None:
    """Where a folder is writable. Of the processes that share it, only one compiles each kernel."""
    if not is_jitted(dispatcher):  # NUMBA_DISABLE_JIT
        return
    try:
        cache = dispatcher._cache = _Cache(dispatcher.py_func)
    except RuntimeError:
        return
    load_or_compile = dispatcher.compile

    def in_turn(signature: Any) -> Any:
        with global_compiler_lock, cache.turn:
            return load_or_compile(signature)

    dispatcher.compile = in_turn


def ignore_constants(dispatcher: Any) -> None:
    """numba would compile a function again for each constant int or bool that it is called with."""
    if not is_jitted(dispatcher):
        return
    template_for = dispatcher.get_call_template

    def for_any_value(arguments: Any, keywords: dict[str, Any]) -> Any:
        named = {name: _any_value(kind) for name, kind in keywords.items()}
        return template_for(tuple(map(_any_value, arguments)), named)

    dispatcher.get_call_template = for_any_value


def _any_value(kind: Any) -> Any:
    is_constant = isinstance(kind, types.IntegerLiteral | types.BooleanLiteral)
    return kind.literal_type if is_constant else kind
