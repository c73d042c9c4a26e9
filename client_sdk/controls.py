"""A client's input: latched values, kept ready to send."""

import logging
import math
import numbers
from collections.abc import Mapping
from typing import Any

from replication.naming import unknown
from replication.synctree.fields import Bounded
from replication.synctree.quantising import quantise_value
from replication.synctree.records import Input
from replication.synctree.varint import signed_varint

log = logging.getLogger("overworld.client")


class Controls:
    def __init__(self, input_class: type[Input]) -> None:
        self._class = input_class
        self._warned: set[str] = set()
        self._coded = {
            name: signed_varint(quantise_value(field, field.default))
            for name, field in input_class._fields.items()
        }
        self.packed = b"".join(self._coded.values())

    def set(self, values: Mapping[str, object]) -> None:
        """Change all of these fields or, if one is wrong, none."""
        self._coded |= {name: self._code(name, value) for name, value in values.items()}
        self.packed = b"".join(self._coded.values())

    def _code(self, name: str, value: Any) -> bytes:
        fields, owner = self._class._fields, self._class.__name__
        if name not in fields:
            raise TypeError(unknown(f"The input {owner}", "field", name, fields))
        field, label = fields[name], f"{owner}.{name}"
        if isinstance(field, Bounded) and isinstance(value, numbers.Real) and math.isfinite(value):
            given, value = value, min(max(value, field.low), field.high)
            if not math.isclose(given, value) and name not in self._warned:
                self._warned.add(name)
                log.warning(
                    "%s is from %s to %s, so %s is clamped", label, field.low, field.high, given
                )
        return signed_varint(quantise_value(field, field.check(value, label)))
