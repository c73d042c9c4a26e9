"""Which world and session the running code works for, so that a log line can say."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine
    from gameplay.engine.session import Session

_PLACE: ContextVar["tuple[Engine, Session | None] | None"] = ContextVar("place", default=None)


@contextlib.contextmanager
def within(engine: "Engine | None", session: "Session | None" = None) -> Iterator[None]:
    before = _PLACE.set(None if engine is None else (engine, session))
    try:
        yield
    finally:
        _PLACE.reset(before)


def whereabouts() -> dict[str, str | int]:
    """`world`, `tick` and `session`, as far as they apply."""
    if (place := _PLACE.get()) is None:
        return {}
    engine, session = place
    found: dict[str, str | int] = {"world": engine.world.name, "tick": engine.tick}
    if (session := session or engine.commands.sender) is not None:
        found["session"] = session.id
    return found
