"""An entity type's tree of nodes, flattened: each node has a bit, and each field a lane."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from replication.authority.roles import ROLE_FIELDS, ROLES_NODE
from replication.synctree.fields import MAX_STEPS, DeclarationError, Field, Int, Ref
from replication.synctree.nodes import Audience, Node, Transform

# Masks of nodes and of fields must be safe integers in JavaScript.
MAX_NODES = 48
MAX_FIELDS = 48
POSE = ("x", "y", "z", "heading")

GRANTABLE = (Audience.CONTROLLER, Audience.SHOWN)  # the audiences of `$roles.granted`

_NARROWNESS = list(Audience).index
_Roles = type("Roles", (Node,), {name: Int(0, MAX_STEPS) for name in ROLE_FIELDS})


@dataclass(frozen=True, eq=False)
class Lane:
    """One field of one type: a column in its table."""

    index: int
    node: int
    field: Field[Any]
    path: str  # as in wallet.coins
    label: str  # as in Player.wallet.coins


@dataclass(frozen=True, eq=False)
class NodeLayout:
    index: int
    path: str
    label: str
    node_class: type[Node]
    audience: Audience
    rate_hz: float | None
    is_portable: bool
    follows: str | None  # the label of the private node that it is nested in, if any
    lanes: dict[str, Lane] = field(default_factory=dict)
    children: dict[str, "NodeLayout"] = field(default_factory=dict)
    traits: dict[str, Any] = field(default_factory=dict)
    made: dict[type, type] = field(default_factory=dict)  # by base, a subclass with its members

    def mask_to_show(self) -> int:
        """The nodes that `show_to` on this one grants."""
        if self.audience not in GRANTABLE:
            raise TypeError(
                f"{self.label} is for {self.audience.value}, so it cannot be shown or hidden. "
                "Declare it with audience=ow.Audience.SHOWN or ow.Audience.CONTROLLER."
            )
        if self.follows is not None:
            raise TypeError(f"{self.label} follows {self.follows}; show or hide that node")
        return self._with_followers()

    def _with_followers(self) -> int:
        nested = (child for child in self.children.values() if child.audience is self.audience)
        return 1 << self.index | sum(child._with_followers() for child in nested)

    def describe(self) -> dict[str, Any]:
        # A client is told that a server-only node exists, so that it reads as None, and no more.
        lanes = {} if self.audience is Audience.SERVER else self.lanes
        return {
            "path": self.path,
            "audience": self.audience.value,
            "rate_hz": self.rate_hz and float(self.rate_hz),
            "fields": [{"name": name, **lane.field.describe()} for name, lane in lanes.items()],
            **({"traits": self.traits} if self.traits else {}),
        }


class TypeLayout:
    """The nodes and lanes of one entity type, in the order that the wire uses."""

    def __init__(
        self, index: int, name: str, roots: dict[str, Node], size_m: tuple[float, float]
    ) -> None:
        self.index = index
        self.name = name
        self.nodes: list[NodeLayout] = []
        self.lanes: list[Lane] = []
        self.made: dict[type, type] = {}  # as for a node
        self.new_rows: dict[bool, Any] = {}  # its tables' defaults, by whether they are a mirror's
        self._size_m = size_m
        self._add(_Roles(), ROLES_NODE, None)
        self.roots = {path: self._add(node, path, None) for path, node in roots.items()}
        if len(self.nodes) > MAX_NODES + 1:
            raise DeclarationError(f"{name} has more than {MAX_NODES} nodes")

        transform = self.roots.get("transform")
        self.is_placed = transform is not None and issubclass(transform.node_class, Transform)
        self.x_lane, self.y_lane = (
            transform.lanes[axis].index if transform and self.is_placed else -1 for axis in "xy"
        )
        self.max_speed_m_s: float | None = getattr(roots.get("transform"), "_max_speed_m_s", None)
        self.teleport_m_s = float(getattr(roots.get("transform"), "_teleport_m_s", 0))
        pose = [transform.lanes[name] for name in POSE] if transform and self.is_placed else []
        self.pose_lanes = np.array([lane.index for lane in pose], np.int64)
        self.public_mask = self.mask_of(Audience.EVERYONE)
        self.grantable_mask = sum(map(self.mask_of, GRANTABLE))
        self.game_lanes = self.lanes[len(ROLE_FIELDS) :]
        self._by_class: dict[type[Node], list[NodeLayout]] = {}
        self.container_lanes = [lane for lane in self.lanes if lane.field.is_container]
        self.ref_lanes = np.array(
            [lane.index for lane in self.lanes if isinstance(lane.field, Ref)], np.int64
        )

    def mask_of(self, audience: Audience) -> int:
        return sum(1 << node.index for node in self.nodes if node.audience is audience)

    def _nodes_of(self, node_class: type[Node]) -> list[NodeLayout]:
        if (found := self._by_class.get(node_class)) is None:
            found = [node for node in self.nodes[1:] if issubclass(node.node_class, node_class)]
            self._by_class[node_class] = found
        return found

    def has_node(self, node_class: type[Node]) -> bool:
        found = self._by_class.get(node_class)
        return bool(self._nodes_of(node_class) if found is None else found)

    def node_of(self, node_class: type[Node]) -> NodeLayout:
        found = self._by_class.get(node_class) or self._nodes_of(node_class)
        if len(found) != 1:
            raise TypeError(f"{self.name} has {len(found)} {node_class.__name__} nodes, not one")
        return found[0]

    def require_placed(self) -> None:
        if not self.is_placed:
            raise TypeError(f"{self.name} has no position; give it `transform = ow.Transform()`")

    def _add(self, node: Node, path: str, parent: NodeLayout | None) -> NodeLayout:
        label = f"{'world' if self.name.startswith('$') else self.name}.{path}"
        inherited = parent.audience if parent else Audience.EVERYONE
        audience = node._audience or inherited
        if _NARROWNESS(audience) < _NARROWNESS(inherited):
            raise DeclarationError(
                f"{label} is for {audience.value}, which is wider than its parent's audience"
            )
        if (inherited, audience) == GRANTABLE:
            raise DeclarationError(
                f"{label} is nested in a node for the controller, and is shown with that. "
                "To show it by itself, put it beside that node."
            )
        if isinstance(node, Transform) and (path != "transform" or audience != Audience.EVERYONE):
            raise DeclarationError(
                f"{label}: a Transform is declared as `transform`, directly on the entity type, "
                "and is for everyone in scope"
            )
        rate_hz = node._rate_hz or (parent.rate_hz if parent else None)
        is_portable = node._is_portable and (parent is None or parent.is_portable)
        follows = (parent.follows or parent.label) if parent and inherited in GRANTABLE else None
        layout = NodeLayout(
            len(self.nodes), path, label, type(node), audience, rate_hz, is_portable, follows
        )
        layout.traits.update(node._traits)
        self.nodes.append(layout)

        fields = node._fields_in(self._size_m)
        if len(fields) > MAX_FIELDS:
            raise DeclarationError(f"{label} has more than {MAX_FIELDS} fields; nest some")
        for name, declared in fields.items():
            own = copy.copy(declared)
            if name in node._defaults:
                own._set_default(node._defaults[name], f"{label}.{name}")
            lane = Lane(len(self.lanes), layout.index, own, f"{path}.{name}", f"{label}.{name}")
            layout.lanes[name] = lane
            self.lanes.append(lane)
        for name, child in node._children.items():
            layout.children[name] = self._add(child, f"{path}.{name}", layout)
        return layout

    def describe(self) -> dict[str, Any]:
        nodes = [node.describe() for node in self.nodes]
        moves = {"teleport_m_s": self.teleport_m_s} if self.is_placed else {}
        return {"name": self.name, "placed": self.is_placed, **moves, "nodes": nodes}
