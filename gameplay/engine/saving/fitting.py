"""Making saved values fit the fields that a game declares today, or saying why they cannot."""

import numbers
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NoReturn

from gameplay.engine.errors import SaveError
from gameplay.engine.guard import log
from gameplay.engine.saving.migrating import Kind
from gameplay.engine.saving.plain import Handle
from replication.synctree.containers import Container, Map
from replication.synctree.fields import MAX_ID, Bounded, Enum, Field, Ref, Text
from replication.synctree.items import BARE


def refuse_missing(noun: str, name: str) -> NoReturn:
    raise SaveError(
        f"it has the {noun} {name}, and the game does not. Declare a save_migration with "
        f"old.rename({name!r}, ...) or old.drop({name!r})"
    )


def check_written(kind: Kind, fields: Mapping[str, Field[Any]]) -> None:
    """A migration's misspelt target would otherwise pass for a removed field, and be lost."""
    paths = list(fields)
    for path, field in fields.items():
        if isinstance(field, Container):
            paths += [f"{path}.{name}" for name in field.shape.fields]
    for written in sorted(kind.written):
        is_node = written.endswith(".")
        if not any(path.startswith(written) if is_node else path == written for path in paths):
            raise SaveError(
                f"a migration wrote {kind.name}.{written.rstrip('.')}, which the game does not "
                "have. Correct the name, or drop it in a later migration"
            )


class Fitter:
    """What it had to change or leave out is counted, for `report`."""

    def __init__(self) -> None:
        self._changes: Counter[tuple[str, str]] = Counter()

    def note_removed(self, label: str, count: int = 1) -> None:
        self._changes[label, "left out, since the game no longer has this field"] += count

    def report(self, where: str) -> None:
        for (label, what), count in self._changes.items():
            values = "1 value was" if count == 1 else f"{count:,} values were"
            log.warning("%s %s: %s %s", label, where, values, what)

    def fields(
        self,
        fields: Mapping[str, Field[Any]],
        saved: Mapping[str, Any],
        owner: str,
        as_they_are: Collection[str] = (),
    ) -> dict[str, Any]:
        """The plain values of the fields that are both saved and declared."""
        fitted = {}
        for name, value in saved.items():
            if name not in fields:
                self.note_removed(f"{owner}.{name}")
            elif fields[name].saved:
                label = f"{owner}.{name}"
                is_kept = name in as_they_are
                fitted[name] = value if is_kept else self.value(fields[name], value, label)
        return fitted

    def value(self, field: Field[Any], saved: Any, label: str) -> Any:
        """A plain value that `field` takes. A container's is its Contents."""
        try:
            if isinstance(field, Container):
                return field.from_plain(self._items(field, saved, label), label)
            if isinstance(field, Ref):
                is_id = type(saved) is int and 0 < saved <= MAX_ID
                return saved if is_id or isinstance(saved, Handle) else field.check(saved, label)
            return field.to_plain(field.check(self._narrowed(field, saved, label), label))
        except (TypeError, ValueError) as error:
            raise SaveError(
                f"{str(error).rstrip('.')}. Declare a save_migration with "
                f"old.convert({label!r}, ...)"
            ) from None

    def _narrowed(self, field: Field[Any], saved: Any, label: str) -> Any:
        if isinstance(field, Bounded) and isinstance(saved, numbers.Real):
            if saved < field.low or saved > field.high:
                self._changes[label, f"clamped to the range {field.low} to {field.high}"] += 1
                return field.low if saved < field.low else field.high
        elif isinstance(field, Enum) and isinstance(saved, str) and saved not in field.names:
            default = field.to_plain(field.default)
            self._changes[label, f"set to {default!r}, since {saved!r} is no longer a choice"] += 1
            return default
        elif isinstance(field, Text) and isinstance(saved, str) and len(saved) > field.max_chars:
            self._changes[label, f"cut to {field.max_chars} characters"] += 1
            return saved[: field.max_chars]
        return saved

    def _items(self, field: Container[Any], saved: Any, label: str) -> Any:
        def fit(item: Any) -> Any:
            if field.shape.item_class is None:
                return self.value(field.shape.fields[BARE], item, label)
            is_record = isinstance(item, Mapping)
            return self.fields(field.shape.fields, item, label) if is_record else item

        if isinstance(field, Map):
            if not isinstance(saved, Mapping):
                raise TypeError(f"{label} is a map, and was not saved as one")
            return {key: fit(item) for key, item in saved.items()}
        return list(map(fit, saved)) if isinstance(saved, list | tuple) else saved
