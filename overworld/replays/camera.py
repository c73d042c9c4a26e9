"""Taking pictures of a live world. It only reads, and the game cannot tell that it is there."""

import numpy as np

from overworld.replays.column_kernels import differs, has_secrets, requantise
from overworld.replays.header import Header, is_recorded
from overworld.replays.pictures import NO_ROWS, Picture, Sheet, among, empty_picture
from replication.jit import Array
from replication.netobjects.store import Store
from replication.synctree.containers import Container
from replication.synctree.fields import Ref
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.quantising import LANE, lane_record, quantise_value
from replication.synctree.table import Table


class Camera:
    def __init__(self, store: Store, header: Header) -> None:
        self._store = store
        self._is_private = header.is_private
        parts = zip(store.tables, header.schema.layouts, empty_picture(header.schema), strict=True)
        self._lenses = [_Lens(*part, is_private=header.is_private) for part in parts]
        self._roll = _Roll([])

    def is_secret(self, slots: int | slice) -> Array:
        """Whether some players may not see these entities, so that they are left out."""
        records = self._store.slots[slots]
        return np.asarray((records["hidden"] | (records["team"] != 0)) & (not self._is_private))

    def take(self) -> Picture:
        """The world must be settled."""
        used = slice(self._store.slots_used)
        is_plain = self._is_private or not has_secrets(self._store.slots[used])
        secret = None if is_plain else self.is_secret(used)
        are_recast = [lens.find_rows(secret) for lens in self._lenses]
        if any(are_recast):
            self._roll = _Roll([lens.ids for lens in self._lenses])
        return [lens.take(self._roll, any(are_recast)) for lens in self._lenses]


class _Roll:
    """The ids in a picture. A Ref to any other is kept as none, or it would give that id away."""

    def __init__(self, parts: list[Array]) -> None:
        self._parts = parts
        self._rising: Array | None = None

    def has(self, ids: Array) -> Array:
        if self._rising is None:
            self._rising = np.sort(np.concatenate([NO_ROWS, *self._parts]), kind="stable")
        return among(ids, self._rising)


class _Lens:
    """One table. `layout` is its type as the file has it, with only some of the live lanes."""

    def __init__(self, table: Table, layout: TypeLayout, sheet: Sheet, *, is_private: bool) -> None:
        self.ids = sheet.ids
        self._table = table
        self._sheet = sheet
        nodes = table.layout.nodes
        live = {n.path: n for n in table.layout.lanes if is_recorded(nodes[n.node], is_private)}
        self._lanes = [(lane, live.get(lane.path)) for lane in layout.lanes]
        self._records = np.array([lane_record(lane.field) for lane in layout.lanes], LANE)
        self._cast = NO_ROWS  # the id in each row of the table, or 0 for one that is left out
        self._rows: slice | Array = slice(0)
        self._cells: dict[int, Array] = {}  # by lane, as they were for the last picture

    def find_rows(self, is_secret: Array | None) -> bool:
        """Returns whether any have come, gone or moved."""
        table = self._table
        cast = table.ids[: table.count]
        if is_secret is not None:
            cast = np.where(is_secret[table.slots[: table.count]], 0, cast)
        if np.array_equal(cast, self._cast):
            return False
        self._cast = cast.copy()
        rows = np.argsort(cast, kind="stable")[len(cast) - np.count_nonzero(cast) :]
        self.ids = cast[rows]
        self._rows = slice(len(cast)) if np.array_equal(self.ids, cast) else rows
        self._cells.clear()
        return True

    def take(self, roll: _Roll, is_roll_new: bool) -> Sheet:
        last, table = self._sheet, self._table
        if self.ids is last.ids and not len(self.ids):
            return last
        steps, objects, has_changed = list(last.steps), dict(last.objects), self.ids is not last.ids
        for lane, live in self._lanes:
            index = lane.index
            if live is None:
                if self.ids is not last.ids:
                    self._fill_with_default(lane, steps, objects)
                continue
            cells, seen = table.cells[live.index, self._rows], self._cells.get(index)
            if seen is not None and not (differs(seen, cells) or (is_roll_new and _refers(lane))):
                continue
            has_changed = True
            if lane.field.is_variable:
                objects[index] = values = table.objects[live.index][self._rows].copy()
                steps[index] = self._cells[index] = cells.copy()
                if lane.field.is_container:
                    steps[index] = _seal(lane, values, steps[index], seen, roll)
            elif isinstance(lane.field, Ref):
                self._cells[index] = cells.copy()
                steps[index] = _known(cells, roll)
            else:
                steps[index] = self._steps_of(index, cells, seen)
        if has_changed:
            self._sheet = Sheet(self.ids, steps, objects)
        return self._sheet

    def _steps_of(self, index: int, cells: Array, seen: Array | None) -> Array:
        last = self._sheet.steps[index]
        if seen is None:
            seen = self._cells[index] = ~cells  # so that every row looks changed
            last = cells
        steps = np.empty(len(cells), np.int64)
        requantise(self._records, index, cells, cells.view(np.float64), seen, last, steps)
        return steps

    def _fill_with_default(self, lane: Lane, steps: list[Array], objects: dict[int, Array]) -> None:
        steps[lane.index] = np.full(len(self.ids), quantise_value(lane.field, lane.field.default))
        if lane.field.is_variable:
            objects[lane.index] = np.empty(len(self.ids), object)
            objects[lane.index].fill(lane.field.default)


def _refers(lane: Lane) -> bool:
    field = lane.field
    return isinstance(field, Ref) or (isinstance(field, Container) and bool(field.shape.refs))


def _known(ids: Array, roll: _Roll) -> Array:
    known = ids.copy()
    if len(rows := np.flatnonzero(ids != 0)):
        known[rows] *= roll.has(ids[rows])
    return known


def _seal(lane: Lane, values: Array, versions: Array, seen: Array | None, roll: _Roll) -> Array:
    """Keep containers from later edits, and clear Refs to what is left out. Returns stamps."""
    for contents in values if seen is None else values[versions != seen]:
        contents.sealed()
    if not _refers(lane):
        return versions
    named = np.fromiter(frozenset().union(*(contents.ids for contents in values)), np.int64)
    absent, stamps = frozenset(named[~roll.has(named)].tolist()), versions.copy()
    for row, contents in enumerate(values.tolist() if absent else ()):
        if unseen := contents.ids & absent:
            values[row] = contents.without(unseen)
            stamps[row] = ~(abs(hash((versions.item(row), unseen))) >> 2)  # no version is negative
    return stamps
