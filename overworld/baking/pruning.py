"""Removing old bakes from the cache. One that any process has open stays."""

import contextlib
import os
import re
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

KEPT_OF_A_NAME = 3
KEPT_DAYS = 30
_NAME = re.compile(r"(.+)-[0-9a-f]{16}")


def _lock(root: Path, *, is_shared: bool) -> Callable[[], None]:
    """Returns what lets go of it. The system does so too, however a process ends."""
    if sys.platform == "win32":
        raise OSError("a folder cannot be locked here")
    import fcntl

    handle = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(handle)
        raise
    return lambda: os.close(handle)


def take_into_use(root: Path) -> Callable[[], None]:
    """Returns what ends the use. A cache that cannot be written is never pruned either."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        os.utime(root)
        return _lock(root, is_shared=True)
    except OSError:
        return lambda: None


def prune(cache: Path) -> None:
    used_s: dict[tuple[Path, str], float] = {}
    for root in cache.iterdir():
        with contextlib.suppress(OSError):  # another process may be pruning too
            if named := _NAME.fullmatch(root.name):
                used_s[root, named[1]] = root.stat().st_mtime
    seen: Counter[str] = Counter()
    for (root, name), at_s in sorted(used_s.items(), key=lambda pair: -pair[1]):
        seen[name] += 1
        if seen[name] > KEPT_OF_A_NAME or at_s < time.time() - KEPT_DAYS * 86_400:
            with contextlib.suppress(OSError):
                let_go = _lock(root, is_shared=False)
                shutil.rmtree(root, ignore_errors=True)
                let_go()
