"""The changes that a game makes to an older save, which no comparison of fields could work out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from gameplay.engine.errors import SaveError

Row = dict[str, Any]  # by a field's path


class Keyed(dict[Any, Any]):
    """The items of a Map, as opposed to the fields of an item."""


@dataclass(eq=False)
class Kind:
    """All that a save holds of one class: its entities, its tasks, its events, its resource."""

    name: str
    rows: list[Any] = field(default_factory=list)
    is_dropped: bool = False
    written: set[str] = field(default_factory=set)  # the paths that migrations gave values to


def _is_under(path: str, prefix: str) -> bool:
    return path == prefix or path.startswith(f"{prefix}.")


class OldSave:
    """What a `save_migration` is given. A path is a class's name and then a field's, as in
    `Player.wallet.coins`, `Graze.patches`, `world.state.round`, `options.mode` or `profile.level`.
    It may go on into the items of a list or a map.

    A path that this save has nothing at is passed over.
    """

    def __init__(self, kinds: Sequence[Kind]) -> None:
        self._kinds = kinds
        self._renamed: list[tuple[str, str]] = []

    def rename(self, path: str, to: str) -> None:
        """Rename a class, a node or a field. A field may move to another node of its type."""
        (name, old), (new_name, new) = _split(path), _split(to)
        if bool(old) != bool(new) or (old and name != new_name):
            raise ValueError(f"rename changes a class's name or a path in it, not {path} to {to}")
        if not old:
            self._renamed.append((name, new_name))
        for kind in self._named(name):
            kind.name = new_name
            for row, within in _holders(kind, old) if old else ():
                if not new.startswith(within):
                    raise ValueError(f"{path} is in an item, and cannot move out of it to {to}")
                source, target = old.removeprefix(within), new.removeprefix(within)
                moved = {key: row.pop(key) for key in list(row) if _is_under(str(key), source)}
                for key, value in moved.items():
                    row[target + key.removeprefix(source)] = value
                if source in moved:
                    kind.written.add(new)
                elif moved:
                    kind.written.add(f"{new}.")
            kind.written -= _under(kind.written, old) - _under(kind.written, new)

    def convert(self, path: str, function: Callable[[Any], Any]) -> None:
        """Replace each value of a field with `function(value)`. An Enum's is its choice's name."""
        name, inner = _split(path, needs_field=True)
        for kind in self._named(name):
            for row, within in _holders(kind, inner):
                if (key := inner.removeprefix(within)) in row:
                    row[key] = function(row[key])

    def derive(self, path: str, function: Callable[[Mapping[str, Any]], Any]) -> None:
        """Set a field to `function(fields)`, where `fields` has the others by path."""
        name, inner = _split(path, needs_field=True)
        for kind in self._named(name):
            for row, within in _holders(kind, inner):
                row[inner.removeprefix(within)] = function(MappingProxyType(row))
                kind.written.add(inner)

    def drop(self, path: str) -> None:
        """Leave out a node or a field, or everything of a class. A dropped task ends as done."""
        name, inner = _split(path)
        for kind in self._named(name):
            kind.is_dropped = not inner
            for row, within in _holders(kind, inner) if inner else ():
                for key in [key for key in row if _is_under(str(key), inner.removeprefix(within))]:
                    del row[key]
            kind.written -= _under(kind.written, inner)

    def _named(self, name: str) -> list[Kind]:
        return [kind for kind in self._kinds if kind.name == name and not kind.is_dropped]

    def _name_now(self, name: str) -> str:
        for old, new in self._renamed:
            name = new if name == old else name
        return name


def _under(paths: set[str], prefix: str) -> set[str]:
    return {path for path in paths if _is_under(path, prefix)}


def _split(path: str, *, needs_field: bool = False) -> tuple[str, str]:
    if not isinstance(path, str) or not all(path.split(".")) or (needs_field and "." not in path):
        raise ValueError(f"expected a path such as 'Player.wallet.coins', not {path!r}")
    name, _, inner = path.partition(".")
    return name, inner


def _holders(kind: Kind, path: str) -> Iterator[tuple[Row, str]]:
    """The rows or the items that `path` leads into, each with the part of it that leads there."""
    prefixes = [path[:at] for at, char in enumerate(path) if char == "."]
    for row in kind.rows:
        if not isinstance(row, dict):
            raise ValueError(f"{kind.name} was not saved as a dict, so it has no {path}")
        for prefix in prefixes:
            if isinstance(items := row.get(prefix), list | Keyed):
                listed = items.values() if isinstance(items, Keyed) else items
                yield from ((item, f"{prefix}.") for item in listed if isinstance(item, dict))
                break
        else:
            yield row, ""


def check_known(applied: Iterable[str], declared: Mapping[str, object]) -> None:
    for name in applied:
        if name not in declared:
            raise SaveError(
                f"it is from a newer version of the game, which has the migration {name!r}"
            )


def migrate(
    applied: Sequence[str],
    declared: Mapping[str, Callable[[OldSave], None]],
    kinds: Callable[[], Sequence[Kind]],
) -> OldSave:
    """Run, in the order of their declaration, the migrations that the data has not had."""
    check_known(applied, declared)
    due = {name: function for name, function in declared.items() if name not in applied}
    old = OldSave(kinds() if due else ())
    for name, function in due.items():
        try:
            function(old)
        except Exception as error:
            raise SaveError(f"the migration {name!r} failed: {error!r}") from error
    return old
