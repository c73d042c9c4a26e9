"""A column that cannot be a plain view, yet never loses a write."""

from typing import Any, Protocol

import numpy as np

from replication.jit import Array


class Source(Protocol):
    """Where a Column's values live."""

    def read(self) -> Array: ...

    def write(self, index: Any, values: Any) -> None: ...

    def code(self, value: Any) -> Any:
        """`value` as the column holds it: an Enum's index, an entity's id."""


class Column(np.ndarray[Any, Any]):
    """A read-only copy that passes item assignment and in-place arithmetic on to its source.

    Any other way to write to it meets numpy's read-only flag. What is computed from it is a
    plain array.
    """

    _source: Source | None = None

    @classmethod
    def of(cls, source: Source) -> "Column":
        values = source.read()
        column = values.view(cls)
        column.flags.writeable = False
        column._source = source
        vars(column)["_values"] = values
        return column

    def _refresh(self, source: Source) -> None:
        vars(self)["_values"][...] = source.read()

    def __getitem__(self, index: Any) -> Any:
        return self.view(np.ndarray)[index]

    def __setitem__(self, index: Any, values: Any) -> None:
        if self._source is None:
            super().__setitem__(index, values)
        else:
            self._source.write(index, values)
            self._refresh(self._source)

    def __eq__(self, other: object) -> Any:
        return self.view(np.ndarray) == (self._source.code(other) if self._source else other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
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
