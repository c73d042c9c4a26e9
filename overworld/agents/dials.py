"""What an agent can set, as a list of numbers, and the inputs and commands that they stand for."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from overworld.agents.columns import range_of
from replication.jit import Array
from replication.naming import unknown
from replication.netobjects.schema import Schema
from replication.synctree.fields import Angle, Bool, Enum, Field, Float, Int, Ref
from replication.synctree.quantising import quantise_column, to_cell
from replication.synctree.records import Command

CHOICE = ":command"  # the dial that says which command to send, if any


class Dial(NamedTuple):
    name: str
    field: Field[Any]
    low: float
    high: float
    default: float

    @property
    def is_whole(self) -> bool:
        return not isinstance(self.field, Float | Angle)


def command_class(schema: Schema, command: object) -> type[Command]:
    name = getattr(command, "__name__", command)
    if not isinstance(name, str) or name not in schema.commands:
        raise LookupError(unknown("This game", "command", name, schema.commands))
    return schema.commands[name]


class Dials:
    """The input's fields, and then, if there are commands, the choice and each one's fields."""

    def __init__(self, schema: Schema, commands: Iterable[Any] | None, rows: int) -> None:
        if commands is None:
            commands = () if schema.input._fields else schema.commands
        elif isinstance(commands, str | type):
            commands = [commands]
        classes = dict.fromkeys(command_class(schema, command) for command in commands)
        self.all = list(_dials_of(schema.input._fields, "", rows))
        self.inputs = len(self.all)
        self.commands: dict[str, slice] = {}
        if classes:
            self.all.append(Dial(CHOICE, Int(0, len(classes)), 0, len(classes), 0))
        for cls in classes:
            start = len(self.all)
            self.all += _dials_of(cls._fields, f"{cls.__name__}.", rows)
            self.commands[cls.__name__] = slice(start, len(self.all))
        self.defaults = np.array([dial.default for dial in self.all], np.float64)

    def settle(self, values: Array, agents: list[str]) -> None:
        """Bring a line of values for each agent into range, in place."""
        for agent, index in np.argwhere(~np.isfinite(values))[:1].tolist():
            name, value = self.all[index].name, values[agent, index]
            raise ValueError(f"the action of {agents[agent]}: {name} cannot be {value}")
        for dial, column in zip(self.all, values.T, strict=True):
            if not isinstance(dial.field, Angle):  # which wraps instead
                np.clip(np.rint(column) if dial.is_whole else column, dial.low, dial.high, column)

    def input_steps(self, values: Array) -> Array:
        """The whole numbers that the wire would carry."""
        steps = np.empty((len(values), self.inputs), np.int64)
        for index, dial in enumerate(self.all[: self.inputs]):
            steps[:, index] = quantise_column(dial.field, values[:, index])
        return steps

    def commands_in(self, values: Array, ids: Array) -> Iterator[tuple[int, str, Any]]:
        """Each agent that sends a command, with its name and fields. `ids` are by row number."""
        chosen = list(self.commands.items())
        for agent in np.flatnonzero(values[:, self.inputs]).tolist() if chosen else ():
            name, span = chosen[int(values[agent, self.inputs]) - 1]
            pairs = zip(self.all[span], values[agent, span].tolist(), strict=True)
            yield agent, name, {d.field.name: _plain(d, value, ids[agent]) for d, value in pairs}


def _dials_of(fields: dict[str, Field[Any]], prefix: str, rows: int) -> Iterator[Dial]:
    for name, field in fields.items():
        if (reach := (0, rows) if isinstance(field, Ref) else range_of(field)) is not None:
            yield Dial(prefix + name, field, reach[0], reach[1], to_cell(field, field.default))


def _plain(dial: Dial, value: float, ids: Array) -> Any:
    match dial.field:
        case Ref():
            return ids.item(int(value)) or None
        case Enum():
            return dial.field.names[int(value)]
        case Bool():
            return bool(value)
    return int(value) if dial.is_whole else value
