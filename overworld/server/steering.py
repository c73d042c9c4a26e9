"""What an operator changes in a running server. Each call comes between ticks."""

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING

from gameplay.engine.tunables import checked_changes
from overworld.server.hosted_world import HostedWorld
from replication.naming import unknown

if TYPE_CHECKING:
    from overworld.server.host import Host

log = logging.getLogger("overworld")

MAX_BROADCAST_CHARS = 500


def worlds_named(host: "Host", name: str | None) -> list[HostedWorld]:
    """All that run, for None."""
    running = host.running()
    if name is not None and name not in running:
        raise LookupError(unknown("This server", "world", name, list(running)[:20]))
    return list(running.values()) if name is None else [running[name]]


def tune(host: "Host", values: Mapping[str, object], name: str | None) -> None:
    if not isinstance(values, Mapping):
        raise TypeError(f"tune takes a dict of tunables, not a {type(values).__name__}")
    worlds, declared = worlds_named(host, name), host.game._blueprint().tunables
    try:
        changes = checked_changes(declared, values, host.game.name)
    except ValueError:
        host.counters["tunings_refused"] += 1
        raise
    if not changes:
        return
    if name is None:
        kept = checked_changes(declared, host.opening.tunables, host.game.name)
        host.opening.tunables = kept | changes
    host.counters["tunings"] += 1
    shown = declared(**changes)._shared()
    said = ", ".join(f"{key}={shown[key]!r}" if key in shown else key for key in changes)
    log.info("Tuned %s: %s", "every world" if name is None else f"the world {name!r}", said)
    for world in worlds:
        world.engine.retune(changes)


def broadcast(host: "Host", text: str, name: str | None) -> int:
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_BROADCAST_CHARS:
        raise ValueError(f"a broadcast is a text of 1 to {MAX_BROADCAST_CHARS} characters")
    text, told = text.encode(errors="replace").decode(), 0
    for world in worlds_named(host, name):
        for session in world.engine.roster.by_id.values():
            world.rouse()
            world.engine.post.notify(session, "broadcast", text)
            told += 1
    host.counters["broadcasts"] += 1
    return told
