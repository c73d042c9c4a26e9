"""Applying input at once, and again over each state that the server sends."""

import contextlib
import math
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from client_sdk.clone_world import Terms
from client_sdk.prediction.easing import Easing
from client_sdk.prediction.predicted_world import OWN_SEAT, OwnInput, PredictedWorld
from gameplay.engine.guard import Guard
from gameplay.engine.systems import System
from replication.authority.roles import AUTHORITY_LANE, CONTROLLER_LANE, SERVER
from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.snapshot import read_exact
from replication.netobjects.store import Store
from replication.netobjects.structs import ALIVE, NO_SEAT
from replication.synctree.fields import Angle, Float
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.nodes import Audience
from replication.synctree.quantising import lane_record
from replication.synctree.table import Table

MOST_AHEAD_S = 2.0


class _State(NamedTuple):
    cells: Array
    objects: dict[int, Any]


def _state_of(entity: Entity) -> _State:
    table, row = entity._table, entity._find_row()
    return _State(table.cells[: len(table.layout.lanes), row].copy(), table.objects_of(row))


def _put(entity: Entity, state: _State) -> None:
    table, row = entity._table, entity._find_row()
    table.cells[: len(state.cells), row] = state.cells
    for index, value in state.objects.items():
        table.objects[index][row] = value


def _pose_of(entity: Entity) -> Array:
    table = entity._table
    return np.asarray(table.reals[table.layout.pose_lanes, entity._find_row()])


def _differs(lane: Lane, ours: _State, theirs: _State) -> bool:
    """By more than the wire could show. Maths libraries disagree in their last digits."""
    if lane.field.is_variable:
        return bool(ours.objects[lane.index] != theirs.objects[lane.index])
    if not isinstance(lane.field, Float | Angle):
        return bool(ours.cells[lane.index] != theirs.cells[lane.index])
    error = ours.cells.view(np.float64)[lane.index] - theirs.cells.view(np.float64)[lane.index]
    error = math.remainder(error, math.tau) if isinstance(lane.field, Angle) else error
    return bool(abs(error) * lane.field.scale > 0.5)


@dataclass
class _Own:
    entity: Entity
    as_sent: _State
    exact: dict[int, float] = field(default_factory=dict)
    predicted: _State | None = None  # while the row shows `as_sent`
    easing: Easing | None = None


class Predictor:
    """Call `lift` before a snapshot is decoded, and `replay` after."""

    def __init__(
        self, world: PredictedWorld, systems: Iterable[System], session_id: int, guard: Guard
    ) -> None:
        self.corrections = 0
        self.is_held_back = False  # by an `on_client_update` hook
        self._world = world
        self._store: Store = world._store
        self._terms: Terms = world._terms
        self._systems = [system for system in systems if system.predicted]
        self._session_id = session_id
        self._guard = guard
        self._input = OwnInput(self._store)
        self._own: dict[int, _Own] = {}
        self._pending: deque[tuple[int, Mapping[str, object]]] = deque()
        self._most_pending = math.ceil(MOST_AHEAD_S * self._store.schema.tick_hz)
        self._written: defaultdict[Table, set[int]] = defaultdict(set)  # lanes, as seen so far

    def start_link(self, applied: int | None) -> None:
        """Inputs are numbered afresh. After a crossing, those past `applied` are the first."""
        kept = (
            () if applied is None else [(n - applied, v) for n, v in self._pending if n > applied]
        )
        self._pending = deque(kept)

    def apply(self, number: int, values: Mapping[str, object], now_s: float) -> None:
        """An input has just been sent."""
        if len(self._pending) < self._most_pending:
            self._pending.append((number, values))
            self._run([values])
        for own in self._own.values():
            if own.easing is not None:
                own.easing.step(_pose_of(own.entity), now_s)

    def lift(self) -> None:
        """Put the rows back to what the snapshots say."""
        for own in self._own.values():
            own.predicted = _state_of(own.entity)
            _put(own.entity, own.as_sent)

    @contextlib.contextmanager
    def lifted(self) -> Iterator[None]:
        self.lift()
        try:
            yield
        finally:
            for own in self._own.values():
                assert own.predicted is not None
                _put(own.entity, own.predicted)

    def replay(self, tick: int, applied: int, exact: bytes, now_s: float) -> None:
        """The server has applied the inputs up to `applied`, with this result."""
        self._find_own()
        for entity_id, values in read_exact(exact, self._layout_of).items():
            if entity_id in self._own:
                self._own[entity_id].exact = values
        for own in self._own.values():
            for index, value in own.exact.items():
                own.entity._table.columns[index][own.entity._find_row()] = value
        while self._pending and self._pending[0][0] <= applied:
            self._pending.popleft()
        self._world._tick = tick
        self._run([values for _, values in self._pending])
        self.corrections += any([self._reconcile(own, now_s) for own in self._own.values()])  # noqa: C419

    def _layout_of(self, entity_id: int) -> TypeLayout | None:
        entity = self._store.get(entity_id)
        return None if entity is None else entity._table.layout

    def _find_own(self) -> None:
        before, self._own = self._own, {}
        for table in self._store.tables:
            roles = table.cells[:, : table.count]
            for row in np.flatnonzero(roles[CONTROLLER_LANE] == self._session_id).tolist():
                is_alive = self._store.state_of[table.slots[row]] == ALIVE
                if is_alive and row >= table.owned and roles[AUTHORITY_LANE, row] == SERVER:
                    entity = self._store.handle(table, row)
                    state = _state_of(entity)
                    own = self._own[entity.id] = before.get(entity.id) or _Own(entity, state)
                    own.as_sent = state

    def _reconcile(self, own: _Own, now_s: float) -> bool:
        """Whether it was mispredicted."""
        table = own.entity._table
        layout = table.layout
        if own.easing is not None:
            own.easing.correct(_pose_of(own.entity), now_s)
        elif layout.is_placed:
            own.easing = Easing(_pose_of(own.entity), self._world.tick_hz, layout.teleport_m_s)
        state = _state_of(own.entity)
        return own.predicted is not None and any(
            _differs(layout.lanes[index], own.predicted, state) for index in self._written[table]
        )

    def _run(self, inputs: list[Mapping[str, object]]) -> None:
        world, dt_s = self._world, 1 / self._world.tick_hz
        systems = [system for system in self._systems if self._terms.stage in system.stages]
        if self.is_held_back or not (inputs and systems and self._own):
            return
        with self._owning() as owned:
            for values in inputs:
                world._tick += 1
                self._input.put(values)
                before = {t: t.cells[: len(t.layout.lanes), rows].copy() for t, rows in owned}
                for system in systems:
                    self._guard.call(system.function, world, dt_s)
                for table, rows in owned:
                    self._mend(table, rows, before[table])

    @contextlib.contextmanager
    def _owning(self) -> Iterator[list[tuple[Table, slice]]]:
        store, rows = self._store, self._world._rows
        entities = [own.entity for own in self._own.values()]
        for entity in entities:
            table = entity._table
            first = rows[table].start if table in rows else table.owned
            store.set_owned(entity, True)
            store.slots["seat"][entity._slot] = OWN_SEAT
            rows[table] = slice(first, table.owned)
        keeper, store.keeper = store.keeper, self._input
        try:
            yield list(rows.items())
        finally:
            store.keeper = keeper
            for entity in reversed(entities):
                store.slots["seat"][entity._slot] = NO_SEAT
                store.set_owned(entity, False)
            rows.clear()

    def _mend(self, table: Table, rows: slice, before: Array) -> None:
        """Clamp as the server does, and note which fields the predicted systems write."""
        layout = table.layout
        is_changed = (table.cells[: len(before), rows] != before).any(axis=1)
        for index in np.flatnonzero(is_changed).tolist():
            lane = layout.lanes[index]
            if layout.nodes[lane.node].audience in (Audience.EVERYONE, Audience.CONTROLLER):
                pose = layout.pose_lanes.tolist()
                self._written[table].update(pose if index in pose else [index])
            if not lane.field.is_variable:
                column, (low, high) = table.columns[index][rows], lane_record(lane.field)[2:4]
                np.copyto(table.cells[index, rows], before[index], where=~np.isfinite(column))
                column[:] = np.clip(column, low, high)

    def poses(self, table: Table, now_s: float) -> Iterator[tuple[int, Array]]:
        """By id, where to draw those of a type that prediction moves."""
        if table.layout.x_lane in self._written[table]:
            for entity_id, own in self._own.items():
                if own.entity._table is table and own.easing is not None:
                    yield entity_id, own.easing.pose_at(now_s)
