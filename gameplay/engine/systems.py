"""Systems, and the order that they run in."""

import functools
import graphlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gameplay.engine.stages import Phase, Stage
from replication.naming import unknown
from replication.synctree.fields import DeclarationError

SystemName = Callable[..., Any] | str


def name_of(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


@dataclass(frozen=True, eq=False)
class System:
    function: Callable[[Any, float], None]
    name: str
    phase: Phase
    period: int  # in ticks
    stages: frozenset[Stage]
    predicted: bool
    portable: bool
    before: tuple[SystemName, ...]
    after: tuple[SystemName, ...]

    @functools.cached_property
    def label(self) -> str:
        return f"{self.phase.name}: {self.name}"


def in_order(systems: Sequence[System]) -> list[System]:
    """By phase, then as `before` and `after` demand, and otherwise as declared.

    The system that makes a demand is the one that moves, so that placing one among a kit's systems
    does not reorder those.
    """
    later = [0] * len(systems)  # for each, a mask of all that run after it

    def put(first: int, second: int) -> None:
        if not (later[first] >> second & 1 or later[second] >> first & 1):
            for index, mask in enumerate(later):
                if index == first or mask >> first & 1:
                    later[index] |= 1 << second | later[second]

    for first, second in _demands(systems):
        put(first, second)
    may_move = [bool(system.before or system.after) for system in systems]
    declared = [(a, b) for b in range(len(systems)) for a in range(b)]
    for first, second in sorted(declared, key=lambda pair: may_move[pair[0]] + may_move[pair[1]]):
        if systems[first].phase == systems[second].phase:
            put(first, second)
    order = sorted(range(len(systems)), key=lambda n: (systems[n].phase, -later[n].bit_count()))
    return [systems[index] for index in order]


def _demands(systems: Sequence[System]) -> list[tuple[int, int]]:
    """The (first, second) pairs that `before` and `after` name, if all can be met."""
    demands = []
    for index, system in enumerate(systems):
        demands += [(other, index) for other in _find(systems, system, system.after)]
        demands += [(index, other) for other in _find(systems, system, system.before)]
    graph: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for first, second in demands:
        if systems[first].phase > systems[second].phase:
            raise DeclarationError(
                f"the system {systems[first].name} cannot run before {systems[second].name}: "
                f"{systems[first].phase.name} comes after {systems[second].phase.name}"
            )
        graph.add(second, first)
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        circle = " before ".join(systems[index].name for index in error.args[1])
        raise DeclarationError(f"these systems are ordered in a circle: {circle}") from None
    return demands


def _find(systems: Sequence[System], asker: System, names: tuple[SystemName, ...]) -> list[int]:
    found = []
    for name in names:
        matches = [n for n, other in enumerate(systems) if name in (other.function, other.name)]
        if not matches:
            text = name if isinstance(name, str) else name_of(name)
            problem = unknown("this game", "system", text, (other.name for other in systems))
            raise DeclarationError(f"The system {asker.name} cannot be ordered: {problem}")
        found += matches
    return found
