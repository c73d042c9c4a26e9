"""Entity types, and their instances: handles to one row."""

import math
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from replication.authority.migration import Migration
from replication.authority.roles import (
    AUTHORITY_LANE,
    CONTROLLER_LANE,
    EPOCH_LANE,
    GRANTED_LANE,
    Roles,
    refuse_clone_task,
    refuse_write,
)
from replication.naming import unknown
from replication.netobjects.look import Look
from replication.netobjects.structs import ALIVE
from replication.netobjects.visibility import Visibility
from replication.synctree.declaring import (
    assign,
    collect,
    refuse_bare_annotations,
    refuse_options_in_body,
)
from replication.synctree.fields import DeclarationError, Enum, Field, Ref, Referent
from replication.synctree.layout import Lane, NodeLayout
from replication.synctree.nodes import Audience, Node
from replication.synctree.quantising import to_cell
from replication.synctree.table import Table

if TYPE_CHECKING:
    from replication.netobjects.store import Store

N = TypeVar("N", bound=Node)

RESERVED = frozenset(
    {
        *("alive", "at", "authority", "authority_id", "controller", "controller_id", "count"),
        *("epoch", "id", "ids", "input", "is_authority", "node", "origin", "type_name"),
        *("has_node", "visibility"),
    }
)


class EntityGone(LookupError):
    """A handle was used after its entity was despawned or left scope."""


class Entity(Referent):
    """Subclass this to declare a type of entity, with nodes as its members.

    An instance is a handle to one entity: it holds no state, and stays valid as rows move.
    `priority` weighs the type's updates against others' when a session's budget is short,
    `migration` says which clients may become an entity's authority, and `look` how to draw it.
    With `saved=False`, a save leaves its entities out.
    """

    _roots: ClassVar[dict[str, Node]] = {}
    _priority: ClassVar[float] = 1.0
    _visibility: ClassVar[Visibility] = Visibility()
    _migration: ClassVar[Migration] = Migration.SERVER
    _look: ClassVar[Look | None] = None
    _is_saved: ClassVar[bool] = True

    _store: "Store"
    _table: Table
    _row: int
    _version: int

    def __init_subclass__(
        cls,
        *,
        priority: float | None = None,
        visibility: Visibility | None = None,
        migration: Migration | None = None,
        look: Look | None = None,
        saved: bool | None = None,
    ) -> None:
        if saved is not None:
            cls._is_saved = bool(saved)
        if look is not None:
            if not isinstance(look, Look):
                raise DeclarationError(f"{cls.__name__}: look takes an ow.Look")
            cls._look = look
        if migration is not None:
            if not isinstance(migration, Migration):
                raise DeclarationError(f"{cls.__name__}: migration takes an ow.Migration")
            cls._migration = migration
        for name in collect(cls, Field, "field", frozenset()):
            raise DeclarationError(
                f"{cls.__name__}.{name} is a field, and an entity type holds nodes. "
                "Put the field in an ow.Node, and that node here."
            )
        cls._roots = collect(cls, Node, "node", RESERVED)
        options = ("look", "migration", "priority", "saved", "visibility")
        refuse_options_in_body(cls, *(name for name in options if name not in cls._roots))
        refuse_bare_annotations(cls)
        if priority is not None:
            if not isinstance(priority, int | float) or not 0.01 <= priority <= 100:
                raise DeclarationError(f"{cls.__name__}: priority is from 0.01 to 100")
            cls._priority = priority
        if visibility is not None:
            if not isinstance(visibility, Visibility):
                raise DeclarationError(f"{cls.__name__}: visibility takes an ow.Visibility")
            cls._visibility = visibility

    def __init__(self) -> None:
        name = type(self).__name__
        raise TypeError(f"an entity belongs to a world; make one with world.spawn({name})")

    @classmethod
    def _at(cls, store: "Store", table: Table, row: int) -> Self:
        entity = object.__new__(cls)
        own = entity.__dict__
        own["id"], own["_store"], own["_table"] = table.ids.item(row), store, table
        own["_row"], own["_version"] = row, table.version
        return entity

    @property
    def type_name(self) -> str:
        """The name of this entity's type."""
        return self._table.layout.name

    @property
    def alive(self) -> bool:
        """False from the moment it is despawned or, on a client, leaves scope."""
        store = self._store
        slot = store.slot_by_id.get(self.id)
        return slot is not None and store.state_of.item(slot) == ALIVE

    @property
    def is_authority(self) -> bool:
        """Whether this instance may write it."""
        return self._find_row() < self._table.owned

    @property
    def authority_id(self) -> int | None:
        """The id of the session that is its authority, or None when the server is."""
        return self._role(AUTHORITY_LANE) or None

    @property
    def epoch(self) -> int:
        """A counter that rises with each change of authority."""
        return self._role(EPOCH_LANE)

    @property
    def controller_id(self) -> int | None:
        """The id of the session whose input drives it, if any."""
        return self._role(CONTROLLER_LANE) or None

    @property
    def controller(self) -> Any:
        """The Session whose input drives it, or None. Server only; it can be assigned."""
        return self._store.keeper.session(self._role(CONTROLLER_LANE))

    @controller.setter
    def controller(self, session: Any) -> None:
        self._writable_row()
        self._store.keeper.set_controller(self, session)

    @property
    def input(self) -> Any:
        """Its controller's input in this tick, or the defaults if it has none. Server only."""
        return self._store.keeper.input_of(self._store.slots["seat"].item(self._slot))

    @property
    def visibility(self) -> Visibility:
        """Who may see it. Server only; it can be assigned."""
        return self._store.visibility_of(self._slot)

    @visibility.setter
    def visibility(self, rule: Visibility) -> None:
        self._store.refuse_if_foreign(self)
        if self._store.is_mirror or self._store.is_sealed:  # it is the server's, lent or not
            self._writable_row()
        self._store.set_visibility(self._table, self._slot, rule)

    def node(self, node_class: type[N]) -> N:
        """Its node of the given class, whatever name the type gave it."""
        found: N = self._view(self._table.layout.node_of(node_class))
        return found

    def has_node(self, node_class: type[Node]) -> bool:
        """Whether its type has a node of the given class."""
        return self._table.layout.has_node(node_class)

    @property
    def _slot(self) -> int:
        slot: int = self._table.slots.item(self._find_row())
        return slot

    def _is_readable(self) -> bool:
        return self.id in self._store.slot_by_id

    def _find_row(self) -> int:
        if self._version != self._table.version:
            slot = self._store.slot_by_id.get(self.id)
            if slot is None:
                why = "out of scope or despawned" if self._store.is_mirror else "despawned"
                raise EntityGone(f"{self.type_name} {self.id} is {why}. Check .alive first.")
            own = self.__dict__
            own["_row"], own["_version"] = self._store.row_of.item(slot), self._table.version
        return self._row

    def _writable_row(self) -> int:
        if (row := self._find_row()) >= self._table.owned:
            self._store.refuse_if_foreign(self)
            raise refuse_write(f"{self.type_name} {self.id}", self._roles())
        if self._store.is_sealed:
            raise refuse_clone_task(f"{self.type_name} {self.id}")
        return row

    def _role(self, lane: int) -> int:
        cell: int = self._table.cells.item(lane, self._find_row())
        return cell

    def _roles(self) -> Roles:
        return Roles(*map(self._role, (AUTHORITY_LANE, CONTROLLER_LANE, EPOCH_LANE)))

    def _node(self, name: str) -> Any:
        return self._view(self._table.layout.roots[name])

    def _view(self, layout: NodeLayout) -> Any:
        if self._store.is_mirror and not self._table.layout.public_mask >> layout.index & 1:
            granted = self._role(GRANTED_LANE)
            is_handed = layout.audience is Audience.NEXT_AUTHORITY and self.is_authority
            if not (is_handed or granted >> layout.index & 1):
                return None
        node = object.__new__(layout.node_class)
        own = node.__dict__
        own["_entity"], own["_layout"] = self, layout
        return node

    def _read_lane(self, lane: Lane) -> Any:
        field, row = lane.field, self._find_row()
        if field.is_container:
            return self._container(lane)
        if field.is_variable:
            return self._table.objects[lane.index][row]
        cell = self._table.columns[lane.index].item(row)
        if isinstance(field, Ref):
            return self._store.get(cell)
        if isinstance(field, Enum):
            return field.choices[min(max(cell, 0), len(field.choices) - 1)]
        return cell

    def _write_lane(self, lane: Lane, value: object) -> None:
        field, row, table = lane.field, self._writable_row(), self._table
        if field.is_plain:
            table.columns[lane.index][row] = field.check(value, lane.label)
            return
        if field.is_container and value is self._container(lane):
            return  # as at the end of `cards += more`
        checked = self._store.checked(lane, value)
        if field.is_variable:
            table.assign_object(lane, row, checked)
        else:
            table.columns[lane.index][row] = to_cell(field, checked)

    def _container(self, lane: Lane) -> Any:
        field: Any = lane.field
        if (view := self._table.views.get((self.id, lane.index))) is None:
            view = self._table.views[self.id, lane.index] = field.view_class(self, lane)
        return view

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entity):
            return NotImplemented
        return self.id == other.id and self._store is other._store

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        return f"<{self.type_name} {self.id}{'' if self.alive else ', gone'}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name):
            return object.__getattribute__(self, name)  # raises the error as it really is
        raise AttributeError(unknown(type(self).__name__, "node", name, self._roots))

    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            assign(self, name, value, self.type_name, "node", self._roots)


def ground_point(where: Any, what: str) -> tuple[float, float]:
    """The x and y of an entity or of a point."""
    if isinstance(where, Entity):
        table, row = where._table, where._find_row()
        layout = table.layout
        if not layout.is_placed:
            layout.require_placed()
        return table.reals.item(layout.x_lane, row), table.reals.item(layout.y_lane, row)
    try:
        x, y, *_ = map(float, where)
    except (TypeError, ValueError):
        raise TypeError(f"{what} takes an entity or a point (x, y), not {where!r}") from None
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ValueError(f"{what} takes a point of finite numbers, not {where!r}")
    return x, y
