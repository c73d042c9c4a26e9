"""All that a game declares about its data, in the form that a client can be sent."""

import functools
import hashlib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from netcore.messages import pack
from replication.authority.migration import Migration
from replication.naming import unknown
from replication.netobjects.entity import Entity
from replication.netobjects.handover import check_lendable
from replication.synctree.containers import List, Map, container_from
from replication.synctree.fields import DeclarationError, Field, field_from
from replication.synctree.layout import TypeLayout
from replication.synctree.nodes import Audience, Node, Transform
from replication.synctree.plan import make_plan
from replication.synctree.records import Command, Event, Input

C = TypeVar("C", bound=type)

MAX_TYPES = 1024
STATE_TYPE = "$state"  # the type of the one entity that holds `world.state`


def by_name(classes: Iterable[C], noun: str) -> dict[str, C]:
    found: dict[str, C] = {}
    for cls in classes:
        if found.setdefault(cls.__name__, cls) is not cls:
            raise DeclarationError(f"two different {noun}s are named {cls.__name__}")
    return dict(sorted(found.items()))


class Schema:
    """Types, events, commands and the input, each sorted by name."""

    def __init__(
        self,
        *,
        entities: Iterable[type[Entity]],
        events: Iterable[type[Event]],
        commands: Iterable[type[Command]],
        input: type[Input],
        size_m: tuple[float, float],
        tick_hz: float,
        tasks: Iterable[Mapping[str, Any]] = (),
    ) -> None:
        self.tasks = list(tasks)  # descriptions, in the order that numbers them
        self.entities = by_name(entities, "entity type")
        if len(self.entities) > MAX_TYPES:
            raise DeclarationError(f"a game has at most {MAX_TYPES} entity types")
        self.events = by_name(events, "event")
        self.commands = by_name(commands, "command")
        self.input = input
        self.size_m = size_m
        self.tick_hz = tick_hz
        self.classes = list(self.entities.values())
        self.layouts = [
            TypeLayout(index, name, cls._roots, size_m)
            for index, (name, cls) in enumerate(self.entities.items())
        ]
        for cls, layout in zip(self.classes, self.layouts, strict=True):
            if cls._migration is not Migration.SERVER:
                check_lendable(layout)
        self._index = {layout.name: layout.index for layout in self.layouts}
        self.plan = make_plan(self.layouts, [cls._priority for cls in self.classes], tick_hz)

    def index_of(self, entity_type: type[Entity] | str) -> int:
        name = getattr(entity_type, "__name__", entity_type)
        if not isinstance(name, str):
            raise TypeError(f"expected an entity type or its name, not {entity_type!r}")
        if name not in self._index:
            problem = unknown("This game", "entity type", name, self._index.keys() - {STATE_TYPE})
            hint = " A type is declared in Game(entities=[...])."
            raise LookupError(problem + ("" if isinstance(entity_type, str) else hint))
        return self._index[name]

    @functools.cached_property
    def description(self) -> dict[str, Any]:
        return {
            "size_m": [float(side) for side in self.size_m],
            "tick_hz": float(self.tick_hz),
            "types": [layout.describe() for layout in self.layouts],
            "events": [event._describe() for event in self.events.values()],
            "commands": [command._describe() for command in self.commands.values()],
            "input": self.input._describe(),
            **({"tasks": self.tasks} if self.tasks else {}),
        }

    @functools.cached_property
    def looks(self) -> dict[str, Any]:
        """By type's name. They are kept out of the description, so that they change no hash."""
        return {
            layout.name: cls._look._describe(layout)
            for cls, layout in zip(self.classes, self.layouts, strict=True)
            if cls._look is not None
        }

    @functools.cached_property
    def names_with_items(self) -> set[str]:
        """Those of the types that have a container, and of the containers' item classes."""
        names = set()
        for layout in self.layouts:
            for field in (lane.field for lane in layout.container_lanes):
                assert isinstance(field, List | Map)
                names |= {layout.name, field.shape.name or layout.name}
        return names

    @functools.cached_property
    def hash(self) -> str:
        return hashlib.sha256(pack(self.description)).hexdigest()[:16]

    @classmethod
    def from_description(
        cls, description: Mapping[str, Any], kinds: Mapping[str, type[Node]] | None = None
    ) -> "Schema":
        """The schema of a game whose code is not here, with classes made to match.

        `kinds` has the base classes for nodes whose traits name a kind.
        """
        hints = {hint: description["input"].get(hint) for hint in ("movement", "habits")}
        return cls(
            entities=[_entity_class(each, kinds or {}) for each in description["types"]],
            events=map(Event._subclass_from, description["events"]),
            commands=map(Command._subclass_from, description["commands"]),
            input=Input._subclass_from(description["input"], **hints),
            size_m=tuple(description["size_m"]),
            tick_hz=description["tick_hz"],
            tasks=description.get("tasks", ()),
        )


def _field_from(described: Mapping[str, Any]) -> Field[Any]:
    is_container = described["kind"] in (List.kind, Map.kind)
    return container_from(described) if is_container else field_from(described)


def _entity_class(described: Mapping[str, Any], kinds: Mapping[str, type[Node]]) -> type[Entity]:
    members: dict[str, dict[str, Any]] = {"": {}}
    for node in reversed(described["nodes"][1:]):  # children before their parents
        path = node["path"]
        parent, _, name = path.rpartition(".")
        body: dict[str, Any] = {f["name"]: _field_from(f) for f in node["fields"]}
        body |= members.get(path, {})
        if path == "transform" and described["placed"]:
            made = type("Transform", (Transform,), body)(
                step_m=body["x"].step, teleport_m_s=described["teleport_m_s"]
            )
            vars(made)["_defaults"] = {axis: body[axis].default for axis in "xyz"}
        else:
            traits = node.get("traits", {})
            base = kinds.get(traits.get("kind"), Node)
            made = type(name.title(), (base,), body)(audience=Audience(node["audience"]))
            vars(made)["_traits"] = traits
        vars(made)["_rate_hz"] = node["rate_hz"]
        members.setdefault(parent, {})[name] = made
    return type(described["name"], (Entity,), members[""])


def first_difference(ours: Any, theirs: Any, path: str = "") -> str | None:
    """Where a client's description first differs from the server's, in words."""
    if pack(ours) == pack(theirs):  # as bytes, like the hash: to Python, 1 equals 1.0 and True
        return None
    differs = f"{path} is {ours!r} here and {theirs!r} on the server"
    ours, theirs = _keyed(ours), _keyed(theirs)
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return differs
    for key in [*ours, *theirs]:
        is_list = key in ("types", "nodes", "fields", "events", "commands") and isinstance(
            ours.get(key, theirs.get(key)), list
        )
        inner = path if is_list else f"{path}.{key}".lstrip(".")
        if key not in ours or key not in theirs:
            return f"{inner} is declared only {'here' if key in ours else 'on the server'}"
        if found := first_difference(ours[key], theirs[key], inner):
            return found
    return differs


def _keyed(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        keys = [item.get("name", item.get("path")) for item in value]
        if all(isinstance(key, str) for key in keys):
            return dict(zip(keys, value, strict=True))
    return value
