"""Checking plain data against a pydantic model, and saying what is wrong in the file's terms."""

import math
import reprlib
import types
import typing
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar

import pydantic

from gameplay.datafiles.text import DataError, Keys, spelt
from replication.naming import unknown

M = TypeVar("M", bound=pydantic.BaseModel)
Blame = Callable[[Keys, str], DataError]


class DataModel(pydantic.BaseModel):
    """A base for what a data file holds. It is frozen, as befits a kit's settings."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def validated(model: type[M], data: Any, blame: Blame, *, word: str = "key") -> M:
    try:
        value = model.model_validate(data, extra="forbid")
    except pydantic.ValidationError as error:
        problems = [(_followed(data, p["loc"]), p) for p in error.errors(include_url=False)]
        # A misspelt key explains a missing one, and of a union's complaints the deepest fits best.
        keys, problem = problems[0]
        keys, problem = max(
            (pair for pair in problems if pair[0][: len(keys)] == keys),
            key=lambda pair: (pair[1]["type"] == "extra_forbidden", len(pair[0])),
        )
        raise blame(keys, _cause(model, keys, problem, word)) from None
    _check_numbers(data, value, (), blame)
    return value


def fields_of(model: type[pydantic.BaseModel]) -> dict[str, Any]:
    """Each field, under the name that it has in a file."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


def alternatives(annotation: Any) -> Iterator[Any]:
    """The types that an annotation allows, out of their unions and `Annotated`s."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        yield from alternatives(arguments[0])
    elif origin in (typing.Union, types.UnionType):
        for argument in arguments:
            yield from alternatives(argument)
    elif annotation is not type(None):
        yield annotation


def _followed(data: Any, location: Keys) -> Keys:
    """The part of a location that is in the file: pydantic adds the names of a union's members."""
    keys: Keys = ()
    for key in location:
        is_index = isinstance(data, list) and isinstance(key, int) and key < len(data)
        if is_index or (isinstance(data, dict) and key in data):
            data, keys = data[key], (*keys, key)
    return keys


def _names_at(annotation: Any, keys: Keys) -> Iterator[str]:
    for kind in alternatives(annotation):
        if not (isinstance(kind, type) and issubclass(kind, pydantic.BaseModel)):
            for inner in typing.get_args(kind) if keys else ():
                yield from _names_at(inner, keys[1:])
        elif issubclass(kind, pydantic.RootModel):
            yield from _names_at(kind.model_fields["root"].annotation, keys)
        elif not keys:
            yield from fields_of(kind)
        elif field := fields_of(kind).get(str(keys[0])):
            yield from _names_at(field.annotation, keys[1:])


def _cause(model: type[pydantic.BaseModel], keys: Keys, problem: Any, word: str) -> str:
    whole = "the row" if word == "column" else "the file"
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        known = set(_names_at(model, keys[:-1])) - {keys[-1]}
        cause = unknown(spelt(keys[:-1]) or whole, word, keys[-1], known)
        if len(keys) > 1 and keys[-1] in set(_names_at(model, ())):
            cause += " That key is of the top level, which in TOML ends at the first [section]."
        return cause
    if problem["type"] == "missing":
        return f"{spelt(keys) or whole} needs a value for {problem['loc'][-1]!r}"
    if problem["type"] in ("model_type", "dict_type"):
        message = "it takes keys with values"
    elif isinstance(problem["input"], dict):
        return f"{spelt(keys)}: {message}" if keys else message
    return f"{spelt(keys) or whole} cannot be {reprlib.repr(problem['input'])}: {message}"


def _check_numbers(data: Any, value: Any, keys: Keys, blame: Blame) -> None:
    """pydantic reads true as 1, and lets nan and inf through."""
    if isinstance(value, pydantic.RootModel):
        value = value.root
    elif isinstance(value, pydantic.BaseModel):
        value = {f.alias or n: getattr(value, n) for n, f in type(value).model_fields.items()}
    if type(value) in (int, float):
        if isinstance(data, bool) or (isinstance(value, float) and not math.isfinite(value)):
            cause = f"{spelt(keys)} cannot be {str(data).lower()}: it takes a finite number"
            raise blame(keys, cause)
    elif isinstance(data, dict) and isinstance(value, dict):
        for key in data:
            _check_numbers(data[key], value.get(key), (*keys, key), blame)
    elif isinstance(data, list) and isinstance(value, list | tuple):
        for index, (given, made) in enumerate(zip(data, value, strict=False)):
            _check_numbers(given, made, (*keys, index), blame)
