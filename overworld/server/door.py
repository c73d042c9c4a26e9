"""Who has a place in one world. A place is claimed before it is taken, so no race gives two."""

from collections.abc import Callable

from gameplay.engine.engine import Engine
from gameplay.engine.errors import JoinRefused
from gameplay.engine.stages import Stage
from netcore.closing import CloseCode


class Door:
    def __init__(self, engine: Engine, now_s: Callable[[], float]) -> None:
        self._engine = engine
        self._now_s = now_s
        self.stays_open = False  # while an operator has it paused, or it would be saved that way
        self._players: set[object] = set()
        self._spectators: set[object] = set()
        self._emptied_s = now_s()

    def refusal(self, *, is_spectator: bool, is_claimed: bool = False) -> JoinRefused | None:
        """Why one more cannot come in. One whose place `is_claimed` counts only those inside."""
        room, rules = self._engine.room, self._engine.game.rooms
        if self._engine.stage is Stage.STOPPING:
            return JoinRefused._with(CloseCode.UNKNOWN_WORLD, "the room has closed")
        if not is_spectator:
            if room.locked:
                return JoinRefused._with(CloseCode.ROOM_LOCKED, "the room is locked")
            taken = room.players if is_claimed else len(self._players)
            if room.seats is not None and taken >= room.seats:
                seats = f"{room.seats} seat{'s' * (room.seats != 1)}"
                return JoinRefused._with(CloseCode.ROOM_FULL, f"the room is full: it has {seats}")
        elif not rules.spectators:
            return JoinRefused("this game takes no spectators; see ow.Rooms(spectators=...)")
        elif not is_claimed and len(self._spectators) >= rules.spectators:
            reason = f"the room is full: it takes {rules.spectators} spectators"
            return JoinRefused._with(CloseCode.ROOM_FULL, reason)
        return None

    @property
    def seats_taken(self) -> int:
        return len(self._players)

    def claim(self, who: object, *, is_spectator: bool) -> None:
        (self._spectators if is_spectator else self._players).add(who)

    def release(self, who: object) -> None:
        self._spectators.discard(who)
        if who in self._players:
            self._players.remove(who)
            self._emptied_s = self._now_s()

    def has_stood_empty(self, now_s: float) -> bool:
        empty_s = self._engine.room.empty_s
        if self.stays_open and self._engine.stage is Stage.PAUSED:
            return False
        return not self._players and empty_s is not None and now_s - self._emptied_s >= empty_s
