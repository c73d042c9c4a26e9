"""The kinds of field. A field checks values, and says how they are stored and described."""

import enum
import math
import numbers
import reprlib
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

import numpy as np

from netcore.messages import pack
from replication.synctree.frozen import checked_text, freeze

T = TypeVar("T")

MAX_STEPS = 2**51  # so that any difference, zigzag-coded, is a safe integer in JavaScript
MAX_ID = 2**53 - 1
MAX_VARIABLE_BYTES = 65_536
_NUMBERS = (float, int, np.integer, numbers.Real, np.bool_)


class DeclarationError(Exception):
    """A game's declarations cannot work as written."""


class Referent:
    """What a Ref can point at: an entity."""

    id: int

    def _is_readable(self) -> bool:
        raise NotImplementedError


class Field(Generic[T]):
    """A declared value. In a class body it is a descriptor, whose holder stores the value."""

    kind: ClassVar[str]
    is_variable: ClassVar[bool] = False  # of variable size, so kept as an object and sent packed
    is_container: ClassVar[bool] = False  # of variable size too, and sent as edits
    is_plain: ClassVar[bool] = False  # its column holds its very values, so a view is enough
    name = ""
    default: T
    clamp = False
    saved = True  # with False, a save leaves it out, and it loads as its default

    @overload
    def __get__(self, holder: None, owner: type) -> Self: ...
    @overload
    def __get__(self, holder: object, owner: type) -> T: ...
    def __get__(self, holder: Any, owner: type) -> Any:
        return self if holder is None else holder._read(self.name)

    def __set__(self, holder: Any, value: T) -> None:
        holder._write(self.name, value)

    def check(self, value: object, label: str) -> T:
        """`value` as this field holds it, or an error that names `label`."""
        raise NotImplementedError

    def to_plain(self, value: T) -> Any:
        """A checked value as msgpack carries it."""
        return value

    def from_plain(self, plain: object, label: str) -> Any:
        """The reverse of `to_plain`, checked. A bare Ref's id is its caller's to look up."""
        return self.check(plain, label)

    def describe(self) -> dict[str, Any]:
        return {"kind": self.kind, "default": self.to_plain(self.default), **self._options()}

    def _options(self) -> dict[str, Any]:
        return {}

    def _set_default(self, default: object, owner: str | None = None) -> None:
        owner = owner or f"this {type(self).__name__}"
        try:
            self.default = self.check(default, f"the default of {owner}")
        except (TypeError, ValueError) as error:
            raise DeclarationError(str(error)) from None


def _wrong_type(label: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{label} takes {wanted}, not {reprlib.repr(value)}")


def _finite(value: Any, label: str) -> Any:
    if not isinstance(value, _NUMBERS):
        raise _wrong_type(label, "a number", value)
    if not isinstance(value, int) and not math.isfinite(value):
        raise ValueError(f"{label} cannot be {value}; it takes a finite number")
    return value


class Bounded(Field[T]):
    is_plain = True
    low: Any
    high: Any

    def _set_range(self, low: Any, high: Any, step: float, default: object, clamp: bool) -> None:
        kind = type(self).__name__
        if not all(isinstance(end, numbers.Real) for end in (low, high)) or not low <= high:
            raise DeclarationError(f"{kind}({low!r}, {high!r}) needs two numbers, the lower first")
        if max(abs(low), abs(high)) > MAX_STEPS * step:
            raise DeclarationError(f"{kind}({low}, {high}) reaches more than 2**51 steps from 0")
        self.low, self.high = low, high
        self._set_default(min(max(0, low), high) if default is None else default)
        self.clamp = clamp

    def _within(self, value: Any, label: str) -> Any:
        if self.low <= value <= self.high:
            return value
        if self.clamp:
            return self.low if value < self.low else self.high
        raise ValueError(f"{label} must be from {self.low} to {self.high}, not {value}")


class Int(Bounded[int]):
    """A whole number from `low` to `high`. With `clamp=True`, others are pulled into range."""

    kind = "int"

    def __init__(
        self,
        low: int,
        high: int,
        *,
        default: int | None = None,
        clamp: bool = False,
        saved: bool = True,
    ) -> None:
        self.saved = saved
        self._set_range(low, high, 1, default, clamp)
        if low % 1 or high % 1:
            raise DeclarationError(f"Int({low}, {high}) needs whole numbers; use Float")
        self.low, self.high = int(low), int(high)

    def check(self, value: object, label: str) -> int:
        if type(value) is int and self.low <= value <= self.high:
            return value
        number = _finite(value, label)
        if number != int(number):
            raise _wrong_type(label, "a whole number", value)
        return int(self._within(int(number), label))

    def _options(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high}


class Float(Bounded[float]):
    """A number from `low` to `high`. The authority keeps it exactly; clones get it to `step`."""

    kind = "float"

    def __init__(
        self,
        low: float,
        high: float,
        *,
        step: float = 0.001,
        default: float | None = None,
        clamp: bool = False,
        saved: bool = True,
    ) -> None:
        self.saved = saved
        if not isinstance(step, int | float) or not 1e-300 < step < math.inf:
            raise DeclarationError(f"a Float's step must be above 0, not {step!r}")
        self._set_range(low, high, step, default, clamp)
        if step > high - low:
            raise DeclarationError(f"Float({low}, {high}) is narrower than its step of {step}")
        self.step: float = float(step)

    @property
    def scale(self) -> float:
        return 1 / self.step

    def check(self, value: object, label: str) -> float:
        if isinstance(value, float) and self.low <= value <= self.high:
            return float(value)
        return float(self._within(_finite(value, label), label))

    def _options(self) -> dict[str, Any]:
        return {"low": float(self.low), "high": float(self.high), "step": self.step}


class Angle(Field[float]):
    """Radians, of any size. Clones get it from -pi up to pi, in 2**bits steps to the turn."""

    kind = "angle"
    is_plain = True

    def __init__(self, *, bits: int = 12, default: float = 0.0, saved: bool = True) -> None:
        self.saved = saved
        if not isinstance(bits, int) or not 2 <= bits <= 32:
            raise DeclarationError(f"an Angle has 2 to 32 bits, not {bits!r}")
        self.bits = bits
        self._set_default(default)

    @property
    def scale(self) -> float:
        return (1 << self.bits) / math.tau

    def check(self, value: object, label: str) -> float:
        return float(_finite(value, label))

    def _options(self) -> dict[str, Any]:
        return {"bits": self.bits}


class Bool(Field[bool]):
    """True or False."""

    kind = "bool"
    is_plain = True

    def __init__(self, *, default: bool = False, saved: bool = True) -> None:
        self.saved = saved
        self._set_default(default)

    def check(self, value: object, label: str) -> bool:
        if type(value) is bool:
            return value
        if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
            raise _wrong_type(label, "True or False", value)
        return bool(value)


class Enum(Field[Any]):
    """One of some names, `Enum("idle", "walk")`, or of a Python enum's members, `Enum(Mood)`.

    A client without the game's code reads a member as its name.
    """

    kind = "enum"

    def __init__(
        self, *choices: str | type[enum.Enum], default: object = None, saved: bool = True
    ) -> None:
        self.saved = saved
        self.choices: tuple[Any, ...] = choices
        self.names = [choice for choice in choices if isinstance(choice, str)]
        if len(choices) == 1 and isinstance(choices[0], enum.EnumType):
            self.choices = tuple(choices[0])
            self.names = [member.name for member in self.choices]
        if not self.names or len(set(self.names)) != len(self.choices):
            raise DeclarationError(
                'an Enum takes different names, as in Enum("idle", "walk"), or one enum class'
            )
        self._index = {name: index for index, name in enumerate(self.names)}
        self._set_default(self.choices[0] if default is None else default)

    def index(self, value: object, label: str) -> int:
        if type(value) is str and value in self._index:
            return self._index[value]
        is_member = isinstance(value, enum.Enum) and type(value) is type(self.choices[0])
        name = value.name if isinstance(value, enum.Enum) and is_member else value
        if not isinstance(name, str) or name not in self._index:
            choices = ", ".join(self.names)
            raise ValueError(f"{label} must be one of {choices}, not {reprlib.repr(value)}")
        return self._index[name]

    def check(self, value: object, label: str) -> Any:
        return self.choices[self.index(value, label)]

    def to_plain(self, value: Any) -> str:
        return self.names[self.index(value, self.name)]

    def _options(self) -> dict[str, Any]:
        return {"choices": self.names}


class Ref(Field[Any]):
    """Another entity, or None. It reads as None while that entity is gone or out of scope."""

    kind = "ref"
    default = None

    def __init__(self, *, saved: bool = True) -> None:
        self.saved = saved

    def check(self, value: object, label: str) -> Referent | None:
        if value is not None and not isinstance(value, Referent):
            raise _wrong_type(label, "an entity or None", value)
        return value

    def to_plain(self, value: Referent | None) -> int | None:
        return None if value is None else value.id


class Text(Field[str]):
    """Text of up to `max_chars` characters."""

    kind = "text"
    is_variable = True

    def __init__(self, max_chars: int = 256, *, default: str = "", saved: bool = True) -> None:
        self.saved = saved
        most = MAX_VARIABLE_BYTES // 4
        if not isinstance(max_chars, int) or not 1 <= max_chars <= most:
            raise DeclarationError(f"a Text's max_chars is from 1 to {most}, not {max_chars!r}")
        self.max_chars = max_chars
        self._set_default(default)

    def check(self, value: object, label: str) -> str:
        if not isinstance(value, str):
            raise _wrong_type(label, "text", value)
        if len(value) > self.max_chars:
            raise ValueError(f"{label} takes at most {self.max_chars} characters, not {len(value)}")
        return checked_text(value, label)

    def _options(self) -> dict[str, Any]:
        return {"max_chars": self.max_chars}


class Data(Field[Any]):
    """Any msgpack value of up to `max_bytes` when packed. To change it, assign a new value."""

    kind = "data"
    is_variable = True

    def __init__(
        self, max_bytes: int = 1024, *, default: object = None, saved: bool = True
    ) -> None:
        self.saved = saved
        if not isinstance(max_bytes, int) or not 1 <= max_bytes <= MAX_VARIABLE_BYTES:
            raise DeclarationError(
                f"a Data's max_bytes is from 1 to {MAX_VARIABLE_BYTES}, not {max_bytes!r}"
            )
        self.max_bytes = max_bytes
        self._set_default(default)

    def check(self, value: object, label: str) -> Any:
        frozen = freeze(value, label)
        if (size := len(pack(frozen))) > self.max_bytes:
            raise ValueError(f"{label} takes at most {self.max_bytes} bytes packed, not {size}")
        return frozen

    def _options(self) -> dict[str, Any]:
        return {"max_bytes": self.max_bytes}


def field_from(description: Mapping[str, Any]) -> Field[Any]:
    """The field that `describe` gave this description of."""
    options = {key: value for key, value in description.items() if key not in ("kind", "name")}
    if description["kind"] == Ref.kind:
        return Ref()
    if description["kind"] == Enum.kind:
        return Enum(*options["choices"], default=options["default"])
    kinds: dict[str, type[Field[Any]]] = {
        kind.kind: kind for kind in (Int, Float, Angle, Bool, Text, Data)
    }
    return kinds[description["kind"]](**options)
