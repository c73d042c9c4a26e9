"""What a game declares about its rooms, and what is said of one to those outside it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from gameplay.engine.tunables import typed_values
from netcore.handshake import MAX_OPTIONS
from netcore.messages import pack
from replication.synctree.fields import Angle, Bool, DeclarationError, Enum, Float, Int, Text
from replication.synctree.records import Record

MAX_OPTIONS_BYTES = 2048


class Options(Record):
    """What whoever creates a room chooses. Subclass this with fields, pass it as
    `Rooms(options=...)`, and read `world.options`. Anyone who lists the rooms sees them.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if len(cls._fields) > MAX_OPTIONS:
            raise DeclarationError(f"{cls.__name__} has more than {MAX_OPTIONS} fields")
        for name, kind in cls._fields.items():
            if not isinstance(kind, Int | Float | Angle | Bool | Enum | Text):
                raise DeclarationError(
                    f"{cls.__name__}.{name}: an option is an Int, Float, Angle, Bool, Enum or Text"
                )

    @classmethod
    def _checked(cls, values: "Mapping[str, object] | Options | None") -> dict[str, Any]:
        """Those that are given, as plain values. Raises ValueError."""
        if isinstance(values, cls):
            values = values._to_plain()
        if not isinstance(values, Mapping | None):
            raise TypeError(f"options are a dict or an instance of {cls.__name__}, not {values!r}")
        typed = typed_values(cls, values or {}, "A room", "option")
        try:
            plain = cls(**typed)._to_plain()
        except TypeError as error:
            raise ValueError(str(error)) from None
        if len(pack(plain)) > MAX_OPTIONS_BYTES:
            raise ValueError(f"a room's options take at most {MAX_OPTIONS_BYTES} bytes")
        return {name: plain[name] for name in typed}


def is_count(value: object, least: int) -> bool:
    return type(value) is int and value >= least


def is_delay(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


@dataclass(frozen=True, kw_only=True)
class Rooms:
    """The rules for a game's worlds, as in `Game(rooms=ow.Rooms(seats=4))`.

    Each world takes `seats` players, or any number with None, and `spectators` who only watch.
    With `clients_create`, a client may open one. One that a client or the game opened closes once
    it has had no player for `empty_s`. With `saved=False`, saves leave such rooms out.
    """

    options: type[Options] = Options
    clients_create: bool = False
    seats: int | None = None
    spectators: int = 0
    empty_s: float = 30.0
    saved: bool = True

    def __post_init__(self) -> None:
        is_options = isinstance(self.options, type) and issubclass(self.options, Options)
        for name, is_good, wanted in (
            ("options", is_options, "a subclass of ow.Options"),
            ("clients_create", type(self.clients_create) is bool, "True or False"),
            ("saved", type(self.saved) is bool, "True or False"),
            ("seats", self.seats is None or is_count(self.seats, 1), "a count above 0, or None"),
            ("spectators", is_count(self.spectators, 0), "a count, 0 or more"),
            ("empty_s", is_delay(self.empty_s), "a number of seconds, 0 or more"),
        ):
            if not is_good:
                raise DeclarationError(f"Rooms: {name} takes {wanted}, not {getattr(self, name)!r}")


@dataclass(frozen=True)
class RoomInfo:
    """A world as seen from outside, at one moment. `players` and `spectators` are counts."""

    name: str
    code: str
    label: str
    options: dict[str, Any]
    players: int
    seats: int | None
    spectators: int
    locked: bool
    listed: bool

    @classmethod
    def _from_plain(cls, plain: Mapping[str, Any]) -> Self:
        return cls(*(plain[key.name] for key in fields(cls)))


@dataclass(frozen=True)
class JoinRequest:
    """Someone at a world's door, as an `on_admit` hook sees them.

    One who is being moved has `moved_from`, a world's name, and the `data` of their session there.
    """

    name: str
    is_spectator: bool = False
    moved_from: str | None = None
    data: Mapping[Any, Any] = field(default_factory=dict)
    account: str | None = None
    claims: Mapping[str, Any] = field(default_factory=dict, repr=False)


@dataclass
class Room:
    """One world's own settings, and how many are in it."""

    name: str
    options: Options
    seats: int | None
    code: str = ""
    label: str = ""
    listed: bool = True
    locked: bool = False
    empty_s: float | None = None
    players: int = 0
    spectators: int = 0
    close_reason: str = "the world has stopped"
    has_news: bool = False  # for those who are in it

    def __post_init__(self) -> None:
        self.plain_options = self.options._to_plain()

    def count(self, change: int, *, is_spectator: bool) -> None:
        if is_spectator:
            self.spectators += change
        else:
            self.players += change
        self.has_news |= self.seats is not None  # or each join of thousands would mail them all

    def matches(self, wanted: Mapping[str, object]) -> bool:
        return wanted.items() <= self.plain_options.items()

    def describe(self) -> dict[str, Any]:
        plain = {key.name: getattr(self, key.name) for key in fields(RoomInfo)}
        return plain | {"options": dict(self.plain_options)}
