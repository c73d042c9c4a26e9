"""The table that says, for each kind of vehicle and each intent, what carries it out."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

import numpy as np

from gameplay.engine import api as ow
from gameplay.vehicles.nodes import MAX_NAMES, NAME_CHARS
from gameplay.vehicles.records import CUSTOM, INTENTS, KINDS, STOP
from replication.jit import Array
from replication.naming import unknown

FleetFunction: TypeAlias = Callable[[ow.World, Any, float], None]

_MOVES = ("cruise", "go_to", "chase", "flee", "formation")
STOCK_TABLE = {
    "car": (*_MOVES, "police"),
    "boat": (*_MOVES, "police"),
    "helicopter": (*_MOVES, "police", "land"),
    "plane": (*_MOVES, "land"),
    "submarine": _MOVES,
}


@dataclass(frozen=True)
class VehicleKind:
    """A row of the executor table. It starts as a copy of the stock kind that it is `like`.

    `move(world, vehicles, dt_s)`, if given, turns controls into velocities in that kind's place.
    """

    like: str
    move: FleetFunction | None = None


@dataclass(frozen=True)
class Executor:
    """A cell of the executor table: `run(world, vehicles, dt_s)` gets their columns in each tick.

    It sets their controls. Or it sets their goals, and `then` names the stock intent to get there.
    """

    run: FleetFunction
    _: KW_ONLY
    then: str | None = None


class ExecutorTable:
    def __init__(
        self, kinds: Mapping[str, VehicleKind], executors: Mapping[tuple[str, str], Executor | None]
    ) -> None:
        self.kinds, self.intents = list(KINDS), list(INTENTS)
        self.likes = list(range(len(KINDS)))
        self.moves: dict[int, FleetFunction] = {}
        self.runs: dict[tuple[int, int], FleetFunction] = {}
        self._plans = {
            (kind, intent): INTENTS.index(intent)
            for kind, intents in STOCK_TABLE.items()
            for intent in intents
        }
        for name, kind in kinds.items():
            self._add_row(name, kind)
        for cell, executor in executors.items():
            self._set_cell(cell, executor)
        # The stock intent that the kernel carries out, by any numbers that a field can hold.
        self.plans = np.full((MAX_NAMES + 1, MAX_NAMES + 1), STOP)
        for (row, intent), plan in self._plans.items():
            self.plans[self.kinds.index(row), self.intents.index(intent)] = plan

    def _add_row(self, name: str, kind: VehicleKind) -> None:
        if not isinstance(kind, VehicleKind):
            raise ow.DeclarationError(
                f'kinds takes a VehicleKind by name, as in VehicleKind("boat"), not {kind!r}'
            )
        if kind.like not in KINDS:
            raise ow.DeclarationError(unknown("the stock table", "kind", kind.like, KINDS))
        if name in self.kinds:
            raise ow.DeclarationError(f"the executor table has a kind {name!r} already")
        _append(self.kinds, name)
        self.likes.append(KINDS.index(kind.like))
        self._plans |= {(name, intent): INTENTS.index(intent) for intent in STOCK_TABLE[kind.like]}
        if kind.move is not None:
            self.moves[len(self.kinds) - 1] = kind.move

    def _set_cell(self, cell: tuple[str, str], executor: Executor | None) -> None:
        if not (
            isinstance(cell, tuple) and len(cell) == 2 and isinstance(executor, Executor | None)
        ):
            raise ow.DeclarationError("executors takes an Executor, or None, by (kind, intent)")
        kind, intent = cell
        if kind not in self.kinds:
            raise ow.DeclarationError(unknown("the executor table", "kind", kind, self.kinds))
        if intent == INTENTS[STOP]:
            raise ow.DeclarationError('every vehicle can "stop"; that intent has no executor')
        if executor is None:
            self._plans.pop(cell, None)
            return
        stock = STOCK_TABLE[KINDS[self.likes[self.kinds.index(kind)]]]
        if executor.then not in (None, *stock):
            raise ow.DeclarationError(unknown(f"a {kind}", "stock intent", executor.then, stock))
        if intent not in self.intents:
            _append(self.intents, intent)
        self._plans[cell] = CUSTOM if executor.then is None else INTENTS.index(executor.then)
        self.runs[self.kinds.index(kind), self.intents.index(intent)] = executor.run

    def refusal(self, row: int, intent: str) -> str | None:
        """Why this kind cannot carry out this intent, if it cannot."""
        kind = self.kinds[row]
        if intent not in self.intents:
            return unknown("the executor table", "intent", intent, self.intents)
        if intent == INTENTS[STOP] or (kind, intent) in self._plans:
            return None
        able = ", ".join(each for each in self.intents if (kind, each) in self._plans)
        return f"a {kind} has no executor for the intent {intent!r}; it has: {able}"


def _append(names: list[str], name: str) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= NAME_CHARS) or len(names) == MAX_NAMES:
        raise ow.DeclarationError(
            f"the executor table has up to {MAX_NAMES} rows and columns, with names of 1 to "
            f"{NAME_CHARS} characters; it cannot take {name!r}"
        )
    names.append(name)


def parts(fleet: Array, is_chosen: Array) -> Iterator[Any]:
    """Yields the chosen records, if there are any, and puts them back as they were left."""
    if is_chosen.any():
        yield (part := fleet[is_chosen].view(np.recarray))
        fleet[is_chosen] = part
