"""Checks on what a kit is made with. Each gives the value back, or says what was wanted."""

import math
from numbers import Integral, Real
from typing import Any, TypeVar

from gameplay.engine import api as ow

C = TypeVar("C")


def number(
    value: Any,
    name: str,
    low: float,
    high: float = math.inf,
    *,
    error: type[Exception] = ow.DeclarationError,
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise error(f"{name} is a number {_between(low, high)}, not {value!r}")
    return float(value)


def whole_number(value: Any, name: str, low: int, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise ow.DeclarationError(f"{name} is a whole number {_between(low, high)}, not {value!r}")
    return int(value)


def subclass(given: object, base: type[C], name: str) -> type[C]:
    """For a base that is a kit's own, and so is not in `ow`."""
    if not (isinstance(given, type) and issubclass(given, base)):
        raise ow.DeclarationError(f"{name} takes a subclass of {base.__name__}, not {given!r}")
    return given


def _between(low: float, high: float) -> str:
    return f"from {low:,} up" if high == math.inf else f"from {low:,} to {high:,}"
