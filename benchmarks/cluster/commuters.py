"""Bots that walk to and fro over the nearest border, and note all that a player could notice."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import overworld as ow

_PLAIN_VIEW = 0.8  # of `view_m`: what leaves a mirror from nearer than this has vanished
_LEAP_M = 10.0  # in one snapshot: a step off the map's edge, and in at the other
_STEER_TICKS = 10


@dataclass
class Sightings:
    """What a crowd of them has seen."""

    crossing_gaps_s: list[float] = field(default_factory=list)
    other_gaps_s: list[float] = field(default_factory=list)
    vanished: list[str] = field(default_factory=list)


class Commuter:
    def __init__(self, client: ow.Client, game: ow.Game, seen: Sightings) -> None:
        self._client, self._uplink, self._game, self._seen = client, client._uplink, game, seen
        self._crossings = self._uplink.crossings
        self._last_s, self._last_gap_s = time.perf_counter(), 0.0
        self._open_gap: int | None = None  # the index of a crossing's, until the next snapshot
        self._here: tuple[float, float] | None = None
        self._left: list[tuple[str, float, float]] = []

    async def walk(self, survey: dict[str, Any]) -> None:
        """`survey` is as `/api/cluster` gives it, and may be updated meanwhile."""
        client, uplink, take = self._client, self._uplink, self._uplink.on_snapshot
        assert take is not None

        def on_snapshot(message: bytes) -> None:
            self._note_gap()
            take(message)
            self._note_leaves()

        client.on_leave(lambda it: self._left.append((repr(it), it.transform.x, it.transform.y)))
        uplink.on_snapshot, crossings, due = on_snapshot, -1, 0
        try:
            async for tick in client.ticks():
                if self._here and (uplink.crossings != crossings or tick >= due):
                    crossings, due = uplink.crossings, tick + _STEER_TICKS
                    # It swerves a little, or it could stay stuck behind something.
                    angle = self._way_out(survey) + 0.3 * math.sin(tick)
                    client.set_input(x=math.cos(angle), y=math.sin(angle))
        finally:
            uplink.on_snapshot = take
            client.set_input(x=0, y=0)

    def _way_out(self, survey: dict[str, Any]) -> float:
        """The angle to the heart of the nearest cell that the shard of its link does not have."""
        port, owners = f":{self._uplink.link.uri.port}", np.array(survey["owners"])
        own = next((each["shard"] for each in survey["shards"] if each["url"].endswith(port)), 0)
        side, here = math.isqrt(len(owners)), np.array(self._here)
        cell_m = np.array(self._game.size_m) / side
        corners = np.column_stack(np.divmod(np.arange(side**2), side)[::-1]) * cell_m
        ways = np.clip(here, corners + 0.4 * cell_m, corners + 0.6 * cell_m) - here
        x, y = ways[np.where(owners == own, math.inf, np.hypot(*ways.T)).argmin()]
        return math.atan2(y, x)

    def _note_gap(self) -> None:
        """A crossing's gap is the longest of the three round the change of link."""
        gaps_s, now_s = self._seen.crossing_gaps_s, time.perf_counter()
        gap_s = now_s - self._last_s
        if self._uplink.crossings != self._crossings:
            self._crossings, self._open_gap = self._uplink.crossings, len(gaps_s)
            gaps_s.append(max(gap_s, self._last_gap_s))
        elif (index := self._open_gap) is not None:
            gaps_s[index], self._open_gap = max(gaps_s[index], gap_s), None
        else:
            self._seen.other_gaps_s.append(gap_s)
        self._last_s, self._last_gap_s = now_s, gap_s

    def _note_leaves(self) -> None:
        me, before, (width_m, height_m) = self._client.me, self._here, self._game.size_m
        here = self._here = me and (me.transform.x, me.transform.y)
        if before and not here:
            self._seen.vanished.append(f"the avatar of {self._client.name}")
        elif before and here and math.dist(before, here) < _LEAP_M:
            for name, x, y in self._left:
                is_at_edge = min(x, y, width_m - x, height_m - y) < 1
                if math.dist(here, (x, y)) < _PLAIN_VIEW * self._game.view_m and not is_at_edge:
                    self._seen.vanished.append(f"{name} at {x, y}, seen from {here}")
        self._left.clear()
