"""The default behaviour, which needs only the schema and so works on any game."""

import math
import random
from typing import Any

from replication.synctree.fields import Angle, Bool, Enum, Field, Float, Int
from replication.synctree.records import Input

_STRAIGHT_FOR_S = (2.0, 6.0)
_GOLDEN = (5**0.5 - 1) / 2


class Wander:
    """Walks straight at full speed, and turns every few seconds.

    An input with no movement fields gets random values in all of its fields instead.
    """

    def __init__(self, seed: int, index: int) -> None:
        self._random = random.Random(seed)
        self._lot = index * _GOLDEN % 1  # so that any number of bots has close to the right shares
        self.turn_at_s = -math.inf

    def turn(self, input_class: type[Input], now_s: float) -> dict[str, object]:
        """The next input. Call this once `turn_at_s` has come."""
        self.turn_at_s = now_s + self._random.uniform(*_STRAIGHT_FOR_S)
        fields = input_class._fields
        if input_class._movement is None:
            return {name: self._any_value(field) for name, field in fields.items()}
        heading = self._random.uniform(-math.pi, math.pi)
        shares = zip(input_class._movement, (math.cos(heading), math.sin(heading)), strict=True)
        steering = {name: _along(fields[name], share) for name, share in shares}
        return steering | self._by_habit(input_class)

    def _by_habit(self, input_class: type[Input]) -> dict[str, object]:
        lot, values = self._lot, {}
        for share, chances in input_class._habits:
            for name, chance in chances.items() if 0 <= lot < share else ():
                field, is_set = input_class._fields[name], self._random.random() < chance
                if isinstance(field, Bool) or is_set:
                    values[name] = is_set if isinstance(field, Bool) else self._any_value(field)
            lot -= share
        return values

    def _any_value(self, field: Field[Any]) -> object:
        match field:
            case Bool():
                return self._random.random() < 0.5
            case Enum():
                return self._random.choice(field.choices)
            case Angle():
                return self._random.uniform(-math.pi, math.pi)
        return _along(field, self._random.uniform(-1, 1))


def _along(field: Field[Any], share: float) -> float:
    """The value that is `share` of the way from the middle of a field's range to its top."""
    assert isinstance(field, Int | Float)
    value: float = field.low + (field.high - field.low) * (share + 1) / 2
    return round(value) if isinstance(field, Int) else min(value, field.high)
