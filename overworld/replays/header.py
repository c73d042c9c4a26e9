"""What a recording says of its game: enough to read it with none of the game's code."""

import copy
from collections import Counter
from collections.abc import Mapping
from typing import Any

from client_sdk.mirror import Mirror
from client_sdk.welcome import schema_from
from gameplay.engine.game import Game
from gameplay.engine.guard import Guard
from gameplay.engine.tasks.lanes import CHILD_NODES, KIND
from gameplay.engine.tasks.runner import TaskRunner
from netcore.messages import pack, unpack
from replication.netobjects.look import Look
from replication.netobjects.store import Store
from replication.synctree.layout import NodeLayout, TypeLayout
from replication.synctree.nodes import Audience
from replication.synctree.records import Input

MAX_HEADER_BYTES = 2 << 20


class Header:
    """In its schema, a node that was recorded is for everyone, and any other for the server."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        try:
            self._read(unpack(packed, "the header"))
        except Exception as error:  # classes are made from it, which can fail in many ways
            raise ValueError(f"the header is malformed: {error!r:.200}") from None

    def _read(self, header: Mapping[str, Any]) -> None:
        self.game: str = header["game"]
        self.world: str = header["world"]
        self.is_private = bool(header["private"])
        self.view_m = float(header["view_m"])
        if not (self.game and isinstance(self.game, str) and isinstance(self.world, str)):
            raise TypeError("a name is not text")
        if not self.view_m > 0:
            raise ValueError("its view is out of range")
        self.schema = schema = schema_from(header["schema"])
        for cls, layout in zip(schema.classes, schema.layouts, strict=True):
            if hints := header["looks"].get(layout.name):
                colors = {"colors": dict(hints["colors"])} if "colors" in hints else {}
                cls._look = Look(**hints | colors)
        _ = schema.looks

    def for_world(self, name: str) -> "Header":
        other = copy.copy(self)
        other.world, other.packed = name, pack(unpack(self.packed, "the header") | {"world": name})
        return other

    def new_mirror(self) -> Mirror:
        mirror = Mirror(Store(self.schema, is_mirror=True), self.world)
        guard = Guard(f"in a replay of {self.world!r}", lambda: 0.0, Counter(), raises=False)
        TaskRunner(mirror._store, mirror, guard)
        return mirror

    @classmethod
    def of(cls, game: Game, world: str, *, is_private: bool) -> "Header":
        schema = game._blueprint().schema
        types = [
            layout.describe() | {"nodes": [_described(layout, n, is_private) for n in layout.nodes]}
            for layout in schema.layouts
        ]
        looks = {
            layout.name: _hints_left(schema.looks[layout.name], layout, is_private)
            for layout in schema.layouts
            if layout.name in schema.looks
        }
        only_state = {"types": types, "commands": [], "input": Input._describe()}
        header = {
            "game": game.name,
            "world": world,
            "private": is_private,
            "view_m": game.view_m,
            "looks": looks,
            "schema": schema.description | only_state,
        }
        if len(packed := pack(header)) > MAX_HEADER_BYTES:
            raise ValueError(f"the game's schema is over {MAX_HEADER_BYTES} bytes")
        return cls(packed)


def is_recorded(node: NodeLayout, is_private: bool) -> bool:
    return is_private or node.audience is Audience.EVERYONE


def _described(layout: TypeLayout, node: NodeLayout, is_private: bool) -> dict[str, Any]:
    parent_path, _, name = node.path.rpartition(".")
    parent = next((each for each in layout.nodes if each.path == parent_path), None)
    audience = Audience.EVERYONE
    is_of_tasks = parent is not None and parent.traits.get("kind") == KIND and name in CHILD_NODES
    if parent is not None and is_of_tasks and is_recorded(parent, is_private):
        audience = Audience.NEXT_AUTHORITY  # a Tasks node always comes with these, as they are
    elif not is_recorded(node, is_private):
        return {"path": node.path, "audience": Audience.SERVER.value, "rate_hz": None, "fields": []}
    fields = [{"name": name, **lane.field.describe()} for name, lane in node.lanes.items()]
    return node.describe() | {"audience": audience.value, "rate_hz": None, "fields": fields}


def _hints_left(hints: dict[str, Any], layout: TypeLayout, is_private: bool) -> dict[str, Any]:
    """Without those that name a field which is not recorded."""
    nodes = layout.nodes
    lost = [lane.path for lane in layout.lanes if not is_recorded(nodes[lane.node], is_private)]
    left = {
        name: hint
        for name, hint in hints.items()
        if not any(part in lost for part in (hint if isinstance(hint, list) else [hint]))
    }
    return {name: hint for name, hint in left.items() if name != "colors" or "color_by" in left}
