"""The world as the game's own code sees it on a client."""

from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from gameplay.engine.assets import AssetSource
from gameplay.engine.game import Game
from gameplay.engine.stages import Stage
from gameplay.engine.world import World
from replication.authority.roles import NotAuthority
from replication.netobjects.scene import Scene
from replication.netobjects.store import Store


@dataclass
class Terms:
    """What the server has said of its world, beyond the entities."""

    assets: AssetSource
    tunables: Any = None
    options: Any = None
    seed: int = 0
    stage: Stage = Stage.RUNNING
    paused_ticks: int = 0  # the server's ticks less its running ticks
    shared_resources: dict[type, Any] = field(default_factory=dict)


def _server_only(name: str) -> Any:
    def refuse(*_arguments: object, **_options: object) -> NoReturn:
        raise NotAuthority(
            f"world.{name} works only on the server, and this is a client. "
            "Check world.is_server first, or ask for it with a command."
        )

    return refuse


def _server_only_setting(name: str) -> property:
    return property(_server_only(name), _server_only(name))


class CloneWorld(World):
    """It can read what is in scope. A subclass says what it may write."""

    def __init__(self, store: Store, name: str, terms: Terms, game: Game) -> None:
        Scene.__init__(self, store)
        self._game = game
        self.name = name
        self._terms = terms
        self._tick = 0
        self._resources, self._shared_resources = {}, terms.shared_resources
        self._assets = terms.assets
        self.seed = -1
        self._take_terms()

    def _take_terms(self) -> None:
        self.tunables = self._terms.tunables
        if self.seed != self._terms.seed:  # the terms come again at each change of a tunable
            self.seed, self.rng = self._terms.seed, np.random.default_rng(self._terms.seed)

    spawn, spawn_many, despawn = map(_server_only, ("spawn", "spawn_many", "despawn"))
    store, restore, emit, submit = map(_server_only, ("store", "restore", "emit", "submit"))
    set_timer, cancel_timer, rewind = map(_server_only, ("set_timer", "cancel_timer", "rewind"))
    hand_over, attach, detach = map(_server_only, ("hand_over", "attach", "detach"))
    attached = _server_only("attached")
    close, wake, mark, timed = map(_server_only, ("close", "wake", "mark", "timed"))
    open_room, list_rooms = map(_server_only, ("open_room", "list_rooms"))
    sessions: Any = property(_server_only("sessions"))
    spectators: Any = property(_server_only("spectators"))
    viewpoints: Any = property(_server_only("viewpoints"))
    code: Any = property(_server_only("code"))
    label: Any = _server_only_setting("label")
    seats: Any = _server_only_setting("seats")
    locked: Any = _server_only_setting("locked")
    listed: Any = _server_only_setting("listed")
    empty_s: Any = _server_only_setting("empty_s")
    options: Any = property(lambda self: self._terms.options)
    stage: Any = property(lambda self: self._terms.stage, _server_only("stage"))

    @property
    def tick(self) -> int:
        return self._tick

    @property
    def time_s(self) -> float:
        return (self._tick - self._terms.paused_ticks) / self.tick_hz
