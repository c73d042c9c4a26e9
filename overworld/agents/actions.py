"""The forms that an action can take. Each has a space, and reads actions as values of dials."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from overworld.agents.dials import CHOICE, Dial, Dials
from overworld.agents.entry import whole
from replication.jit import Array
from replication.naming import unknown
from replication.synctree.fields import Angle, Enum

FLOAT_LEVELS = 3
ANGLE_LEVELS = 8
MOST_CHOICES = 1_000_000


class Actions:
    def __init__(self, dials: Dials) -> None:
        self.dials = dials

    def space(self) -> spaces.Space[Any]:
        raise NotImplementedError

    def read(self, actions: list[Any]) -> Array:
        """A line of values for each action. Raises TypeError or ValueError for a bad one."""
        raise NotImplementedError


def _numbers(actions: list[Any], count: int) -> Array:
    values = np.array(actions)
    if values.dtype.kind not in "biuf" or values.size != len(actions) * count:
        raise ValueError(f"it must be {count} numbers" if count != 1 else "it must be one number")
    return values.reshape(len(actions), count).astype(np.float64)


class ByName(Actions):
    def __init__(self, dials: Dials) -> None:
        super().__init__(dials)
        self._names = {dial.name for dial in dials.all}

    def space(self) -> spaces.Space[Any]:
        return spaces.Dict([(dial.name, self._space_of(dial)) for dial in self.dials.all])

    @staticmethod
    def _space_of(dial: Dial) -> spaces.Space[Any]:
        if dial.is_whole:
            return spaces.Discrete(int(dial.high - dial.low) + 1, start=int(dial.low))
        return spaces.Box(dial.low, dial.high, (), np.float64)

    def read(self, actions: list[Any]) -> Array:
        for action in actions:
            if type(action) is not dict and not isinstance(action, Mapping):
                raise TypeError("it must be a dict; see the `actions` option for other forms")
            if not self._names.issuperset(action):
                stranger = next(name for name in action if name not in self._names)
                raise ValueError(unknown("it", "field", stranger, self._names))
        values = np.empty((len(actions), len(self.dials.all)))
        for index, dial in enumerate(self.dials.all):
            name, default = dial.name, dial.default
            column = [action.get(name, default) for action in actions]
            if isinstance(dial.field, Enum) or name == CHOICE:
                column = [self._index_of(dial, value) for value in column]
            try:
                values[:, index] = _numbers(column, 1)[:, 0]
            except ValueError:
                raise ValueError(f"{name} takes a number") from None
        return values

    def _index_of(self, dial: Dial, value: Any) -> Any:
        if type(value) is int or isinstance(value, float | np.number | np.ndarray):
            return value
        if isinstance(dial.field, Enum):
            return dial.field.index(value, dial.name)
        if value not in self.dials.commands:
            raise ValueError(unknown("it", "command", value, self.dials.commands))
        return list(self.dials.commands).index(value) + 1


class Vector(Actions):
    def space(self) -> spaces.Space[Any]:
        low, high = np.array([(dial.low, dial.high) for dial in self.dials.all], np.float32).T
        return spaces.Box(low, high)

    def read(self, actions: list[Any]) -> Array:
        return _numbers(actions, len(self.dials.all))


class Choices(Actions):
    """Each dial has some evenly spaced levels, and an action picks one of each."""

    def __init__(self, dials: Dials, levels: Mapping[str, int]) -> None:
        super().__init__(dials)
        self._counts = [_count_levels(dial, levels) for dial in dials.all]
        self._lows = np.array([dial.low for dial in dials.all], np.float64)
        # An angle's two ends are one direction.
        gaps = [n - (not isinstance(d.field, Angle)) for d, n in self._with_counts()]
        self._strides = np.array([d.high - d.low for d in dials.all]) / np.maximum(gaps, 1)

    def _with_counts(self) -> list[tuple[Dial, int]]:
        return list(zip(self.dials.all, self._counts, strict=True))

    def space(self) -> spaces.Space[Any]:
        return spaces.MultiDiscrete(self._counts)

    def read(self, actions: list[Any]) -> Array:
        return np.asarray(self._lows + self._strides * self._picks(actions))

    def _picks(self, actions: list[Any]) -> Array:
        return _indices(actions, self._counts)


class OneChoice(Choices):
    """One number picks every input's level, and either no command or one with its fields."""

    def __init__(self, dials: Dials, levels: Mapping[str, int]) -> None:
        super().__init__(dials, levels)
        sizes = [1, *(math.prod(self._counts[span]) for span in dials.commands.values())]
        self._inputs = math.prod(self._counts[: dials.inputs])
        self._size = self._inputs * sum(sizes)
        if self._size > MOST_CHOICES:
            raise ValueError(
                f"actions='discrete' would have {self._size:,} choices, and the most is "
                f"{MOST_CHOICES:,}. Use fewer `levels` or `commands`, or 'multi_discrete'."
            )
        self._starts = np.cumsum(sizes) - sizes

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self._size)

    def _picks(self, actions: list[Any]) -> Array:
        command, inputs = np.divmod(_indices(actions, [self._size])[:, 0], self._inputs)
        picks = np.zeros((len(actions), len(self._counts)), np.int64)
        self._unravel(inputs, slice(0, self.dials.inputs), picks)
        if self.dials.commands:
            chosen = np.searchsorted(self._starts, command, "right") - 1
            picks[:, self.dials.inputs] = chosen
            for span in self.dials.commands.values():
                self._unravel(command - self._starts[chosen], span, picks)
        return picks

    def _unravel(self, numbers: Array, span: slice, picks: Array) -> None:
        for index in reversed(range(span.start, span.stop)):
            numbers, picks[:, index] = np.divmod(numbers, self._counts[index])


def _indices(actions: list[Any], counts: list[int]) -> Array:
    values = _numbers(actions, len(counts))
    if not ((values >= 0) & (values < counts) & (values == np.rint(values))).all():
        ends = ", ".join(str(count - 1) for count in counts)
        raise ValueError(f"it takes whole numbers from 0 up to {ends}")
    return values.astype(np.int64)


def _count_levels(dial: Dial, levels: Mapping[str, int]) -> int:
    if dial.name in levels:
        return whole(levels[dial.name], f"levels[{dial.name!r}]", 2, MOST_CHOICES)
    if dial.is_whole:
        return int(dial.high - dial.low) + 1
    return ANGLE_LEVELS if isinstance(dial.field, Angle) else FLOAT_LEVELS


def actions_of(form: str, dials: Dials, levels: Mapping[str, int]) -> Actions:
    if form not in (forms := ("dict", "box", "discrete", "multi_discrete")):
        raise ValueError(f"actions is one of {', '.join(map(repr, forms))}, not {form!r}")
    fields = [dial.name for dial in dials.all if dial.name != CHOICE]
    for name in levels.keys() - set(fields):
        raise ValueError(unknown("levels: an action", "field", name, fields))
    if levels and not form.endswith("discrete"):
        raise ValueError(f"levels is for the discrete forms of action, not for {form!r}")
    if form == "discrete" or not dials.all:  # a space cannot be empty, so then it has one choice
        return OneChoice(dials, levels)
    if form == "multi_discrete":
        return Choices(dials, levels)
    return Vector(dials) if form == "box" else ByName(dials)
