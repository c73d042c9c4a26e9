"""The part of a world that is a room: who is in it, who may come, and the others on its server."""

from collections.abc import Mapping
from typing import Any

from gameplay.engine.rooms import Options, RoomInfo, is_count, is_delay
from gameplay.engine.session import Session
from gameplay.engine.stages import Stage
from gameplay.engine.world_time import WorldTime
from netcore.handshake import MAX_LABEL_CHARS, check_line


def check_label(label: object) -> str:
    if not isinstance(label, str):
        raise TypeError(f"a label is text, not {label!r}")
    check_line(label, "a label", 0, MAX_LABEL_CHARS)
    return label


class WorldRoom(WorldTime):
    @property
    def sessions(self) -> list[Session]:
        """The players who are here, in the order that they joined."""
        return [each for each in self._engine.roster.by_id.values() if not each._is_spectator]

    @property
    def spectators(self) -> list[Session]:
        """Those who only watch, in the order that they joined."""
        return [each for each in self._engine.roster.by_id.values() if each._is_spectator]

    @property
    def options(self) -> Any:
        """What it was created with: an instance of the game's `ow.Options`."""
        return self._engine.room.options

    @property
    def code(self) -> str:
        """Six characters by which a client can join it."""
        return self._engine.room.code

    @property
    def label(self) -> str:
        """Its title in a list of rooms."""
        return self._engine.room.label

    @label.setter
    def label(self, label: str) -> None:
        self._change_room(label=check_label(label))

    @property
    def seats(self) -> int | None:
        """How many players it takes, or None for any number. Lowering it removes nobody."""
        return self._engine.room.seats

    @seats.setter
    def seats(self, seats: int | None) -> None:
        if seats is not None and not is_count(seats, 1):
            raise ValueError(f"seats takes a count above 0, or None, not {seats!r}")
        self._change_room(seats=seats)

    @property
    def locked(self) -> bool:
        """While true, nobody new takes a seat. Players can still resume, and spectators join."""
        return self._engine.room.locked

    @locked.setter
    def locked(self, locked: bool) -> None:
        self._change_room(locked=bool(locked))

    @property
    def listed(self) -> bool:
        """Whether listing and matching find it."""
        return self._engine.room.listed

    @listed.setter
    def listed(self, listed: bool) -> None:
        self._change_room(listed=bool(listed))

    @property
    def empty_s(self) -> float | None:
        """How long it stays open with no player, or None for good."""
        return self._engine.room.empty_s

    @empty_s.setter
    def empty_s(self, seconds: float | None) -> None:
        if seconds is not None and not is_delay(seconds):
            raise ValueError(f"empty_s takes seconds, 0 or more, or None, not {seconds!r}")
        self._engine.room.empty_s = seconds

    def _change_room(self, **values: object) -> None:
        vars(self._awake.room).update(values, has_news=True)

    def close(self, reason: str = "the room has closed") -> None:
        """Stop this world after the current tick. Whoever is not moved out is told `reason`."""
        if self.stage is not Stage.STOPPING:
            self.stage = Stage.STOPPING
            self._engine.room.close_reason = str(reason)

    def open_room(
        self,
        options: Options | Mapping[str, object] | None = None,
        *,
        name: str | None = None,
        label: str = "",
        listed: bool = True,
    ) -> RoomInfo:
        """Start another world of this game. Raises JoinRefused if the server cannot."""
        checked = self._engine.game.rooms.options._checked(options)
        room = self._engine.venue.open_room(name, checked, check_label(label), bool(listed))
        return RoomInfo._from_plain(room.describe())

    def list_rooms(self, where: Mapping[str, object] | None = None) -> list[RoomInfo]:
        """The server's worlds that have these options, unlisted ones too, the oldest first.

        `players` counts those who are on their way in.
        """
        rooms = self._engine.venue.rooms(self._engine.game.rooms.options._checked(where))
        return [RoomInfo._from_plain(room.describe()) for room in rooms]
