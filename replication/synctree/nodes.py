"""Nodes: groups of fields, each with its own dirty state, audience and rate."""

import enum
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from replication.naming import unknown
from replication.synctree.declaring import (
    assign,
    collect,
    refuse_bare_annotations,
    refuse_options_in_body,
)
from replication.synctree.fields import Angle, DeclarationError, Field, Float

_RESERVED = frozenset({"audience", "portable", "rate_hz"})
_TAKEN = _RESERVED | {"hide_from", "show_to", "shown_to"}
MAX_HEIGHT_M = 20_000


class Audience(enum.Enum):
    """Who is sent a node, from the widest to the narrowest."""

    EVERYONE = "everyone"
    CONTROLLER = "controller"
    SHOWN = "shown"
    NEXT_AUTHORITY = "next_authority"
    SERVER = "server"


def _sending(
    audience: object, rate_hz: object, portable: bool | None, owner: str
) -> dict[str, object]:
    if audience is not None and not isinstance(audience, Audience):
        raise DeclarationError(f"{owner}: audience takes an ow.Audience, not {audience!r}")
    if rate_hz is not None and not (isinstance(rate_hz, int | float) and 0 < rate_hz < math.inf):
        raise DeclarationError(f"{owner}: rate_hz must be a number above 0, not {rate_hz!r}")
    given = {"_audience": audience, "_rate_hz": rate_hz, "_is_portable": portable}
    return {name: value for name, value in given.items() if value is not None}


class Node:
    """A group of fields and other nodes. Subclass it, and put an instance in an entity type.

    `audience` and `rate_hz` are set on the class or on one use of it; a nested node takes its
    parent's unless it has its own. With `portable=False`, a client that holds the entity may not
    write it. Other keywords change fields' defaults for that use.
    """

    _fields: ClassVar[dict[str, Field[Any]]] = {}
    _children: ClassVar[dict[str, "Node"]] = {}
    _audience: Audience | None = None
    _rate_hz: float | None = None
    _is_portable = True
    _is_watched = True  # False if only the engine writes it and no snapshot carries it
    _name = ""
    _traits: Mapping[str, Any] = {}  # what a client needs to rebuild a node with behaviour
    _defaults: dict[str, object]

    # Reading a node from an entity gives an instance with these two set.
    _entity: Any
    _layout: Any

    def __init_subclass__(
        cls,
        *,
        audience: Audience | None = None,
        rate_hz: float | None = None,
        portable: bool | None = None,
    ) -> None:
        for name, value in _sending(audience, rate_hz, portable, cls.__name__).items():
            setattr(cls, name, value)
        cls._fields = collect(cls, Field, "field", _TAKEN)
        cls._children = collect(cls, Node, "node", _TAKEN)
        refuse_options_in_body(cls, *sorted(_RESERVED))
        refuse_bare_annotations(cls)

    def __init__(
        self,
        *,
        audience: Audience | None = None,
        rate_hz: float | None = None,
        portable: bool | None = None,
        **defaults: object,
    ) -> None:
        owner = type(self).__name__
        for name in defaults.keys() - self._fields.keys():
            raise DeclarationError(unknown(owner, "field", name, [*self._fields, *_RESERVED]))
        vars(self).update(_sending(audience, rate_hz, portable, owner), _defaults=defaults)

    def __get__(self, holder: Any, owner: type) -> Self:
        if holder is None:
            return self
        node: Self = holder._node(self._name)
        return node

    def __set__(self, holder: Any, value: object) -> None:
        raise AttributeError(
            f"{self._name} is a node and cannot be replaced; assign to its fields: "
            + ", ".join([*self._fields, *self._children])
        )

    def show_to(self, session: Any) -> None:
        """Send this entity's node, with those nested in it, to a session too. Server only.

        The node's audience is SHOWN or CONTROLLER. It lasts until `hide_from`, or until the session
        or the entity goes, and does not bring the entity into the session's scope.
        """
        self._entity._store.show([self._entity._slot], self._layout, session, is_shown=True)

    def hide_from(self, session: Any) -> None:
        """Undo `show_to`, which clears the node on that client. A controller keeps its own."""
        self._entity._store.show([self._entity._slot], self._layout, session, is_shown=False)

    @property
    def shown_to(self) -> list[Any]:
        """The sessions that `show_to` has named, in the order that they joined. Server only."""
        sessions: list[Any] = self._entity._store.keeper.shown_to(self._entity._slot, self._layout)
        return sessions

    def _fields_in(self, size_m: tuple[float, float]) -> dict[str, Field[Any]]:
        """This node's fields in a world of the given size."""
        return self._fields

    def _node(self, name: str) -> Any:
        return self._entity._view(self._layout.children[name])

    def _read(self, name: str) -> Any:
        entity, lane = self._entity, self._layout.lanes[name]
        table = entity._table
        if lane.field.is_plain and entity._version == table.version:
            return table.columns[lane.index].item(entity._row)
        return entity._read_lane(lane)

    def _write(self, name: str, value: object) -> None:
        self._entity._write_lane(self._layout.lanes[name], value)

    def __repr__(self) -> str:
        if "_entity" not in vars(self):
            return f"{type(self).__name__}()"
        shown = (f"{name}={getattr(self, name)!r}" for name in (*self._fields, *self._children))
        return f"{type(self).__name__}({', '.join(shown)})"

    if not TYPE_CHECKING:  # hidden, so that a type checker still reports a misspelt field

        def __setattr__(self, name, value):
            layout = self._layout
            if name in self._fields:
                self._entity._write_lane(layout.lanes[name], value)
            else:
                assign(self, name, value, layout.label, "field", [*self._fields, *self._children])

        def __getattr__(self, name):
            if name.startswith("_") or hasattr(type(self), name):
                return object.__getattribute__(self, name)  # raises the error as it really is
            label = self._layout.label if "_layout" in vars(self) else type(self).__name__
            raise AttributeError(unknown(label, "field", name, [*self._fields, *self._children]))


def _check_speed(speed: object, name: str) -> None:
    if not (isinstance(speed, int | float) and 0 < speed < math.inf):
        raise DeclarationError(f"{name} must be a number above 0, not {speed!r}")


class Transform(Node):
    """Where an entity is, in metres, and which way it faces. Name it `transform`.

    x and y run from 0 to the game's `size_m`, and are clamped there. Clones get them to `step_m`.
    A client that holds the entity may move it no faster than `max_speed_m_s`. A move faster than
    `teleport_m_s` is drawn as a jump.
    """

    x = Float(0, 1, clamp=True)
    y = Float(0, 1, clamp=True)
    z = Float(-MAX_HEIGHT_M, MAX_HEIGHT_M, clamp=True)
    heading = Angle()
    _step_m: float
    _max_speed_m_s: float | None
    _teleport_m_s: float

    def __init__(
        self,
        *,
        step_m: float = 0.02,
        max_speed_m_s: float | None = None,
        teleport_m_s: float = 100.0,
        portable: bool | None = None,
        audience: Audience | None = None,
        rate_hz: float | None = None,
        **defaults: object,
    ) -> None:
        super().__init__(audience=audience, rate_hz=rate_hz, portable=portable, **defaults)
        if max_speed_m_s is not None:
            _check_speed(max_speed_m_s, "max_speed_m_s")
        _check_speed(teleport_m_s, "teleport_m_s")
        vars(self).update(_step_m=step_m, _max_speed_m_s=max_speed_m_s, _teleport_m_s=teleport_m_s)

    def _fields_in(self, size_m: tuple[float, float]) -> dict[str, Field[Any]]:
        ranges = {"x": (0, size_m[0]), "y": (0, size_m[1]), "z": (-MAX_HEIGHT_M, MAX_HEIGHT_M)}
        return self._fields | {
            name: Float(low, high, step=self._step_m, clamp=True)
            for name, (low, high) in ranges.items()
        }
