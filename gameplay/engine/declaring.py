"""Checks on what a game declares, each with a message that says what was wanted."""

import inspect
import math
import numbers
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from gameplay.engine.systems import name_of
from replication.synctree.fields import DeclarationError

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C")


def positive(value: Any, name: str, most: float = math.inf) -> float:
    if not isinstance(value, numbers.Real) or not 0 < float(value) <= most:
        limit = f" and at most {most:g}" if most < math.inf else ""
        raise DeclarationError(f"{name} must be a number above 0{limit}, not {value!r}")
    return float(value)


def subclass(given: object, base: type[C], where: str) -> type[C]:
    if not (isinstance(given, type) and issubclass(given, base)):
        raise DeclarationError(f"{where} takes a subclass of ow.{base.__name__}, not {given!r}")
    return given


def handler(function: F, *parameters: str) -> F:
    name = name_of(function)
    if inspect.iscoroutinefunction(function):
        raise DeclarationError(
            f"{name} cannot be async, because a tick never waits. Hand slow work to world.submit."
        )
    return taking(function, *parameters)


def taking(function: F, *parameters: str) -> F:
    name = name_of(function)
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise DeclarationError(f"{name} cannot yield; to go on later, use world.set_timer")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise DeclarationError(f"{name} must take ({', '.join(parameters)})") from None
    return function


def several(given: Any) -> tuple[Any, ...]:
    is_one = isinstance(given, str | type) or not isinstance(given, Iterable)
    return (given,) if is_one else tuple(given)
