"""One world with a session for each agent. This stands in for the host, the links and clients."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from gameplay.engine.engine import Engine
from gameplay.engine.errors import JoinRefused
from gameplay.engine.game import Game
from gameplay.engine.rooms import JoinRequest, Room
from gameplay.engine.session import Session
from gameplay.engine.spawning import Ids
from gameplay.engine.stages import Stage
from gameplay.engine.surroundings import Stopwatch, Surroundings
from gameplay.engine.tunables import Tunables
from netcore.limits import Limits
from overworld.agents.mail import Mail
from overworld.server.host import DEFAULT_WORLD
from overworld.server.workers import AtOnce
from replication.jit import Array
from replication.netobjects.input_kernels import MIRRORED, VIEW_CELLS
from replication.synctree.quantising import quantise_value

MOST_LOADING_TICKS = 10_000


@dataclass(frozen=True)
class Cast:
    """What every episode of an environment starts from."""

    game: Game
    names: list[str]
    tunables: Tunables
    options: dict[str, Any]
    limits: Limits
    hears_events: bool

    def avatar_types(self) -> list[str]:
        """A game does not declare what its avatars are, so start a world and look."""
        episode = Episode(self, seed=0)
        names = {s.avatar.type_name for s in episode.sessions.values() if s.avatar is not None}
        episode.close()
        return sorted(names)


class Episode:
    """It starts with one tick of default inputs, which is when a client's mirror first fills."""

    def __init__(self, cast: Cast, seed: int) -> None:
        around = Surroundings(
            limits=cast.limits,
            ids=Ids(),
            workers=AtOnce(),
            stopwatch=Stopwatch(lambda: 0.0),
            counters=Counter(),
            raises_game_errors=True,
        )
        rules = cast.game.rooms
        room = Room(DEFAULT_WORLD, rules.options(**cast.options), rules.seats)
        self.engine = engine = Engine(cast.game, room.name, seed, cast.tunables, around, room)
        self.mail = Mail(engine, hears_events=cast.hears_events)
        self.sessions: dict[str, Session] = {}
        self.is_broken = False  # the game raised in the middle of a tick
        self._leaving: list[Session] = []
        engine.start()
        while engine.stage is Stage.LOADING:
            if engine.tick == MOST_LOADING_TICKS:
                raise RuntimeError(f"the world is still loading after {engine.tick:,} ticks")
            self._tick()
        for name in cast.names:
            if (reason := self._admit(name)) is not None:
                raise RuntimeError(f"the game refused {name}: {reason}")
        self._note_sessions()
        self.play(np.tile(self._default_steps(), (len(self.seats), 1)), 1)

    def _admit(self, name: str) -> str | None:
        """Why not, if the game will not have this agent."""
        engine, room = self.engine, self.engine.room
        if room.seats is not None and room.players >= room.seats:
            return f"every one of its {room.seats} seats is taken"
        if room.locked:
            return "its room is locked"
        try:
            engine.vet(JoinRequest(name))
        except JoinRefused as refusal:
            return str(refusal)
        session = self.sessions[name] = engine.seat(name)
        engine.greet(session)
        closure = engine.roster.dropped.get(session)
        return None if closure is None else closure.reason

    def _default_steps(self) -> Array:
        fields = self.engine.store.schema.input._fields.values()
        return np.array([quantise_value(field, field.default) for field in fields], np.int64)

    def _note_sessions(self) -> None:
        self.seats = np.array([session._seat for session in self.sessions.values()], np.int64)

    @property
    def has_stopped(self) -> bool:
        return self.engine.stage is Stage.STOPPING

    def play(self, steps: Array, ticks: int) -> None:
        """Hold each session's quantised input for some ticks, or until someone's stay is over."""
        self.is_broken = True
        self._see_off()
        for _ in range(ticks):
            self._queue_inputs(steps)
            was_running = not self.has_stopped
            self._tick()
            if was_running and self.has_stopped:
                self._tick()  # as on a server, the STOPPING systems have one
            if self.has_stopped or self.engine.roster.dropped:
                break
        self.is_broken = False

    def _queue_inputs(self, steps: Array) -> None:
        """Put them where decoded frames go, so that from there on they are any client's inputs."""
        queues, received = self.engine.inputs._queues, self.engine.seats.records["inputs_received"]
        places = received[self.seats] % queues.shape[1]
        queues[self.seats, places, :-VIEW_CELLS] = steps
        queues[self.seats, places, MIRRORED] = self.engine.tick
        received[self.seats] += 1

    def _tick(self) -> None:
        engine = self.engine
        engine.step()
        engine.replicator.update_scopes()
        self.mail.deliver()
        engine.shadows.end_snapshot()

    def retire(self, names: list[str]) -> None:
        """They leave just before the next tick, so that until then the world can be read whole."""
        self._leaving += [self.sessions.pop(name) for name in names]
        self._note_sessions()

    def _see_off(self) -> None:
        while self._leaving:
            self.engine.leave(self._leaving.pop(0))

    def close(self) -> None:
        """Stop as a server would, so that the game can let go of what it holds."""
        if not self.is_broken:
            self.engine.set_stage(Stage.STOPPING)
            self.engine.step()
            self.retire(list(self.sessions))
            self._see_off()
            self.engine.stop()
