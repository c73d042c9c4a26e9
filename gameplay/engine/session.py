"""A player's stay in a world."""

import math
import numbers
from collections import deque
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from gameplay.engine.declaring import positive
from gameplay.engine.rooms import RoomInfo
from netcore.clock import RoundTrip
from netcore.closing import CloseCode
from replication.netobjects.entity import Entity, ground_point
from replication.netobjects.scene import Place, distance_of
from replication.netobjects.structs import NO_SEAT, NO_SLOT
from replication.netobjects.visibility import Team, check_team

if TYPE_CHECKING:
    from gameplay.engine.engine import Engine
    from gameplay.engine.roster import Roster


class Session:
    """One player in one world. `id` is never used again there; `name` is what the client gave.

    `account` is whom its token names, or None for a guest, and `claims` is what else that says.
    `data` is a dict for the game's own notes on this player.
    """

    __slots__ = (
        *("_active", "_avatar", "_budget", "_commands", "_commands_received", "_mail_sent"),
        *("_outbox", "_outbox_bytes", "_roster", "_round_trip", "_seat", "_team", "_view_m"),
        *("_is_resyncing", "_suspended", "_unacked_mail", "_wants_avatar", "data", "id", "name"),
        *("_engine", "_is_spectator", "_profile", "_room_told", "account", "claims"),
        "_arrival",
    )

    _engine: "Engine"

    def __init__(self, roster: "Roster", session_id: int, seat: int, name: str) -> None:
        self.id = session_id
        self.name = name
        self.account: str | None = None
        self.claims: Mapping[str, Any] = MappingProxyType({})
        self.data: dict[Any, Any] = {}
        self._roster = roster
        self._seat = seat
        self._arrival = roster.arrivals
        self._active = True
        self._avatar: Entity | None = None
        self._wants_avatar = True
        self._team: Team | None = None
        self._view_m = self._budget = 0.0
        self._round_trip = RoundTrip()
        self._commands: deque[tuple[int, str, object]] = deque()
        self._commands_received = 0
        self._outbox: list[bytes] = []
        self._outbox_bytes = 0
        self._mail_sent = 0
        self._unacked_mail: deque[tuple[int, list[bytes]]] = deque()  # by snapshot number
        self._suspended = False
        self._is_resyncing = False  # after a resume
        self._is_spectator = False
        self._profile: Any = None
        self._room_told: dict[str, Any] | None = None

    @property
    def active(self) -> bool:
        """False once the player has left."""
        return self._active

    @property
    def is_spectator(self) -> bool:
        """Whether it only watches. It then has no avatar, and takes no seat."""
        return self._is_spectator

    @property
    def profile(self) -> Any:
        """Its account's `ow.Profile`. A guest's starts afresh at each login, and is never saved."""
        if self._profile is None:
            engine = self._engine
            self._profile = engine.around.profiles.of(self.account, engine.game._profile)
        return self._profile

    @property
    def suspended(self) -> bool:
        """True from the loss of its link until it resumes. Its input is neutral meanwhile."""
        return self._suspended

    @property
    def avatar(self) -> Any:
        """The entity that it sees from, or None.

        While it has none, the next that it comes to control is taken, unless None was assigned.
        """
        return self._avatar if self._avatar is not None and self._avatar.alive else None

    @avatar.setter
    def avatar(self, entity: Entity | None) -> None:
        if entity is not None:
            self._roster.store.check_member(entity)
            if self._is_spectator:
                raise ValueError(f"{self!r} is a spectator, which has no avatar; set its viewpoint")
        self._set(avatar=NO_SLOT if entity is None else entity._slot)
        self._avatar, self._wants_avatar = entity, entity is not None
        self._roster.new_avatars[self] = None

    @property
    def viewpoint(self) -> tuple[float, float] | None:
        """Where its scope is centred. It follows the avatar; assign it when there is none."""
        if not self._active:
            return None
        if (avatar := self.avatar) is not None and avatar._table.layout.is_placed:
            return ground_point(avatar, "viewpoint")
        x, y, is_set = self._roster.seats.records[["x", "y", "has_viewpoint"]].item(self._seat)
        return (x, y) if is_set else None

    @viewpoint.setter
    def viewpoint(self, place: Place | None) -> None:
        x, y = (0.0, 0.0) if place is None else ground_point(place, "viewpoint")
        self._set(x=x, y=y, has_viewpoint=place is not None)

    @property
    def view_m(self) -> float:
        """How far it sees. It starts at the game's `view_m`."""
        return self._view_m

    @view_m.setter
    def view_m(self, metres: float) -> None:
        before_m, self._view_m = self._view_m, distance_of(metres, "view_m")
        self._set(view_m=self._view_m)
        if self._view_m != before_m:
            self._roster.new_views[self] = None

    @property
    def team(self) -> Team | None:
        """Its team, for entities that only one team may see."""
        return self._team

    @team.setter
    def team(self, team: Team | None) -> None:
        check_team(team)
        self._team = team
        self._set(team=self._roster.store.team_number(team))

    @property
    def budget_bytes_per_s(self) -> float:
        """How much it may be sent. `math.inf` lifts the budget."""
        return self._budget

    @budget_bytes_per_s.setter
    def budget_bytes_per_s(self, rate: Any) -> None:
        if not isinstance(rate, numbers.Real) or not 0 < float(rate) <= math.inf:
            raise ValueError(f"budget_bytes_per_s must be a number above 0, not {rate!r}")
        self._budget = float(rate)
        if self._active:
            self._roster.seats.set_budget(self._seat, self._budget)

    @property
    def input(self) -> Any:
        """Its input in this tick."""
        return self._roster.input_of(self._seat if self._active else NO_SEAT)

    @property
    def takes_authority(self) -> bool:
        """Whether its client is willing to be the authority for entities."""
        return self in self._roster.willing

    @property
    def round_trip_s(self) -> float | None:
        """The smoothed round-trip time of its link, once that has been measured."""
        return self._round_trip.seconds

    def kick(self, reason: str = "removed by the game") -> None:
        """End this session after the current tick. The client is told `reason`."""
        self._engine.venue.rouse()
        self._roster.drop(self, CloseCode.KICKED, str(reason))

    def suspect(self, check: str, points: float = 10, note: str = "") -> None:
        """Give the cheat guard evidence against this player, under the name of the game's `check`.

        By default 100 points flag a player, and they halve every minute.
        """
        if not isinstance(check, str) or not 0 < len(check) <= 64:
            raise ValueError(f"a check's name has 1 to 64 characters, not {check!r}")
        self._engine.venue.suspect(self, check, positive(points, "points", 1e9), str(note))

    def move_to(self, room: RoomInfo | str, *, spectate: bool = False) -> None:
        """After this tick, end this session and give its client one in another world, with a copy
        of `data`. If that world will not have it, this raises JoinRefused and nothing changes.
        """
        if not isinstance(room, RoomInfo | str):
            raise TypeError(f"move_to takes a world's name or an ow.RoomInfo, not {room!r}")
        self._engine.venue.move(self, room if isinstance(room, str) else room.name, bool(spectate))

    def _set(self, **values: object) -> None:
        if self._active:  # or else the seat may be someone else's by now
            self._engine.venue.rouse()
            record = self._roster.seats.records[self._seat]
            for name, value in values.items():
                record[name] = value

    def __repr__(self) -> str:
        return f"<Session {self.id} {self.name!r}>"
