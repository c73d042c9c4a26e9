"""The lanes that hold an entity's tasks."""

import functools
import zlib
from typing import Any

import numpy as np

from gameplay.engine.tasks.goals import BESIDE, COORDINATE, NO_TARGET, RANGE, SPEED
from replication.synctree.fields import MAX_STEPS, Bool, Data, DeclarationError, Field, Int, Ref
from replication.synctree.layout import NodeLayout, TypeLayout
from replication.synctree.nodes import Audience, Node
from replication.synctree.table import Table

KIND = "tasks"
REFS = 6  # Ref lanes for shown tasks; hidden tasks and goals have as many again
MAX_TREE_BYTES = 4096
_EVENT_BITS = 48

TREE_FIELDS: dict[str, Field[Any]] = {f"ref{n}": Ref() for n in range(REFS)} | {
    "tree": Data(MAX_TREE_BYTES + 3)  # with msgpack's header
}


class _Inner(Node):
    _is_watched = False


class Agenda(_Inner):
    """What follows from the trees, so that a tick need not open them."""

    wake_tick = Int(0, MAX_STEPS)
    events = Int(0, (1 << _EVENT_BITS) - 1)
    needs_server = Bool()


class Intent(_Inner):
    """The goal that the entity is moving by."""

    mode = Int(0, BESIDE)
    x = COORDINATE
    y = COORDINATE
    speed_m_s = SPEED
    range_m = RANGE
    target = Int(NO_TARGET, 2 * REFS - 1, default=NO_TARGET)


CHILD_NODES: dict[str, Node] = {
    "agenda": Agenda(audience=Audience.NEXT_AUTHORITY),
    "hidden": type("Hidden", (_Inner,), dict(TREE_FIELDS))(audience=Audience.NEXT_AUTHORITY),
    "intent": Intent(audience=Audience.NEXT_AUTHORITY),
}


@functools.lru_cache(1024)
def event_bit(name: str) -> int:
    """Two names may share a bit, which costs a look at a tree and no more."""
    return 1 << zlib.crc32(name.encode()) % _EVENT_BITS


def tasks_node(layout: TypeLayout) -> NodeLayout | None:
    found = [node for node in layout.nodes if node.traits.get("kind") == KIND]
    if len(found) > 1:
        raise DeclarationError(f"{layout.name} has {len(found)} Tasks nodes; it can have one")
    return found[0] if found else None


class TaskLanes:
    """Where one type's task state is in its table."""

    def __init__(self, table: Table, node: NodeLayout) -> None:
        agenda, hidden, intent = (node.children[name] for name in CHILD_NODES)
        self.table = table
        self.channels: list[str] = list(node.traits["channels"])
        self.mask = 1 << node.index | 1 << hidden.index
        self.shown, self.hidden = node.lanes["tree"], hidden.lanes["tree"]
        self.refs = [part.lanes[f"ref{n}"].index for part in (node, hidden) for n in range(REFS)]
        self.wake_tick = agenda.lanes["wake_tick"].index
        self.events = agenda.lanes["events"].index
        self.needs_server = agenda.lanes["needs_server"].index
        names = ("mode", "x", "y", "speed_m_s", "range_m", "target")
        self.intent = [intent.lanes[name].index for name in names]
        self.intent_lines, self.ref_lines = np.array(self.intent), np.array(self.refs)

    def trees(self, row: int) -> tuple[Any, Any]:
        objects = self.table.objects
        return objects[self.shown.index][row], objects[self.hidden.index][row]
