"""Bodies of every type as one array of records.

A step needs some forty columns of each type, twice a tick. Through selections that alone would cost
more than the step, so this module reaches into their tables. No other here does.
"""

from typing import Any

import numpy as np

from gameplay.damage.health import Health
from gameplay.engine import api as ow
from gameplay.engine.sheets import living_rows
from gameplay.physics.nodes import Body, Character
from gameplay.physics.records import BODY, COPIED, MOST_M_S, NOTE
from gameplay.physics.table_kernels import ABSENT, gather, ground_unseen, note_starts, scatter
from gameplay.terrain.pool import Pool
from replication.authority.roles import CONTROLLER_LANE
from replication.jit import Array
from replication.synctree.pool import doubled
from replication.synctree.table import ID_LINE, SLOT_LINE, Table

_NO_BEAM, _NO_REWIND = np.zeros(5), np.zeros(0, np.bool_)


class Kind:
    """An entity type that has a Body."""

    def __init__(self, world: ow.World, table: Table) -> None:
        self._world, self._table, layout = world, table, table.layout
        self.name = layout.name
        if not layout.is_placed:
            raise ow.DeclarationError(f"{self.name} has a Body, so it needs a Transform")
        self.is_character = layout.has_node(Character)
        nodes = {"transform": layout.roots["transform"], "body": layout.node_of(Body)}
        nodes["impact"] = nodes["body"].children["impact"]
        for name, node in (("character", Character), ("health", Health)):
            if layout.has_node(node):
                nodes[name] = layout.node_of(node)
        lines = len(table.cells)
        known = {
            f"{name}.{field}": lane.index
            for name, node in nodes.items()
            for field, lane in node.lanes.items()
        }
        known["row.controller"] = CONTROLLER_LANE
        known["row.id"], known["row.slot"] = lines + ID_LINE, lines + SLOT_LINE
        self._lanes = np.array([known.get(path, ABSENT) for path in COPIED], np.int64)
        self._every_row = np.zeros(0, np.int64)
        self._impact_lane = known["impact.speed_m_s"]
        self._most_m_s = float(min(layout.max_speed_m_s or MOST_M_S, MOST_M_S))

    def has_node(self, node: type[ow.Node]) -> bool:
        return self._table.layout.has_node(node)

    @property
    def is_empty(self) -> bool:
        return not self._table.count

    @property
    def has_clones(self) -> bool:
        return self._table.owned < self._table.count

    @property
    def living_rows(self) -> Array:
        """Do not write to it."""
        store, table = self._world._store, self._table
        if table.layout.index in store.dying:
            return living_rows(store, table)
        if len(self._every_row) != table.count:
            self._every_row = np.arange(table.count)
        return self._every_row

    def note_starts(self, notes: Array, tick: int) -> None:
        table = self._table
        note_starts(table.cells, table.reals, self._lanes, table.owned, notes, tick)

    def ground_unseen(self, pool: Pool, rows: Array, is_unseen: Array, notes: Array) -> Array:
        """Returns the rows that still need a step."""
        table, rows = self._table, rows.copy()
        is_unseen = np.asarray(is_unseen) & (rows < table.owned)
        count = ground_unseen(pool, table.cells, table.reals, self._lanes, rows, is_unseen, notes)
        return rows[:count]

    def with_impacts(self) -> list[Any]:
        """The entities, lent ones too, that have an impact to be judged."""
        table = self._table
        rows = table.cells[self._impact_lane, : table.count].nonzero()[0].tolist()
        return [self._world._store.handle(table, row) for row in rows]


def kinds_of(world: ow.World) -> list[Kind]:
    tables = world._store.tables
    for layout in (table.layout for table in tables):
        if layout.has_node(Character) and not layout.has_node(Body):
            raise ow.DeclarationError(f"{layout.name} has a Character, so it needs a Body")
    return [Kind(world, table) for table in tables if table.layout.has_node(Body)]


def seen_slots(world: ow.World) -> Array:
    """In a rewind, a mask of the slots that the player saw. Otherwise it is empty."""
    seen = world._engine.history.seen if world.is_server else None
    return _NO_REWIND if seen is None else seen


def input_fields(world: ow.World) -> set[str]:
    return set(world._store.schema.input._fields)


class Notes:
    def __init__(self, world: ow.World) -> None:
        self._store, self._records = world._store, np.zeros(16, NOTE)

    @property
    def records(self) -> Array:
        if len(self._records) < self._store.slots_used:
            self._records = doubled(self._records, self._store.slots_used)
        return self._records


class Batch:
    """Records that were gathered for one purpose."""

    def __init__(self, notes: Notes, state: Array, purpose: int) -> None:
        self._notes, self._state, self._purpose = notes, state, purpose
        self._parts: list[tuple[Kind, int, int]] = []
        self._count = 0
        self._hold(np.zeros(16, BODY))

    def _hold(self, records: Array) -> None:
        self._records = records
        self._words = records.view(np.int64).reshape(len(records), -1)

    @property
    def bodies(self) -> Array:
        return self._records[: self._count]

    def clear(self) -> None:
        self._count = 0
        self._parts.clear()

    def add(
        self, kind: Kind, rows: Array, beam: Array = _NO_BEAM, seen: Array = _NO_REWIND
    ) -> Array:
        """Returns the new records, which are good until the next call."""
        table, start = kind._table, self._count
        if start + len(rows) > len(self._records):
            self._hold(doubled(self._records, start + len(rows)))
        self._count = gather(
            *(table.cells, table.reals, kind._lanes, rows, table.owned, kind._most_m_s),
            *(self._purpose, beam, seen, self._notes.records, self._state),
            *(self._records, self._words, start),
        )
        self._parts.append((kind, start, self._count))
        return self._records[start : self._count]

    def write_back(self) -> None:
        for kind, start, stop in self._parts:
            records, words = self._records[start:stop], self._words[start:stop]
            scatter(kind._table.cells, kind._lanes, records, words)
