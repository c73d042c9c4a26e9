"""What the supervisor and a version's process tell each other.

A process warms up, and waits for `Load`. It answers with a `Source` for each file that it reads,
and then `Started` or a `Failure`. After `Order.LISTEN` it answers with `Ready` or a `Failure`. It
closes its pipe once it has given the port up.
"""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from overworld.settings import Settings

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """What every kind of save changes, or None for a file that is not there."""
    try:
        found = path.stat()
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino


@dataclass(frozen=True)
class Load:
    spec: str
    read_settings: Callable[[], Settings]
    port: int | None = None  # those of the version before, for where the settings leave them open
    seed: int | None = None


class Order(enum.Enum):
    LISTEN = enum.auto()
    GIVE_WAY = enum.auto()  # stop, and have the clients join the next version
    STOP = enum.auto()


@dataclass(frozen=True)
class Source:
    path: Path
    stamp: Stamp  # from before it was read, so that no edit falls between reading and watching


@dataclass(frozen=True)
class Started:
    """The worlds run, and only the port is missing."""

    drain_s: float  # how long a stop may take
