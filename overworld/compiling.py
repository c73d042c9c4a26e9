"""Compiling kernels on several cores. `python -m overworld.compiling` compiles those of every kit.

This process warms its kits up from the first on, while others start from the last. They meet in
the cache on disk.
"""

import contextlib
import importlib
import inspect
import logging
import os
import pkgutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from gameplay.engine.kit import Kit
from overworld import kits as public_kits
from replication.compiler import MISS_LISTENERS

_MOST_PROCESSES = 4

log = logging.getLogger("overworld")


@contextlib.contextmanager
def compiling_on_all_cores(kits: Sequence[type[Kit]]) -> Iterator[None]:
    """For a block that warms these kits up. It does nothing while the cache has every kernel."""
    announced: set[str] = set()
    with contextlib.ExitStack() as undo:

        def on_miss(module: str) -> None:
            if not announced:
                log.info("Compiling kernels, which later starts will find in a cache")
                _start_others(kits, undo)
            if (package := module.rpartition(".")[0]) not in announced:
                announced.add(package)
                log.info("Compiling %s", package)

        MISS_LISTENERS.append(on_miss)
        undo.callback(MISS_LISTENERS.remove, on_miss)
        yield


def _start_others(kits: Sequence[type[Kit]], undo: contextlib.ExitStack) -> None:
    stock = [cls for kit in reversed(kits) for cls in kit.__mro__ if _is_stock(cls)]
    names = [f"{cls.__module__}:{cls.__name__}" for cls in stock]
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    count = min(cores - 1, _MOST_PROCESSES - 1, len(names))
    for first in range(count):
        with contextlib.suppress(OSError):  # whatever another leaves undone, this process does
            other = subprocess.Popen(
                [sys.executable, "-m", "overworld.compiling", *names[first::count]],
                cwd=Path(__file__).parent.parent,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            undo.callback(other.wait)
            undo.callback(other.kill)


def _is_stock(cls: type) -> bool:
    """Whether it is one of our kits that has a warm-up, and that any process can make."""
    if not (cls.__module__.startswith("gameplay.") and "warm_up" in vars(cls)) or cls is Kit:
        return False
    try:
        inspect.signature(cls).bind()
    except TypeError:
        return False
    return True


def _all_stock_kits() -> list[type[Kit]]:
    names = [each.name for each in pkgutil.iter_modules(public_kits.__path__)]
    modules = [importlib.import_module(f"overworld.kits.{name}") for name in names]
    public = [getattr(module, name) for module in modules for name in module.__all__]
    kits = [each for each in public if isinstance(each, type) and issubclass(each, Kit)]
    return list(filter(_is_stock, kits))


def _warm_up(kits: Sequence[type[Kit]]) -> None:
    for kit in kits:
        kit().warm_up()


def _compile_everything() -> None:
    from overworld.replays import warmup as replays
    from overworld.server import warmup as engine

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    kits = _all_stock_kits()
    with compiling_on_all_cores(kits):
        engine.compile_kernels()
        replays.compile_kernels()
        _warm_up(kits)


if __name__ == "__main__":
    if sys.argv[1:]:
        _warm_up([pkgutil.resolve_name(name) for name in sys.argv[1:]])
    else:
        _compile_everything()
