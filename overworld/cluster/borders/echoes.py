"""Events for the players on other shards. Their handlers run only where they were emitted.

Each shard numbers its own. A player who crosses takes along how far each shard's have been heard,
so the next shard gives what they missed and holds back what they have had.
"""

import itertools
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from gameplay.engine.errors import LimitExceeded
from gameplay.engine.post import Emitted
from gameplay.engine.session import Session
from overworld.cluster.checkpoints.cargo import pack_record, unpack_record
from replication.netobjects.structs import NO_SLOT

if TYPE_CHECKING:
    from overworld.cluster.borders.border import Border

_KEPT_S = 10.0
_MOST_KEPT = 100_000


class _Echo(NamedTuple):
    number: int
    event: bytes
    near_id: int
    point: Any
    is_everywhere: bool
    is_public: bool  # so that its place can stand in for an entity that is not here


class Echoes:
    def __init__(self, border: "Border") -> None:
        self.count = 0
        self.heard: dict[int, int] = {}  # by shard, the number of its last that was dealt with here
        self._border, self._engine, self._shard = border, border.engine, border.shard
        self._recent: dict[int, deque[tuple[float, _Echo]]] = {}  # by shard
        self._ahead: dict[Session, tuple[float, Mapping[int, int]]] = {}
        self._is_echoing = False
        border.engine.post.overhear = self._overhear

    def _overhear(self, emitted: Emitted) -> None:
        if self._is_echoing or emitted.to is not None:
            return
        near_id, is_everywhere, is_public = 0, emitted.near_point is None, True
        if emitted.near_slot != NO_SLOT:
            slot = self._engine.store.slots[emitted.near_slot]
            near_id, is_everywhere = int(slot["id"]), bool(slot["everywhere"])
            is_public = not (slot["hidden"] or slot["team"])
        self.count = self.heard[self._shard.number] = self.count + 1
        packed, point = pack_record(emitted.event), emitted.near_point
        echo = _Echo(self.count, packed, near_id, point, is_everywhere, is_public)
        self._keep(self._shard.number, echo)

    def _keep(self, shard: int, echo: _Echo) -> None:
        self._recent.setdefault(shard, deque(maxlen=_MOST_KEPT)).append((self._shard.now_s(), echo))

    def _after(self, shard: int, number: int) -> list[_Echo]:
        newest_first = (echo for _, echo in reversed(self._recent.get(shard, ())))
        return list(itertools.takewhile(lambda echo: echo.number > number, newest_first))[::-1]

    def since(self, number: int, bit: int) -> list[_Echo]:
        """This shard's own that a neighbour's players may see."""
        if number == self.count:
            return []
        wide, tile_at = self._border.outlet.ground.wide, self._border.cells.tile_at
        own = self._after(self._shard.number, number)
        return [echo for echo in own if echo.is_everywhere or wide[tile_at(*echo.point)] & bit]

    def take(self, sender: int, echoes: list[Any], count: int) -> None:
        heard = self.heard.get(sender, 0)
        for echo in itertools.starmap(_Echo, echoes):
            if echo.number > heard:
                self._keep(sender, echo)
                had = {s for s, (_, at) in self._ahead.items() if at.get(sender, 0) >= echo.number}
                sessions = self._engine.roster.by_id.values()
                self._emit(echo, [each for each in sessions if each not in had] if had else None)
        self.heard[sender] = max(heard, count)

    def catch_up(self, session: Session, heard: Mapping[int, int]) -> None:
        """A session has come from a shard that had heard this much."""
        self._ahead[session] = self._shard.now_s(), heard
        for shard in self._recent:
            for echo in self._after(shard, heard.get(shard, 0)):
                self._emit(echo, [session])

    def heard_by(self, session: Session, heard: Mapping[int, int]) -> dict[int, int]:
        before = self._ahead.pop(session, (0, {}))[1]
        return {s: max(heard.get(s, 0), before.get(s, 0)) for s in (*heard, *before)}

    def _emit(self, echo: _Echo, to: list[Session] | None) -> None:
        engine = self._engine
        near = engine.store.find(echo.near_id) if echo.near_id else echo.point
        if echo.near_id and near is None:
            if not echo.is_public:
                return
            near = None if echo.is_everywhere else echo.point
        event = unpack_record(engine, echo.event)
        self._is_echoing = True
        try:
            engine.post.emit(event, to, near)
        except LimitExceeded as error:
            engine.guard.report("an event from another shard", error)
        finally:
            self._is_echoing = False

    def review(self) -> None:
        long_ago_s = self._shard.now_s() - _KEPT_S
        self._ahead = {each: kept for each, kept in self._ahead.items() if kept[0] > long_ago_s}
        for shard, recent in list(self._recent.items()):
            while recent and recent[0][0] < long_ago_s:
                recent.popleft()
            if not recent:
                del self._recent[shard]
