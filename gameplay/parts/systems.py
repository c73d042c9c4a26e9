"""Systems that are a kit's methods."""

from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


def named_system(method: F) -> F:
    """No game calls the private method, but `before`, `after` and profiles name its system."""
    method.__name__ = method.__name__.removeprefix("_")
    return method
