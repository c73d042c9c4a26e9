"""A plan while it is being made."""

from dataclasses import dataclass, field

from overworld.baking.features import (
    Box,
    Fault,
    Hollow,
    Patch,
    Position,
    Structure,
    Thing,
    Zone,
)
from overworld.baking.planning.fields import Fields
from overworld.baking.source import Paving, Source
from replication.jit import Array


@dataclass
class Way:
    """A road's centre line, as rows of (x, y, z). Its heights are set last."""

    points: Array
    paving: Paving
    name: str | None = None
    is_street: bool = False  # of a town


@dataclass
class Draft:
    """The structures and things here are generated, and give way to what the source lists."""

    source: Source
    fields: Fields
    districts: list[str]
    ways: list[Way] = field(default_factory=list)
    blocks: list[Box] = field(default_factory=list)
    junctions: list[Position] = field(default_factory=list)  # of streets
    zones: list[Zone] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    structures: list[Structure] = field(default_factory=list)
    things: list[Thing] = field(default_factory=list)
    hollows: list[Hollow] = field(default_factory=list)
    places: dict[str, Position] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)

    def prop(self, kind: str, at: Position, heading: float = 0) -> None:
        self.things.append(Thing("props", kind, *at, heading))

    def point(self, kind: str, at: Position, heading: float, cluster: str | None = None) -> None:
        self.things.append(Thing("points", kind, *at, heading, cluster))

    def patch(self, box: Box, surface: str) -> None:
        self.patches.append(Patch(box, surface))

    def fault(self, kind: str, at: Position, message: str) -> None:
        self.faults.append(Fault(kind, float(at[0]), float(at[1]), message))
