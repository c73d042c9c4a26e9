"""Systems, and the order that they run in."""

import functools
import graphlib
import heapq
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
    before: tuple[SystemName, ...]
    after: tuple[SystemName, ...]

    @functools.cached_property
    def label(self) -> str:
        return f"{self.phase.name}: {self.name}"


def in_order(systems: Sequence[System]) -> list[System]:
    """By phase, then as `before` and `after` demand, and otherwise as declared."""
    graph: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for index, system in enumerate(systems):
        graph.add(index)
        edges = [(other, index) for other in _find(systems, system, system.after)]
        edges += [(index, other) for other in _find(systems, system, system.before)]
        for first, second in edges:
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
    ready: list[tuple[Phase, int]] = []
    ordered = []
    while graph.is_active():
        for index in graph.get_ready():
            heapq.heappush(ready, (systems[index].phase, index))
        _, index = heapq.heappop(ready)
        ordered.append(systems[index])
        graph.done(index)
    return ordered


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
