"""An entity's state as it passes from one authority to the next."""

from collections.abc import Callable, Iterator
from typing import Any

from replication.authority.roles import ROLE_FIELDS
from replication.netobjects.entity import Entity
from replication.synctree.containers import Container
from replication.synctree.fields import DeclarationError, Ref
from replication.synctree.layout import Lane, TypeLayout
from replication.synctree.nodes import Audience
from replication.synctree.quantising import value_of_steps
from replication.synctree.table import Table

MAX_LENT_CONTAINER_BYTES = 32_768  # so that all of an entity's edits fit in one upload
_HANDED_OVER = (Audience.EVERYONE, Audience.NEXT_AUTHORITY)


def handed_lanes(layout: TypeLayout) -> Iterator[Lane]:
    return (lane for lane in layout.game_lanes if layout.nodes[lane.node].audience in _HANDED_OVER)


def writable_lanes(layout: TypeLayout) -> Iterator[Lane]:
    """Those that a client may write while it is the authority."""
    return (lane for lane in handed_lanes(layout) if layout.nodes[lane.node].is_portable)


def check_lendable(layout: TypeLayout) -> None:
    handed = {lane.path: lane.field for lane in handed_lanes(layout)}
    sizes = {path: f.most_bytes for path, f in handed.items() if isinstance(f, Container)}
    if sum(sizes.values()) > MAX_LENT_CONTAINER_BYTES:
        raise DeclarationError(
            f"{layout.name} can be lent to a client, and its containers ({', '.join(sizes)}) could "
            f"reach {sum(sizes.values())} bytes. The limit is {MAX_LENT_CONTAINER_BYTES}; lower "
            "max_items, or keep them in a node that is not handed over."
        )


def state_of(entity: Entity, may_know: Callable[[int], bool]) -> list[Any]:
    """The exact value of each handed lane. A Ref is empty unless `may_know` its id."""
    table, row = entity._table, entity._find_row()
    state = []
    for lane in handed_lanes(table.layout):
        if lane.field.is_container:
            contents = table.objects[lane.index][row]
            unknown = frozenset(i for i in contents.ids if not may_know(i))
            state.append(lane.field.to_plain(contents.without(unknown)))
        elif lane.field.is_variable:
            state.append(table.objects[lane.index][row])
        else:
            cell = table.columns[lane.index].item(row)
            state.append(0 if isinstance(lane.field, Ref) and not may_know(cell) else cell)
    return state


def load_state(entity: Entity, state: list[Any]) -> None:
    table, row = entity._table, entity._find_row()
    for lane, value in zip(handed_lanes(table.layout), state, strict=True):
        if lane.field.is_variable:
            table.set_object(lane, row, lane.field.from_plain(value, lane.label))
        else:
            table.columns[lane.index][row] = value


def uploaded_lines(table: Table) -> slice:
    """The lines in which a mirror keeps what it last sent up, for the lanes after the roles."""
    width = len(table.layout.lanes)
    return slice(2 * width + len(ROLE_FIELDS), 3 * width)


def fall_back(entity: Entity, objects: dict[int, Any]) -> None:
    """Put a mirror's row back to what its snapshots say. `objects` has its packed values."""
    table, row = entity._table, entity._find_row()
    width = len(table.layout.lanes)
    for lane in table.layout.game_lanes:
        field, value = lane.field, table.cells.item(width + lane.index, row)
        if field.is_variable:
            table.set_object(lane, row, objects[lane.index])
        else:
            table.columns[lane.index][row] = value_of_steps(field, value)
