"""Tunables: typed, bounded values that whoever runs a game can set without editing it."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from typing import Any

from replication.naming import unknown
from replication.synctree.fields import Bool, DeclarationError, Enum, Field, Text
from replication.synctree.records import Record

_YES_NO = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


class Tunables(Record):
    """Subclass this with fields, and pass it as `Game(tunables=...)`. Read `world.tunables`."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name in cls._refs:
            raise DeclarationError(f"{cls.__name__}.{name}: a tunable cannot be a Ref")


def merged(declared: Iterable[type[Tunables]]) -> type[Tunables]:
    """One class with the tunables of the game and of all its kits."""
    owners: dict[str, type[Tunables]] = {}
    for cls in declared:
        for name in cls._fields:
            if owners.setdefault(name, cls) is not cls:
                raise DeclarationError(
                    f"both {owners[name].__name__} and {cls.__name__} declare the tunable {name}"
                )
    return type("tunables", (Tunables,), {name: cls._fields[name] for name, cls in owners.items()})


def make_tunables(cls: type[Tunables], values: Mapping[str, object], game_name: str) -> Tunables:
    try:
        return cls(**typed_values(cls, values, f"The game {game_name}", "tunable"))
    except TypeError as error:
        raise ValueError(str(error)) from None


def typed_values(
    cls: type[Record], values: Mapping[str, object], owner: str, kind: str
) -> dict[str, object]:
    """`values` under their declared names. Text is read as its field's kind, since flags and
    forms give nothing else.
    """
    names = {name.lower(): name for name in cls._fields} | {name: name for name in cls._fields}
    typed = {}
    for key, value in values.items():
        name = names.get(key) or names.get(str(key).strip().lower().replace("-", "_"))
        if name is None:
            raise ValueError(unknown(owner, kind, key, cls._fields))
        typed[name] = _parse(cls._fields[name], value) if isinstance(value, str) else value
    return typed


def _parse(field: Field[Any], text: str) -> object:
    if isinstance(field, Text):
        return text
    word = text.strip().lower()
    if isinstance(field, Bool):
        return _YES_NO.get(word, text)
    if isinstance(field, Enum):
        by_lower_case = {name.lower(): name for name in field.names}
        return text if text in field.names else by_lower_case.get(word, text)
    for parse in (json.loads,) if field.is_variable else (int, float):
        with contextlib.suppress(ValueError):
            return parse(text)
    return text
