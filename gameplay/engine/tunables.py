"""Tunables: typed, bounded values that whoever runs a game can set without editing it."""

import contextlib
import json
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from replication.naming import unknown
from replication.synctree.fields import Bool, DeclarationError, Enum, Field, Text
from replication.synctree.records import Record

_YES_NO = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


class Tunables(Record):
    """Subclass this with fields, and pass it as `Game(tunables=...)`. Read `world.tunables`.

    The values of those that the class keyword `server_only` names are sent to no client and shown
    to no operator.
    """

    _server_only: ClassVar[frozenset[str]] = frozenset()

    def _shared(self) -> dict[str, Any]:
        return {n: value for n, value in self._to_plain().items() if n not in self._server_only}

    def __repr__(self) -> str:
        shown = (
            f"{n}={'...' if n in self._server_only else repr(v)}" for n, v in self._values.items()
        )
        return f"{self.type_name}({', '.join(shown)})"

    def __init_subclass__(cls, *, server_only: Iterable[str] = ()) -> None:
        super().__init_subclass__()
        names = [server_only] if isinstance(server_only, str) else list(server_only)
        for name in names:
            if name not in cls._fields:
                raise DeclarationError(unknown(cls.__name__, "tunable", name, cls._fields))
        inherited = (vars(base).get("_server_only", ()) for base in cls.__mro__)
        cls._server_only = frozenset(names).union(*inherited)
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
    fields = {name: cls._fields[name] for name, cls in owners.items()}
    hidden = [name for name, cls in owners.items() if name in cls._server_only]
    return type("tunables", (Tunables,), fields, server_only=hidden)


def make_tunables(cls: type[Tunables], values: Mapping[str, object], game_name: str) -> Tunables:
    return cls(**checked_changes(cls, values, game_name))


def checked_changes(
    cls: type[Tunables], values: Mapping[str, object], game_name: str
) -> dict[str, object]:
    """`values` under their declared names and as their fields hold them, or else a ValueError."""
    checked = typed_values(cls, values, f"The game {game_name}", "tunable")
    for name, value in checked.items():
        field = cls._fields[name]
        try:
            checked[name] = field.check(value, f"{cls.__name__}.{name}")
        except (TypeError, ValueError) as error:
            discreet = f"{name} takes a {field.kind} with {field._options()}, and this is not one"
            raise ValueError(discreet if name in cls._server_only else str(error)) from None
    return checked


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
        with contextlib.suppress(ValueError, RecursionError):
            return parse(text)
    return text
