"""A view of an Int column that refuses fractions, which numpy would drop without a word."""

from typing import Any

import numpy as np

from replication.jit import Array
from replication.synctree.bulk import check_whole
from replication.synctree.guarded import Guarded, unguarded


class WholeView(Guarded):
    _label: str | None = None

    @classmethod
    def of(cls, cells: Array, label: str) -> "WholeView":
        view = cells.view(cls)
        view._label = label
        return view

    def __setitem__(self, index: Any, values: Any) -> None:
        if self._label is not None:
            check_whole(np.asarray(values), self._label)
        super().__setitem__(index, values)

    def __array_ufunc__(self, ufunc: np.ufunc, method: Any, *inputs: Any, **options: Any) -> Any:
        if not options and method == "__call__":
            return ufunc(*map(unguarded, inputs))

        def plain(value: Any) -> Any:
            return np.asarray(value) if isinstance(value, WholeView) else value

        targets = options.get("out", ())
        options = {name: plain(value) for name, value in options.items()}
        if targets:
            options["out"] = tuple(map(plain, targets))
        try:
            result = getattr(ufunc, method)(*map(plain, inputs), **options)
        except TypeError as error:
            if targets and targets[0] is self and self._label and "cast" in str(error):
                raise TypeError(f"{self._label} takes whole numbers; round these first") from None
            raise
        return targets[0] if len(targets) == 1 else result
