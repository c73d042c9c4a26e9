"""Every entity that one instance holds: a table per type, and the world-wide index of slots."""

import itertools
from typing import Any, NoReturn

import numpy as np

from replication.authority.roles import NotAuthority, refuse_clone_task
from replication.jit import Array
from replication.netobjects.entity import Entity
from replication.netobjects.schema import STATE_TYPE, Schema
from replication.netobjects.showings import Showings
from replication.netobjects.structs import ALIVE, DYING, GONE, NO_SLOT, SLOT
from replication.netobjects.visibility import Team, Visibility
from replication.synctree.containers import Container
from replication.synctree.layout import Lane, NodeLayout
from replication.synctree.nodes import Node
from replication.synctree.pool import doubled
from replication.synctree.table import Table


def _server_only(what: str) -> NoReturn:
    raise AttributeError(f"{what} is known only to the server")


class Keeper:
    """What handles and selections ask about sessions. Only the server can answer."""

    def session(self, session_id: int) -> Any:
        _server_only("a client has controller_id; the Session itself")

    def set_controller(self, entity: Entity, session: Any) -> None:
        _server_only("a client has controller_id; the Session itself")

    def show(self, slots: list[int], nodes: int, session: Any, *, is_shown: bool) -> None:
        _server_only("who is shown a node")

    def shown_to(self, slot: int, node: NodeLayout) -> list[Any]:
        _server_only("who is shown a node")

    def input_of(self, seat: int) -> Any:
        _server_only("an entity's input")

    def input_column(self, name: str, seats: Array) -> Array:
        _server_only("an entity's input")


class Store:
    """An entity ends in three steps: `kill` at once, `flush` between ticks, then `release`."""

    def __init__(self, schema: Schema, *, is_mirror: bool) -> None:
        self.schema = schema
        self.is_mirror = is_mirror
        self.keeper = Keeper()
        self.tasks: Any = None  # the TaskRunner, which belongs to a layer above
        self.is_sealed = False  # while a clone task runs, no entity may be written
        self.tables = [Table(layout, mirrored=is_mirror) for layout in schema.layouts]
        self.showings = Showings()
        self.slot_by_id: dict[int, int] = {}
        self.foreign: dict[int, int] = {}  # on a shard: by a clone's id, the shard that has it
        self.slots_used = 0  # no slot at or past this has ever been used
        self.dying: dict[int, list[int]] = {}  # slots, by type
        self.gone: list[int] = []
        self._free_slots: list[int] = []
        self._teams: list[Team | None] = [None]
        self._team_numbers: dict[Team | None, int] = {None: 0}
        self._tables_by_type: dict[object, Table] = {}
        self._tables_by_nodes: dict[tuple[type[Node], ...], list[Table]] = {}
        self._index(np.zeros(16, SLOT))

    def _index(self, slots: Array) -> None:
        self.slots = slots
        self.row_of = slots["row"]
        self.state_of = slots["state"]
        self.type_of = slots["type"]
        self.seat_of = slots["seat"]

    def table_of(self, entity_type: type[Entity] | str) -> Table:
        try:
            return self._tables_by_type[entity_type]
        except (KeyError, TypeError):
            pass
        table = self.tables[self.schema.index_of(entity_type)]
        if isinstance(entity_type, str | type):
            self._tables_by_type[entity_type] = table
        return table

    def tables_with(self, nodes: tuple[type[Node], ...]) -> list[Table]:
        if (found := self._tables_by_nodes.get(nodes)) is None:
            found = self._tables_by_nodes[nodes] = [
                table
                for table in self.tables
                if table.layout.name != STATE_TYPE and all(map(table.layout.has_node, nodes))
            ]
        return found

    def handle(self, table: Table, row: int) -> Entity:
        return self.schema.classes[table.layout.index]._at(self, table, row)

    def handle_of(self, slot: int) -> Entity:
        return self.handle(self.tables[self.type_of.item(slot)], self.row_of.item(slot))

    def get(self, entity_id: int) -> Entity | None:
        slot = self.slot_by_id.get(entity_id)
        return None if slot is None or self.state_of.item(slot) != ALIVE else self.handle_of(slot)

    def find(self, entity_id: int) -> Entity | None:
        """Like `get`, but with those that ended in this tick, which can still be read."""
        slot = self.slot_by_id.get(entity_id)
        return None if slot is None else self.handle_of(slot)

    def are_alive(self, ids: Array) -> Array:
        """For each id, whether `get` would find it."""
        is_alive: Array = ids != 0
        if len(given := ids[is_alive]):  # most Refs are empty
            found = map(self.slot_by_id.get, given.tolist(), itertools.repeat(NO_SLOT))
            slots = np.fromiter(found, np.int64, len(given))
            is_alive[is_alive.copy()] = (slots != NO_SLOT) & (self.state_of[slots] == ALIVE)
        return is_alive

    def check_member(self, entity: object) -> None:
        if not isinstance(entity, Entity):
            raise TypeError(f"expected an entity, not {entity!r}")
        if entity._store is not self:
            raise ValueError(
                f"{entity!r} is a handle from another world or from a client's mirror; "
                f"use world.get({entity.id})"
            )

    def refuse_if_foreign(self, entity: Entity) -> None:
        if (shard := self.foreign.get(entity.id)) is not None:
            raise NotAuthority(
                f"{entity.type_name} {entity.id} is a clone here; its authority is shard {shard} "
                f"(epoch {entity.epoch}). Change it with world.send, or check is_authority first."
            )

    def checked(self, lane: Lane, value: object) -> Any:
        """`value` as a lane holds it. The entities in it must be this store's."""
        if lane.field.is_plain:
            return lane.field.check(value, lane.label)
        if isinstance(lane.field, Container):
            return lane.field.check(value, lane.label, self)
        checked = lane.field.check(value, lane.label)
        if isinstance(checked, Entity):
            self.check_member(checked)
        return checked

    def show(self, slots: list[int], node: NodeLayout, session: Any, *, is_shown: bool) -> None:
        """Like visibility, this is the server's to decide, whether or not the entity is lent."""
        if self.is_sealed:
            raise refuse_clone_task(node.label)
        self.keeper.show(slots, node.mask_to_show(), session, is_shown=is_shown)

    def add(self, table: Table, ids: list[int], *, owned: bool) -> slice:
        """Give each id a slot and a row of defaults. Returns the rows."""
        slots = self._take_slots(len(ids))
        version = table.version
        rows = table.add(len(ids), owned=owned)
        # Numbers cost far less than lists of one. A free slot is all zeros already.
        is_one = len(ids) == 1
        at, row = (slots[0], rows.start) if is_one else (np.array(slots, np.int64), rows)
        table.slots[row] = at
        self.slots["id"][at] = table.ids[row] = ids[0] if is_one else ids
        self.type_of[at], self.state_of[at] = table.layout.index, ALIVE
        self.row_of[at] = rows.start if is_one else np.arange(rows.start, rows.stop)
        if table.version != version:  # clones moved to the end
            self.note_moved(table, np.arange(max(rows.stop, table.count - len(ids)), table.count))
        known = len(self.slot_by_id)
        self.slot_by_id.update(zip(ids, slots, strict=True))
        if len(self.slot_by_id) != known + len(ids):  # an id is back before its old row went
            table.version += 1
        return rows

    def set_owned(self, entity: Entity, owned: bool) -> None:
        self.note_moved(entity._table, entity._table.set_owned(entity._find_row(), owned))

    def note_moved(self, table: Table, rows: Array) -> None:
        self.row_of[table.slots[rows]] = rows

    def _take_slots(self, count: int) -> list[int]:
        keep = max(len(self._free_slots) - count, 0)
        slots = self._free_slots[keep:]
        del self._free_slots[keep:]
        first, self.slots_used = self.slots_used, self.slots_used + count - len(slots)
        if self.slots_used > len(self.slots):
            self._index(doubled(self.slots, self.slots_used))
        slots.extend(range(first, self.slots_used))
        return slots

    def kill(self, table: Table, slots: list[int]) -> None:
        """Mark living entities as dead. They stay readable until `flush`."""
        if slots:
            self.state_of[slots[0] if len(slots) == 1 else slots] = DYING
            self.dying.setdefault(table.layout.index, []).extend(slots)

    def flush(self) -> None:
        """Take the dead out of their tables."""
        for type_index, slots in self.dying.items():
            table = self.tables[type_index]
            self.note_moved(table, table.remove(self.row_of[slots]))
            self.state_of[slots] = GONE
            for slot, entity_id in zip(slots, self.slots["id"][slots].tolist(), strict=True):
                if self.slot_by_id.get(entity_id) == slot:
                    del self.slot_by_id[entity_id]
            self.showings.forget_slots(slots)
            self.gone += slots
        self.dying.clear()

    def release(self) -> None:
        """Let the slots of flushed entities be used again."""
        if self.gone:
            self.slots[self.gone] = np.zeros(1, SLOT)
            self._free_slots += self.gone
            self.gone = []

    def living_rows(self, table: Table, stop: int) -> slice | Array:
        """The rows before `stop` that have not been killed."""
        if (dying := self.dying.get(table.layout.index)) is None:
            return slice(0, stop)
        is_living = np.ones(table.count, np.bool_)
        is_living[self.row_of[dying]] = False
        return is_living[:stop].nonzero()[0]

    def team_number(self, team: Team | None) -> int:
        if team not in self._team_numbers:
            self._team_numbers[team] = len(self._teams)
            self._teams.append(team)
        return self._team_numbers[team]

    def visibility_of(self, slot: int) -> Visibility:
        if self.is_mirror:
            _server_only("an entity's visibility")
        always, hidden, team = self.slots[["always", "hidden", "team"]].item(slot)
        return Visibility(always=bool(always), hidden=bool(hidden), team=self._teams[team])

    def set_visibility(self, table: Table, slots: int | Array, rule: Visibility) -> None:
        if self.is_mirror:
            _server_only("an entity's visibility")
        if not isinstance(rule, Visibility):
            raise TypeError(f"visibility takes an ow.Visibility, not {rule!r}")
        self.slots["always"][slots] = rule.always
        self.slots["everywhere"][slots] = rule.always or not table.layout.is_placed
        self.slots["hidden"][slots] = rule.hidden
        self.slots["team"][slots] = self.team_number(rule.team)
