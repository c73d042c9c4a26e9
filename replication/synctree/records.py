"""Records: typed values that travel whole, as opposed to state that is kept in step."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from replication.naming import unknown
from replication.synctree.declaring import collect, refuse_bare_annotations
from replication.synctree.fields import (
    Bounded,
    DeclarationError,
    Field,
    Ref,
    Referent,
    field_from,
)

MAX_INPUT_FIELDS = 32


class Record:
    """Named fields with checked values. A field that is left out has its default."""

    _fields: ClassVar[dict[str, Field[Any]]] = {}
    _refs: ClassVar[tuple[str, ...]] = ()
    _unset: ClassVar[dict[str, Any]] = {}  # the defaults
    _labels: ClassVar[dict[str, str]] = {}
    _values: dict[str, Any]

    def __init_subclass__(cls) -> None:
        cls._fields = collect(cls, Field, "field", frozenset({"type_name"}))
        refuse_bare_annotations(cls)
        cls._refs = tuple(name for name, field in cls._fields.items() if isinstance(field, Ref))
        cls._unset = {name: field.default for name, field in cls._fields.items()}
        cls._labels = {name: f"{cls.__name__}.{name}" for name in cls._fields}

    def __init__(self, /, **values: object) -> None:
        fields, labels, checked = self._fields, self._labels, self._unset.copy()
        for name, value in values.items():
            if name not in fields:
                raise TypeError(unknown(self.type_name, "field", name, fields))
            checked[name] = fields[name].check(value, labels[name])
        vars(self)["_values"] = checked

    @property
    def type_name(self) -> str:
        """The name of this record's class."""
        return type(self).__name__

    def _read(self, name: str) -> Any:
        value = self._values[name]
        return None if isinstance(value, Referent) and not value._is_readable() else value

    def _to_plain(self) -> dict[str, Any]:
        return {name: field.to_plain(self._values[name]) for name, field in self._fields.items()}

    @classmethod
    def _from_plain(cls, values: object, find: Callable[[int], Referent | None]) -> Self:
        """The record that a peer sent. `find` turns the ids in it into entities."""
        if not isinstance(values, dict) or not all(isinstance(name, str) for name in values):
            raise TypeError(f"the fields of {cls.__name__} must be a map of names to values")
        found = {name: find(values[name]) for name in cls._refs if type(values.get(name)) is int}
        return cls(**values | found)

    @classmethod
    def _describe(cls) -> dict[str, Any]:
        fields = [{"name": name, **field.describe()} for name, field in cls._fields.items()]
        return {"name": cls.__name__, "fields": fields}

    @classmethod
    def _subclass_from(cls, description: Mapping[str, Any], **options: object) -> type[Self]:
        fields = {field["name"]: field_from(field) for field in description["fields"]}
        return type(description["name"], (cls,), fields, **options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return (self.type_name, self._to_plain()) == (other.type_name, other._to_plain())

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in self._values.items())
        return f"{self.type_name}({shown})"

    if not TYPE_CHECKING:  # hidden, so that a type checker still reports a misspelt field

        def __setattr__(self, name, value):
            raise AttributeError(f"a {self.type_name} cannot be changed once it is made")

        def __getattr__(self, name):
            if name.startswith("_") or hasattr(type(self), name):
                return object.__getattribute__(self, name)  # raises the error as it really is
            raise AttributeError(unknown(self.type_name, "field", name, self._fields))


class Command(Record):
    """A request from a client. It runs once, in order, and gets a reply or an error."""


class Event(Record):
    """Something that happened: sent to clients with `world.emit`, or carried by a timer."""


class Message(Record):
    """A request to one entity, sent with `world.send` and handled by that entity's authority."""


class Input(Record):
    """What a player's controls say, once a tick.

    `movement` names the two fields that bots steer with; by default they are `x` and `y`.
    `habits` tells them what else to do: `[(0.1, {"fire": 0.7})]` has a tenth of them set `fire` at
    seven turns in ten.
    """

    _movement: ClassVar[tuple[str, str] | None] = None
    _habits: ClassVar[list[tuple[float, dict[str, float]]]] = []

    def __init_subclass__(
        cls,
        *,
        movement: tuple[str, str] | None = None,
        habits: Iterable[tuple[float, Mapping[str, float]]] | None = None,
    ) -> None:
        super().__init_subclass__()
        if len(cls._fields) > MAX_INPUT_FIELDS:
            raise DeclarationError(f"{cls.__name__} has more than {MAX_INPUT_FIELDS} fields")
        for name, field in cls._fields.items():
            if field.is_variable or isinstance(field, Ref):
                raise DeclarationError(
                    f"{cls.__name__}.{name}: an input holds Int, Float, Angle, Bool and Enum "
                    f"fields. Send a {type(field).__name__} in a command."
                )
        axes = [name for name, field in cls._fields.items() if isinstance(field, Bounded)]
        if movement is not None:
            if len(movement) != 2 or not set(movement) <= set(axes):
                raise DeclarationError(
                    f"{cls.__name__}: movement names two of its Int or Float fields, "
                    f"not {movement!r}"
                )
            cls._movement = (movement[0], movement[1])
        elif cls._movement is None and {"x", "y"} <= set(axes):
            cls._movement = ("x", "y")
        if habits is not None:
            cls._habits = _checked_habits(cls, habits)

    @classmethod
    def _describe(cls) -> dict[str, Any]:
        hints = {"movement": cls._movement and list(cls._movement)}
        return super()._describe() | hints | ({"habits": cls._habits} if cls._habits else {})


def _checked_habits(cls: type[Input], given: Any) -> list[tuple[float, dict[str, float]]]:
    try:
        habits = [(float(share), {k: float(v) for k, v in it.items()}) for share, it in given]
    except (TypeError, ValueError, AttributeError):
        example = '[(0.1, {"fire": 0.7})]'
        raise DeclarationError(f"{cls.__name__}: habits is like {example}, not {given!r}") from None
    for name in (name for _, chances in habits for name in chances if name not in cls._fields):
        raise DeclarationError(unknown(cls.__name__, "field", name, cls._fields))
    shares = [share for share, _ in habits]
    numbers = [sum(shares) - 1e-9, *shares, *(n for _, it in habits for n in it.values())]
    if not all(-1e-9 <= number <= 1 for number in numbers):
        raise DeclarationError(f"{cls.__name__}: chances, and all shares together, are 0 to 1")
    return habits
