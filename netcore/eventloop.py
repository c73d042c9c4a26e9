"""The process's side of many sockets: the fastest event loop at hand, and enough descriptors."""

import asyncio
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_SPARE_FILES = 128


def run(main: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on uvloop, or on plain asyncio where uvloop is missing."""
    try:
        import uvloop
    except ImportError:
        return asyncio.run(main)
    return uvloop.run(main)


def allow_sockets(count: int) -> None:
    """Raise the open-file limit to fit `count` sockets, or as far as it goes and then say how."""
    if sys.platform == "win32":
        return
    import resource

    needed = count + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    reachable = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (reachable, hard))
    except (ValueError, OSError):
        reachable = soft
    if reachable < needed:
        raise OSError(
            f"{count} links need {needed} open files, and this process may have {reachable}. "
            f"Raise the hard limit: `ulimit -n {needed}` in a root shell, LimitNOFILE={needed} in "
            f"a systemd unit, or `--ulimit nofile={needed}` for Docker."
        )
