"""What a task waits for."""

import math
import numbers
from collections.abc import Iterable

from replication.synctree.records import Event, Message

MAX_SLEEP_S = 1e9
MAX_EVENTS = 8
_NUMBERS = (float, int, numbers.Real)  # the last is slow to check

Heard = type[Event] | type[Message]


class Sleep:
    """Return this from `update_authority` to be woken by whichever of these comes first.

    `seconds` is game time, and at least one tick. `event` is a class of Event or Message, or
    several. `arrival` is the end of the task's `move_to` or `move_from`. With none of them, the
    task sleeps until it is ended.
    """

    __slots__ = ("_arrival", "_events", "_seconds")

    def __init__(
        self,
        seconds: float | None = None,
        *,
        event: Heard | Iterable[Heard] | None = None,
        arrival: bool = False,
    ) -> None:
        if seconds is not None:
            if not isinstance(seconds, _NUMBERS) or not 0 <= seconds < math.inf:
                raise ValueError(f"seconds must be a number, 0 or more, not {seconds!r}")
            if seconds > MAX_SLEEP_S:
                seconds = MAX_SLEEP_S
        self._seconds = seconds
        self._events = () if event is None else _names(event)
        self._arrival = arrival


def _names(given: object) -> tuple[str, ...]:
    is_one = isinstance(given, type | str) or not isinstance(given, Iterable)
    classes = list(given) if isinstance(given, Iterable) and not is_one else [given]
    names = set()
    for cls in classes:
        if not (isinstance(cls, type) and issubclass(cls, Event | Message)):
            raise TypeError(f"event takes subclasses of ow.Event or ow.Message, not {cls!r}")
        names.add(cls.__name__)
    if len(names) > MAX_EVENTS:
        raise ValueError(f"a task can sleep on at most {MAX_EVENTS} kinds of event")
    return tuple(sorted(names))
