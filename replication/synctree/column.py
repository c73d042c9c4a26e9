"""A column that cannot be a plain view, yet never loses a write."""

from typing import Any, Protocol

import numpy as np

from replication.jit import Array
from replication.synctree.guarded import Guarded, unguarded


class Source(Protocol):
    """Where a Column's values live."""

    def read(self) -> Array: ...

    def write(self, index: Any, values: Any) -> None: ...

    def code(self, value: Any) -> Any:
        """`value` as the column holds it: an Enum's index, an entity's id."""


class Column(Guarded):
    """A read-only copy that passes item assignment and in-place arithmetic on to its source.

    Any other way to write to it meets numpy's read-only flag.
    """

    _source: Source | None = None
    _values: Array

    @classmethod
    def of(cls, source: Source) -> "Column":
        values = source.read()
        column = values.view(cls)
        column.setflags(write=False)
        column._source, column._values = source, values
        return column

    def _refresh(self, source: Source) -> None:
        self._values[...] = source.read()

    def __setitem__(self, index: Any, values: Any) -> None:
        if self._source is None:
            super().__setitem__(index, values)
        else:
            self._source.write(index, values)
            self._refresh(self._source)

    def __eq__(self, other: object) -> Any:
        return np.asarray(self) == (self._source.code(other) if self._source else other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        if not options and method == "__call__":
            return ufunc(*map(unguarded, inputs))
        targets = inputs[:1] if method == "at" else options.get("out", ())
        fresh = {id(t): (t, t._source.read()) for t in targets if getattr(t, "_source", None)}

        def plain(value: Any) -> Any:
            if id(value) in fresh:
                return fresh[id(value)][1]
            return value.view(np.ndarray) if isinstance(value, Column) else value

        if "out" in options:
            options["out"] = tuple(map(plain, options["out"]))
        if "where" in options:
            options["where"] = plain(options["where"])
        result = getattr(ufunc, method)(*map(plain, inputs), **options)
        for target, values in fresh.values():
            target[:] = values
        return targets[0] if method != "at" and len(targets) == 1 else result
