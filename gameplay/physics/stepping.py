"""The step: gather the bodies, move each, part those that met, and write them back."""

import numpy as np

from gameplay.engine import api as ow
from gameplay.engine.sheets import rows_of
from gameplay.physics.impacts import Judge, StrikeBody
from gameplay.physics.motion_kernels import move_bodies
from gameplay.physics.nodes import Body
from gameplay.physics.pair_kernels import MOST_TOUCHED, find_pairs, part_pairs
from gameplay.physics.records import (
    CONTACT,
    DYNAMIC,
    MOST_CONTACTS,
    MOST_NEAR,
    OBSTACLE,
    STATE,
    Surroundings,
)
from gameplay.physics.table_kernels import AS_OBSTACLES, FOR_INPUT, FOR_TICK
from gameplay.physics.tables import Batch, Notes, input_fields, kinds_of
from gameplay.population.kit import Population
from gameplay.population.presence import Presence
from gameplay.props.kit import Props
from gameplay.terrain.ground import Ground
from gameplay.terrain.kit import Terrain
from replication.jit import Array

_INPUTS = {"x": "wish_x", "y": "wish_y", "sprint": "is_sprinting", "jump": "is_jumping"}
_MOST_ROUNDS = 3
_FAR_SHOVE_M = 0.3  # one that is shoved further may have met another
_PAIRS_PER_BODY = 4
_NO_ORDER = np.zeros((0, 2))


class Stepper:
    def __init__(self, world: ow.World, judge: Judge) -> None:
        self._world = world
        self.kinds = kinds_of(world)
        self.state, self.notes = np.zeros(1, STATE), Notes(world)
        state = self.state[0]
        state["dt_s"], state["takes_input"] = 1 / world.tick_hz, world.is_server
        state["size_x"], state["size_y"] = world.size_m
        state["fall_m_s"], state["crash_m_s"] = judge.fall_m_s, judge.crash_m_s
        self.contacts = np.zeros(MOST_CONTACTS + 1, CONTACT)
        self.tick = -1  # that the contacts are of
        self._near = np.zeros(MOST_NEAR, OBSTACLE)
        self._all, self._steered, self._still = (
            Batch(self.notes, self.state, purpose)
            for purpose in (FOR_TICK, FOR_INPUT, AS_OBSTACLES)
        )
        self._inputs = input_fields(world)

    @property
    def ground(self) -> Ground:
        return Terrain.of(self._world)

    def surroundings(self) -> Surroundings:
        return Surroundings(self.state, self.contacts, self._near, Props.of(self._world)._index)

    def _begin(self) -> Surroundings:
        if self.tick != self._world.tick or not self._world.is_server:
            self.tick = self.state["tick"] = self._world.tick
            self.state["contacts"] = 0
        return self.surroundings()

    def note_starts(self) -> None:
        for kind in self.kinds:
            if kind.is_character and not kind.is_empty:
                kind.note_starts(self.notes.records, self._world.tick)

    def step_controlled(self) -> None:
        world, batch, still = self._world, self._steered, self._still
        around, has_characters = self._begin(), False
        batch.clear()
        still.clear()
        for kind in self.kinds:
            if kind.is_empty or not len(selection := world.owned(kind.name)):
                continue
            bodies = batch.add(kind, rows_of(selection))
            if kind.is_character:
                has_characters, given = True, selection.input
                for name, field in _INPUTS.items():
                    bodies[field] = getattr(given, name) if name in self._inputs else 0
        for kind in self.kinds if has_characters else ():
            if not (kind.is_character or kind.is_empty):
                still.add(kind, kind.living_rows)
        by_x = np.empty((len(x := still.bodies["x"]), 2))
        by_x[:, 1] = order = x.argsort(kind="stable")
        by_x[:, 0] = x[order]
        move_bodies(self.ground._pool, around, batch.bodies, self.notes.records, still.bodies, by_x)
        batch.write_back()

    def step(self) -> None:
        world, batch, pool, notes = self._world, self._all, self.ground._pool, self.notes.records
        around = self._begin()
        batch.clear()
        for kind in self.kinds:
            if kind.is_empty:
                continue
            rows = kind.living_rows
            if kind.is_character and world.is_server and kind.has_node(Presence):
                is_unseen = Population.of(world)._are_coarse(world.all(kind.name))
                rows = kind.ground_unseen(pool, rows, is_unseen, notes)
            batch.add(kind, rows)
        if not len(bodies := batch.bodies):
            return
        move_bodies(pool, around, bodies, notes, bodies[:0], _NO_ORDER)
        if self._collide(around, bodies) and world.is_server:
            self._strike_lent(bodies)
        batch.write_back()

    def _collide(self, around: Surroundings, bodies: Array) -> bool:
        """Whether any two met."""
        count = len(bodies)
        circles, chain = np.empty((count, 3)), np.empty(count, np.int32)
        heads = np.empty(4 << count.bit_length(), np.int32)
        found = np.empty((_PAIRS_PER_BODY * count + MOST_TOUCHED, 3))
        for round_ in range(_MOST_ROUNDS):
            if not len(pairs := found[: find_pairs(bodies, circles, heads, chain, found)]):
                return round_ > 0
            pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
            if (
                part_pairs(self.ground._pool, around, bodies, self.notes.records, pairs)
                < _FAR_SHOVE_M
            ):
                break
        return True

    def _strike_lent(self, bodies: Array) -> None:
        """The server cannot write them, and their holders would see the blow late or never."""
        world = self._world
        if not any(kind.has_clones for kind in self.kinds):
            return
        struck = bodies[np.flatnonzero(bodies["impact_speed_m_s"])]
        for body in struck[struck["is_owned"] == 0]:
            entity = world.get(int(body["id"]))
            if entity is not None and not entity.node(Body).impact.speed_m_s:
                strike = StrikeBody(
                    speed_m_s=body["impact_speed_m_s"],
                    direction=body["impact_direction"],
                    by=world.get(int(body["impact_by"])),
                    throws=body["mode"] == DYNAMIC and np.hypot(body["vx"], body["vy"]) >= 1,
                )
                world.send(entity, strike)
