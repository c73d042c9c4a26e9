"""The base of arrays that look at what is written to them, and are plain arrays to read."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or", "xor")
_OTHERS = ("lt", "le", "gt", "ge", "eq", "ne")
_METHODS = ("all", "any", "max", "min", "sum")


class Guarded(np.ndarray[Any, Any]):
    """What is taken or computed from it is a plain array.

    Its operators go straight to numpy, since `__array_ufunc__` costs more than a small sum.
    """

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def unguarded(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Guarded) else value


def _forwards(operation: Any) -> Callable[..., Any]:
    return lambda self, other: operation(np.asarray(self), other)


def _backwards(operation: Any) -> Callable[..., Any]:
    return lambda self, other: operation(other, np.asarray(self))


def _method(function: Any) -> Callable[..., Any]:
    return lambda self, *arguments, **options: function(np.asarray(self), *arguments, **options)


for _name in (*_ARITHMETIC, *_OTHERS):
    setattr(Guarded, f"__{_name}__", _forwards(getattr(operator, f"__{_name}__")))
for _name in _ARITHMETIC:
    setattr(Guarded, f"__r{_name}__", _backwards(getattr(operator, f"__{_name}__")))
for _name in (*_METHODS, "__invert__", "__neg__", "__abs__"):
    setattr(Guarded, _name, _method(getattr(np.ndarray, _name)))
